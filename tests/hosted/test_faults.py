import logging
import threading
import traceback
from random import Random

import pytest
from hosted.scripted_server import DROP, Raw, ScriptedServer, error
from hosted.shouting import answers, model_at, questions, shouted, texts, things

from wrangler.costs import Budget
from wrangler.errors import WranglerError
from wrangler.lms.hosted.endpoint import Price
from wrangler.lms.hosted.replies import read_response
from wrangler.routes.ladder import build_ladder

KEY = "tok_9fQ2xLm4Vb7Rw1Zc8Hd3"


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (error(401, code="invalid_api_key"), "Set OPENAI_API_KEY"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "Set OPENAI_API_KEY"),
        (error(403), "has access"),
        (error(429, type="insufficient_quota"), "Add credit"),
        (error(429, code="project_spend_limit_exceeded"), "Add credit"),
        (error(200, code=402), "Add credit"),
        (error(400, "You have reached your specified API usage limits."), "Add credit"),
        (error(403, "Your team has reached its monthly spending limit."), "Add credit"),
        (error(404, code="model_not_found"), "Check the name"),
        (error(429, headers={"Retry-After": 3600}), "60 minutes"),
        (error(400, "Bad roles."), "Bad roles"),
    ],
)
def test_a_lasting_fault_stops_after_one_request_with_its_remedy(server, fault, remedy):
    server.script = lambda call: fault
    with pytest.raises(WranglerError, match=remedy):
        texts(build_ladder(["openai:gpt-6-luna"]).models[0], things(100))
    assert len(server.calls) == 1


def test_every_paid_answer_arrives_before_the_stop(server):
    server.script = lambda call: error(429, type="insufficient_quota") if call.number == 5 else None
    kept = {}
    with pytest.raises(WranglerError, match="used up"):
        kept.update(model_at(server).ask(questions(things(2000)), Budget()))
    assert 100 <= len(kept) < 2000
    assert {answer.text.lower() for answer in kept.values()} == {
        row for call in server.calls if call.usage for row in call.rows
    }


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"message": {"refusal": "No."}}, "refused"),
        ({"message": {"content": None}}, "empty"),
        ({"finish": "length"}, "cut off"),
        ({"finish": "content_filter"}, "filter"),
        ({"finish": "tool_calls"}, "tool"),
        ({"finish": "error"}, "stopped"),
        ({"lines": ["I cannot help with that."]}, "form"),
        ({"lines": ['"A" or "B"']}, "form"),
        ({"lines": [r'"\ud83d"']}, "form"),
    ],
)
def test_what_is_not_an_answer_fails_only_its_own_row(server, reply, reason):
    server.script = lambda call: call.reply(**reply) if "hat 2" in call.rows else None
    found = answers(model_at(server), things(4))
    assert [answer.text for answer in found] == ["HAT 0", "HAT 1", None, "HAT 3"]
    assert reason in found[2].failure
    assert sum(answer.tokens for answer in found) == server.billed()


@pytest.mark.parametrize("fault", [error(500), error(400, code="content_filter")])
def test_a_row_that_the_server_always_fails_on_does_not_end_the_job(server, fault):
    server.script = lambda call: fault if "hat 2" in call.rows else None
    assert texts(model_at(server), things(4)) == ["HAT 0", "HAT 1", None, "HAT 3"]


@pytest.mark.parametrize("rows", [3, 76, 2000])
@pytest.mark.parametrize(
    "script",
    [
        lambda call: call.reply(["Happy to help!"]),
        lambda call: call.reply(["Well, let me see"], finish="length"),
        lambda call: call.reply(message={"content": None}),
        lambda call: call.reply(message={"refusal": "No."}),
        lambda call: error(400, code="content_filter"),
    ],
)
def test_a_model_that_never_answers_is_soon_given_up(server, script, rows):
    server.script = script
    with pytest.raises(WranglerError, match="no usable answer"):
        texts(model_at(server, price=Price(0, 0)), things(rows))
    assert len(server.calls) <= 11


@pytest.mark.parametrize(
    ("script", "words", "most"),
    [
        (lambda call: error(400, "Your account is on hold."), "on hold", 20),
        (lambda call: call.reply(["Happy to help!"]), "no usable answer", 65),
    ],
)
def test_a_run_of_failures_stops_a_job_that_began_well(server, script, words, most):
    server.script = lambda call: script(call) if call.number >= 3 else None
    kept = {}
    with pytest.raises(WranglerError, match=words):
        kept.update(model_at(server).ask(questions(things(2000)), Budget()))
    assert len(kept) == 60 and all(answer.text for answer in kept.values())
    assert len(server.calls) <= most


