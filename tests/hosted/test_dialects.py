import pytest
from hosted.scripted_server import Raw, error
from hosted.shouting import answers, model_at, shouted, texts, things

from wrangler.errors import WranglerError
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.dialects import dialect_of
from wrangler.lms.hosted.endpoint import OPENAI_URL, Endpoint, shorthand

PLAIN = {"temperature": 0, "logprobs": True}
REASONS = {"max_completion_tokens": 2058, "reasoning_effort": "low", "store": False}
ANTHROPIC_URL = "https://api.anthropic.com/v1"


@pytest.mark.parametrize(
    ("provider", "url", "model", "fields"),
    [
        (
            "openai",
            OPENAI_URL,
            "gpt-6-luna",
            {"max_completion_tokens": 10, "reasoning_effort": "none", "store": False, **PLAIN},
        ),
        ("openai", OPENAI_URL, "gpt-6.3-astra", REASONS),
        ("openai", OPENAI_URL, "gpt-6.1-sol", REASONS),
        (
            "ollama",
            "http://127.0.0.1/v1",
            "qwen3:4b",
            {"max_tokens": 10, "reasoning_effort": "none", **PLAIN},
        ),
        ("other", ANTHROPIC_URL, "claude-haiku-4-5-20251001", {"max_tokens": 10, "temperature": 0}),
        ("other", ANTHROPIC_URL, "claude-opus-4-20250514", {"max_tokens": 10, "temperature": 0}),
        ("other", ANTHROPIC_URL, "claude-opus-4-7", {"max_tokens": 10}),
        ("openai", ANTHROPIC_URL, "claude-sonnet-5-5", {"max_tokens": 2058}),
        ("other", "https://openrouter.ai/api/v1", "anthropic/claude-opus-4.8", {"max_tokens": 10}),
        ("openai", "https://api.mistral.ai/v1", "mistral-small", {"max_tokens": 10, "temperature": 0}),
        ("other", "http://localhost:8000/v1", "Qwen/Qwen3-4B-Thinking-2507", {"max_tokens": 2058, **PLAIN}),
        ("other", "https://eu.api.openai.com/v1", "gpt-6.3-astra", REASONS),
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


EXTRA = [{"type": "extra_forbidden", "msg": "No extra inputs. " * 30, "loc": ["body", "logprobs"]}]


@pytest.mark.parametrize(
    ("field", "refusal"),
    [
        ("temperature", error(400, "`temperature` is deprecated for this model.")),
        ("temperature", error(400, "Only the default is taken.", param="temperature")),
        ("logprobs", error(403, "You are not allowed to request logprobs from this model")),
        ("logprobs", Raw(422, {"object": "error", "message": {"detail": EXTRA}})),
        ("store", Raw(422, {"detail": "Unexpected fields in the request: {'store'}"})),
        ("reasoning_effort", error(400, "reasoning_effort must be low or high")),
        ("max_completion_tokens", error(400, "max_completion_tokens: Extra inputs")),
    ],
)
def test_a_field_that_a_refusal_names_is_the_only_one_dropped(server, field, refusal):
    server.script = lambda call: refusal if field in call.body else None
    model = HostedModel(shorthand("openai:gpt-6-luna"))
    assert texts(model, things(20)) == shouted(20)
    refused, taken = server.calls
    assert refused.body["store"] is False
    assert set(refused.body) - set(taken.body) == {field}
    assert model.identity == f"{server.url} gpt-6-luna template={model.template} pack=20 effort=none"


@pytest.mark.parametrize("complaint", ["Cannot read 'shoe store'.", "max_completion_tokens is too large"])
def test_a_complaint_about_one_row_changes_no_field_that_protects_the_user(server, complaint):
    server.script = lambda call: error(400, complaint) if call.rows == ["shoe store"] else None
    model = HostedModel(shorthand("openai:gpt-6-luna")).packed(1)
    assert texts(model, ["hat", "shoe store", "pen"]) == ["HAT", None, "PEN"]
    assert all({"store", "max_completion_tokens"} <= set(call.body) for call in server.calls)


def test_anthropics_list_of_models_gets_the_key_in_its_own_header(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "the-key")
    headers = dialect_of(Endpoint("name", "claude-opus-5", ANTHROPIC_URL)).list_key_headers
    model_at(server, key_variable="MY_KEY", quirks={"list_key_headers": headers}).check()
    sent = server.listing_headers
    assert (sent["x-api-key"], sent["anthropic-version"], sent["Authorization"]) == (
        "the-key",
        "2023-06-01",
        None,
    )
    model_at(server, key_variable="MY_KEY").check()
    sent = server.listing_headers
    assert (sent["x-api-key"], sent["Authorization"]) == (None, "Bearer the-key")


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
