import asyncio
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pandas as pd
import pytest
from hosted.scripted_server import DROP
from hosted.shouting import PROMPT, answers, model_at, questions, shouted, texts, things

import wrangler
from wrangler.costs import Budget, BudgetSpent
from wrangler.errors import UsageError, WranglerError
from wrangler.lms.hosted import dispatch
from wrangler.routes.ladder import build_ladder


def token_cap(call):
    return call.body.get("max_tokens") or call.body["max_completion_tokens"]


def loop_threads():
    return [thread for thread in threading.enumerate() if "portal" in thread.name]


@pytest.mark.parametrize("cap", [0, 900, 5000, 40_000])
def test_the_cap_holds_though_every_request_reasons_up_to_its_limit(server, cap):
    server.script = lambda call: call.reply(usage={"completion_tokens": token_cap(call)})
    budget, kept = Budget(cap), {}
    with pytest.raises(BudgetSpent):
        kept.update(model_at(server, quirks={"reasoning_tokens": 200}).ask(questions(things(2000)), budget))
    assert budget.spent == server.billed() <= cap
    assert cap - budget.spent < 900
    assert len(kept) == sum(len(call.rows) for call in server.calls)


def test_a_request_with_no_reply_may_have_been_billed_in_full(server):
    server.script = lambda call: call.reply(usage={"completion_tokens": token_cap(call)}) and DROP
    budget = Budget(4000)
    with pytest.raises(BudgetSpent):
        texts(model_at(server), things(500), budget)
    assert 0 < budget.spent < server.billed() <= 4000


def test_a_server_that_ignores_the_token_cap_is_allowed_for(server):
    server.script = lambda call: call.reply(usage={"completion_tokens": 5000})
    with pytest.raises(BudgetSpent):
        texts(model_at(server), things(2000), Budget(30_000))
    assert server.billed() <= 30_000


def test_the_quoted_bound_holds_when_every_try_fails_at_full_price(server):
    server.script = lambda call: call.reply(finish="length", usage={"completion_tokens": token_cap(call)})
    model = model_at(server)
    quote = model.quote(PROMPT, [(text,) for text in things(40)])
    with pytest.raises(WranglerError, match="no usable answer"):
        texts(model, things(40))
    assert quote.dollars < server.billed() <= quote.most_dollars


def test_retries_stop_at_the_quoted_bound(server):
    def fail_after_billing(call):
        usage = call.reply(usage={"completion_tokens": token_cap(call)}).body["usage"]
        return call.reply()._replace(body={"error": {"message": "Lost."}, "usage": usage})

    server.script = fail_after_billing
    model = model_at(server, quirks={"reasoning_tokens": 2000})
    (answer,) = answers(model, ["hat"])
    assert "bound" in answer.failure
    assert answer.dollars <= model.quote(PROMPT, [("hat",)]).most_dollars


def test_cached_and_hidden_reasoning_tokens_are_billed_at_their_rates(server):
    cache = {"cached_tokens": 60, "cache_write_tokens": 20}
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 4,
        "total_tokens": 110,
        "prompt_tokens_details": cache,
    }
    server.script = lambda call: call.reply(usage=usage)
    (model,) = build_ladder(["openai:gpt-6-luna"]).models
    (answer,) = answers(model, ["hat"])
    assert answer.tokens == 110
    assert answer.dollars * 1e6 == pytest.approx(
        (20 + 60 * 0.1 + 20 * 1.25) * model.price.input + 10 * model.price.output
    )


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens_details": {"cached_tokens": 10**12}},
        {"prompt_tokens_details": {"cache_write_tokens": 10**12}},
        {"prompt_tokens": 10**6},
        {"completion_tokens": 10**400},
        {"completion_tokens": -5},
        {"total_tokens": 10**9},
        {"prompt_tokens": True},
    ],
)
def test_absurd_usage_is_not_believed(server, usage):
    (honest,) = answers(model_at(server), ["hat"])
    server.script = lambda call: call.reply(usage=usage)
    budget = Budget()
    (answer,) = answers(model_at(server), ["hat"], budget)
    assert answer.text == "HAT"
    assert budget.spent == answer.tokens == pytest.approx(honest.tokens, rel=0.3)


