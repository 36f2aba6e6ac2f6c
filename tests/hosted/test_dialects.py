import pytest
from hosted.scripted_server import error
from hosted.shouting import answers, model_at, shouted, texts, things

from wrangler.errors import WranglerError
from wrangler.lms.hosted.dialects import dialect_of
from wrangler.lms.hosted.endpoint import OPENAI_URL, Endpoint

PLAIN = {"temperature": 0, "logprobs": True}


@pytest.mark.parametrize(
    ("provider", "url", "model", "fields"),
    [
        (
            "openai",
            OPENAI_URL,
            "gpt-6-luna",
            {"max_completion_tokens": 10, "reasoning_effort": "none", **PLAIN},
        ),
        ("openai", OPENAI_URL, "gpt-6.3-astra", {"max_completion_tokens": 2058, "reasoning_effort": "low"}),
        ("openai", OPENAI_URL, "gpt-6.1-sol", {"max_completion_tokens": 2058, "reasoning_effort": "low"}),
        (
            "ollama",
            "http://127.0.0.1/v1",
            "qwen3:4b",
            {"max_tokens": 10, "reasoning_effort": "none", **PLAIN},
        ),
        ("other", "https://api.anthropic.com/v1", "claude", {"max_tokens": 10, "temperature": 0}),
        ("other", "http://localhost:8000/v1", "mine", {"max_tokens": 10, **PLAIN}),
    ],
)
def test_each_provider_gets_the_fields_that_it_takes(provider, url, model, fields):
    assert dialect_of(Endpoint("name", model, url, provider)).fields(10) == fields


def test_refused_fields_are_dropped_and_the_token_cap_renamed(server):
    def fussy(call):
        for name in ("max_tokens", "temperature", "logprobs"):
            if name in call.body:
                return error(400, f"Unsupported parameter: '{name}' is not supported with this model.")
        return None

    server.script = fussy
    assert texts(model_at(server), things(60)) == shouted(60)
    assert len(server.calls) == 3 + 3
    assert set(server.calls[-1].body) == {"model", "messages", "max_completion_tokens"}


def test_no_request_goes_without_a_token_cap(server):
    server.script = lambda call: error(400, "max_tokens and max_completion_tokens are unsupported")
    with pytest.raises(WranglerError, match="refused"):
        texts(model_at(server), things(60))
    assert len(server.calls) == 2


def think(call):
    if call.body["max_tokens"] < 1000:
        return call.reply([""], finish="length", message={"reasoning_content": "Let me see"})
    return None


def test_a_model_that_turns_out_to_reason_is_given_room(server):
    server.script = think
    assert texts(model_at(server), things(40)) == shouted(40)
    assert len(server.calls) == 3


def test_the_users_limit_on_reasoning_stands(server):
    server.script = think
    (answer,) = answers(model_at(server, quirks={"reasoning_tokens": 0}), ["hat"])
    assert "raise reasoning_tokens" in answer.failure
