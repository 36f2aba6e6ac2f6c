"""The flow, with the real small model and, for faults, a scripted one."""

import sqlite3
import stat
from collections import Counter
from contextlib import closing

import pytest
from columns import OPPOSITES, SMALL_MODEL, people

from wrangler import words
from wrangler.assessor.store import load_assessor
from wrangler.costs import Budget, Quote
from wrangler.engine import flow
from wrangler.engine.job import Job
from wrangler.engine.run import fill
from wrangler.engine.settings import Settings
from wrangler.errors import WranglerError
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.routes.ladder import Ladder
from wrangler.routes.protocol import UNREACHED
from wrangler.storage import journal
from wrangler.task import Example


class Broken:
    """A cheap model that fails as scripted."""

    name = identity = template = "broken"
    parameters, host, download_bytes = 1e7, None, 0

    def __init__(self, answer, stop_after=None, error=None):
        self.answer, self.stop_after, self.error, self.asked = answer, stop_after, error, 0

    def quote(self, prompt, inputs):
        return Quote(len(inputs), 0, 1e-9 * len(inputs))

    def ask(self, questions, budget):
        for position in range(len(questions)):
            if self.asked == self.stop_after:
                raise self.error
            self.asked += 1
            yield position, self.answer


def run(rows, models, **settings):
    typed = {n: clean for n, (_, clean) in enumerate(rows) if clean}
    job = Job([(raw,) for raw, _ in rows], range(len(rows)), typed)
    assessor = load_assessor()
    plan = flow.plan_job(
        job, Ladder(None, models).rungs(assessor), assessor, Settings(**{"min_success": 0} | settings)
    )
    (result,) = fill([plan])
    return result, flow.rows_of(plan, result.outcomes)


def many(count):
    return OPPOSITES[:5] + [(f"word{n}", "") for n in range(count)]


def test_a_model_that_is_failing_on_the_column_is_not_paid_for_the_rest():
    model = Broken(Answer("@@ 1 @@", logprob=-9, weakest=-5))
    _, rows = run(many(1000), [model])
    assert model.asked == 4 + 16 + 64  # the trial and two waves
    assert {row.reason.code for row in rows[5:]} == {"poor record"}
    assert {row.status for row in rows[5:]} == {"rejected"}


def test_a_model_that_fails_its_trial_gets_no_row():
    model = Broken(Answer("@@ 1 @@", logprob=-9, weakest=-5))
    typed = [(f"thing {n * 7919 % 101}", f"name{n * n % 37}x{n}") for n in range(20)]
    _, rows = run(typed + many(100)[5:], [model], min_success=0.15)
    assert model.asked == 20
    assert "broken got only 0 of 20 typed rows right" in words.note(rows[-1])


def test_with_rejects_off_the_only_model_answers_every_row():
    _, rows = run(many(100), [Broken(Answer("@@ 1 @@", logprob=-9, weakest=-5))], reject=False)
    assert {(row.status, row.value) for row in rows[5:]} == {("unsure", "@@ 1 @@")}


def test_with_rejects_off_a_likely_free_answer_is_not_sent_to_a_weaker_hope():
    names = people(30)
    job = Job([(name,) for name in names["Name"]], range(30), {0: names["Last"][0], 1: names["Last"][1]})
    assessor, model = load_assessor(), LocalModel(SMALL_MODEL)
    rungs = Ladder("free", [model]).rungs(assessor)
    strict, lenient = (
        flow.plan_job(job, rungs, assessor, Settings(min_confidence=0.999, reject=reject))
        for reject in (True, False)
    )
    assert len(strict.first.calls) == 28 and len(lenient.first.calls) < 14
    assert {each.status for each in lenient.preview()} <= {"unsure", "waiting"}


def test_a_doubtful_row_gets_one_try_on_a_stronger_model(monkeypatch):
    monkeypatch.setattr("wrangler.engine.router.LIKELY", 0.0)
    result, rows = run(OPPOSITES, [Broken(Answer(None, "no reply")), LocalModel(SMALL_MODEL)], reject=False)
    assert result.asked == {"broken": 4, SMALL_MODEL: 4}
    assert (rows[5].value, rows[5].route) == ("bad", SMALL_MODEL)


def test_a_failure_is_a_reject_with_its_reason_and_is_never_cached():
    model = Broken(Answer(None, "no reply"))
    for _ in range(2):
        result, rows = run(OPPOSITES, [model], reject=False)
    assert "No usable answer" in result.failed.cause
    assert (rows[5].status, words.note(rows[5]), model.asked) == ("rejected", "no reply", 16)


def test_a_stop_keeps_the_work_done_and_flags_the_rest():
    result, rows = run(
        many(10), [Broken(Answer("x"), 7, WranglerError("Bad key.", "Mend it."))], reject=False
    )
    assert result.stopped.cause == "Bad key." and not result.failed
    assert Counter(row.value or row.reason for row in rows[5:]) == {UNREACHED: 7, "x": 3}


def test_an_interrupt_loses_no_finished_answer():
    with pytest.raises(KeyboardInterrupt):
        run(many(10), [Broken(Answer("x"), 9, KeyboardInterrupt())], reject=False)
    again = Broken(Answer("x"))
    run(many(10), [again], reject=False)
    assert again.asked == 14 - 9


def test_the_journal_is_keyed_on_all_that_determines_an_answer():
    model, prompt = Broken(Answer("x")), Prompt((Example(("a",), "b"),))
    variants = [
        Question(prompt, ("c", "d")),
        Question(prompt, ("c | d",)),
        Question(prompt._replace(instruction="shout"), ("c", "d")),
        Question(Prompt((Example(("a",), "B"),)), ("c", "d")),
    ]
    list(journal.ask(model, variants[:1], Budget()))
    assert list(journal.recall(model, variants)) == [0]
    model.identity = "another revision"
    assert not journal.recall(model, variants)
    assert stat.S_IMODE(journal.path().stat().st_mode) == 0o600


def test_a_damaged_or_newer_journal_names_the_remedy():
    journal.path().write_text("not a database" * 100)
    with pytest.raises(WranglerError, match="wrangle cache --clear"):
        journal.contents()
    journal.clear()
    with closing(sqlite3.connect(journal.path())) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(WranglerError, match="newer Wrangler"):
        journal.contents()