def test_threads_that_share_a_budget_keep_to_it_and_use_it_up(server):
    server.script = lambda call: call.reply(usage={"completion_tokens": token_cap(call)})
    budget = Budget(20_000)
    with ThreadPoolExecutor(4) as threads:
        jobs = [threads.submit(texts, model_at(server), things(1000), budget) for _ in range(4)]
    assert all(isinstance(job.exception(), BudgetSpent) for job in jobs)
    assert 19_000 < budget.spent == server.billed() <= 20_000


def test_a_hold_past_the_cap_is_refused():
    budget = Budget(3)
    assert [budget.hold(2), budget.hold(2), budget.hold(1)] == [True, False, True]


def test_a_workers_copy_has_its_share_of_the_limits_and_no_key(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "first-secret")
    limits = {"requests_per_minute": 60_000, "tokens_per_minute": 4e8, "quirks": {"concurrency": 6}}
    model = model_at(server, key_variable="MY_KEY", **limits)
    share = model.shared(4)
    assert (share.endpoint.requests_per_minute, share.endpoint.tokens_per_minute) == (15_000, 1e8)
    assert share.identity == model.identity
    assert texts(share, things(100)) == shouted(100) and server.most_open == 1
    shipped = pickle.dumps(share)
    assert b"first-secret" not in shipped
    monkeypatch.setenv("MY_KEY", "second-secret")
    assert texts(pickle.loads(shipped), ["hat"]) == ["HAT"]
    assert server.calls[-1].headers["Authorization"] == "Bearer second-secret"


def test_an_unknown_price_is_never_zero_and_cannot_be_budgeted(server):
    (model,) = build_ladder(["openai:home-made"]).models
    assert (model.price, *model.quote(PROMPT, [("hat",)])[3:]) == (None, None, None)
    with pytest.raises(WranglerError, match=r'\[models."openai:home-made"\]'):
        texts(model, ["hat"], Budget(5))
    assert server.calls == []
    assert texts(model, ["hat"]) == ["HAT"]


def test_a_free_model_runs_on_a_budget_of_nothing():
    assert texts(build_ladder(["ollama:tiny"]).models[0], things(3), Budget(0)) == shouted(3)


@pytest.mark.parametrize("cap", [-1, float("nan")])
def test_a_cap_must_be_an_amount(cap):
    with pytest.raises(UsageError):
        Budget(cap)


def test_requests_overlap_up_to_the_concurrency(server):
    four = threading.Barrier(4, timeout=20)
    server.script = lambda call: (four.wait() and None) or None if 3 <= call.number < 11 else None
    assert texts(model_at(server, quirks={"concurrency": 4}), things(400)) == shouted(400)
    assert (server.most_open, four.broken) == (4, False)


def test_a_rate_limit_spaces_requests(server):
    texts(model_at(server, requests_per_minute=600), things(100))
    assert server.calls[-1].received - server.calls[0].received >= 0.3


def test_nothing_is_sent_ahead_of_the_consumer_or_after_it_leaves(server):
    budget = Budget()
    arriving = model_at(server, quirks={"concurrency": 3}).ask(questions(things(2000)), budget)
    for _ in range(100):
        next(arriving)
    arriving.close()
    assert len(server.calls) <= 5 + 2
    assert loop_threads() == []


def test_ctrl_c_does_not_wait_for_the_server(server, monkeypatch):
    arrived, release = threading.Event(), threading.Event()
    server.script = lambda call: arrived.set() or (release.wait() and None)

    def interrupted(*arguments):
        wait(*arguments)
        if arrived.is_set():
            raise KeyboardInterrupt

    monkeypatch.setattr(dispatch, "wait", interrupted)
    budget = Budget()
    with pytest.raises(KeyboardInterrupt):
        texts(model_at(server), things(100), budget)
    assert (server.open, len(server.calls), loop_threads()) == (1, 1, [])
    assert budget.spent > 0
    release.set()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_api_works_inside_a_running_event_loop(server):
    frame = pd.DataFrame({"Raw": ["oak shelf", "tin cup", "red pen", *things(30)]})
    frame["Loud"] = frame["Raw"].str.upper().where(frame.index < 3)

    async def notebook_cell():
        return wrangler.transform(frame, "Raw", "Loud", models=["openai:gpt-6-luna"], reject=False, budget=1)

    filled = asyncio.run(notebook_cell())
    assert list(filled["value"][3:]) == shouted(30)
    assert set(filled["route"][3:]) == {"openai:gpt-6-luna"}