def test_a_refused_row_in_every_pack_does_not_end_the_job(server):
    bad = set(things(200)[25::20])
    server.script = lambda call: error(400, "Bad text.") if bad & set(call.rows) else None
    assert texts(model_at(server), things(200)) == [
        None if row in bad else row.upper() for row in things(200)
    ]


def test_no_row_is_lost_or_moved_when_a_fifth_of_requests_fail(server):
    luck = Random(1)
    faults = [error(500), error(429), error(200), DROP, Raw(200, "<html>"), Raw(200, {"choices": []})]
    server.script = lambda call: luck.choice(faults) if luck.random() < 0.2 else None
    assert texts(model_at(server), things(1500)) == shouted(1500)
    assert len(server.calls) > 80


@pytest.mark.parametrize(("fault", "tries"), [(error(503), 8), (error(429), 14)])
def test_a_server_that_stays_down_is_given_up(server, fault, tries):
    server.script = lambda call: fault
    with pytest.raises(WranglerError, match="later"):
        texts(model_at(server), things(500))
    assert len(server.calls) == tries


def test_a_server_that_hangs_is_given_up(server):
    release = threading.Event()
    server.script = lambda call: release.wait() and None
    with pytest.raises(WranglerError, match="too long"):
        texts(model_at(server, timeout=0.05), things(100))
    release.set()


def test_a_server_that_is_not_running_costs_nothing(monkeypatch):
    with ScriptedServer() as stopped:
        monkeypatch.setenv("OLLAMA_HOST", stopped.url)
    with pytest.raises(WranglerError, match="ollama serve"):
        texts(build_ladder(["ollama:tiny"]).models[0], ["hat"])
    budget = Budget()
    with pytest.raises(WranglerError, match="cannot be reached"):
        texts(model_at(stopped), ["hat"], budget)
    assert budget.spent == 0


def test_retry_after_holds_back_every_request(server):
    server.script = lambda call: error(429, headers={"Retry-After": "0.3"}) if call.number == 0 else None
    assert texts(model_at(server), things(60)) == shouted(60)
    assert server.calls[1].received - server.calls[0].received >= 0.3


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
    ],
)
def test_the_forms_of_retry_after(headers, seconds):
    assert read_response(429, headers, "", None).retry_after == seconds


def test_a_redirect_is_not_followed(server):
    with ScriptedServer() as elsewhere:
        server.script = lambda call: Raw(307, "", {"Location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(WranglerError, match="redirects"):
            texts(model_at(server), ["hat"])
    assert elsewhere.calls == []


@pytest.mark.parametrize(
    "script",
    [
        lambda call: error(401, f"Wrong key: {KEY}"),
        lambda call: error(404, f"Nothing for {KEY[:12]}... here"),
        lambda call: Raw(500, f"<p>{'x' * 280} Authorization: Bearer {KEY}</p>"),
        lambda call: call.reply([f'"{KEY}"']),
        lambda call: call.reply(finish=KEY),
    ],
)
def test_a_key_that_the_server_echoes_goes_no_further(server, monkeypatch, caplog, script):
    monkeypatch.setenv("MY_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server.script = script
    model = model_at(server, key_variable="MY_KEY")
    try:
        seen = repr(answers(model, ["hat"]))
    except WranglerError as stop:
        seen = "".join(traceback.format_exception(stop))
    assert server.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY[:8] not in seen + caplog.text + model.identity + repr(vars(model))


@pytest.mark.parametrize(("key", "state"), [("", "is not set"), (f"{KEY}\nmore", "characters")])
def test_a_missing_or_mangled_key_stops_before_anything_is_sent(server, monkeypatch, key, state):
    monkeypatch.setenv("MY_KEY", key)
    with pytest.raises(WranglerError, match=state):
        texts(model_at(server, key_variable="MY_KEY"), ["hat"])
    assert server.calls == []


def test_openai_credentials_go_to_no_other_provider(server, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: Bearer {KEY}")
    assert texts(build_ladder(["ollama:tiny"]).models[0], ["hat"]) == ["HAT"]
    assert KEY not in str(server.calls[0].headers)


def test_check_sends_no_cell(server):
    tiny, absent = build_ladder(["ollama:tiny", "ollama:absent"]).models
    tiny.check()
    with pytest.raises(WranglerError, match="ollama pull absent"):
        absent.check()
    server.listing = error(401)
    with pytest.raises(WranglerError, match="did not accept the key"):
        tiny.check()
    server.listing = Raw(200, "<html>")
    with pytest.raises(WranglerError, match="no list of models"):
        tiny.check()
    assert server.calls == []


def test_a_lone_row_outlasts_two_spoiled_replies(server):
    server.script = lambda call: call.reply(finish="length") if call.number < 2 else None
    assert texts(model_at(server), ["hat"]) == ["HAT"]
