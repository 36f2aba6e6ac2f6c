"""The flow: assess → route → run → check, with one more try for a doubtful row. Prints nothing."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from random import Random
from typing import NamedTuple

from wrangler import estimates, reasons, rules
from wrangler.assessment import Assessment, Route
from wrangler.assessor.signs import Replies
from wrangler.assessor.store import load_assessor
from wrangler.errors import WranglerError
from wrangler.estimates import Leg
from wrangler.job import Job
from wrangler.lms.budget import Budget, BudgetSpent
from wrangler.lms.ladder import Ladder
from wrangler.lms.model import Answer, LanguageModel, Prompt, Question
from wrangler.plan import Calls, Plan, by_model
from wrangler.settings import Settings
from wrangler.storage import journal
from wrangler.task import RULES, Outcome

_FIRST_WAVE = 16
_LARGEST_WAVE = 4096
# A model is given up once it is shown to get fewer of this column's rows ok than this.
_FAILING = 0.04
# The user's own examples are known to be right or wrong, so each counts as this many checked rows.
_TRIAL_WEIGHT = 4


class Progress(NamedTuple):
    model: str
    done: int
    rows: int
    dollars: float


Consent = Callable[[Sequence[Leg]], Collection[str]]
"""Shown the calls about to be made; names the models to do without, or raises WranglerError to stop."""
Watcher = Callable[[Progress], None]
"""May raise WranglerError to stop the run and keep what is done."""


class Result(NamedTuple):
    outcomes: list[Outcome]
    """One for each of the task's inputs."""
    tries: dict[int, int]
    """For each input that the run got to, how many models were asked; none where one was given up."""
    asked: Counter[str]
    tokens: Counter[str]
    """By model; answers from the journal take none."""
    dollars: float
    seconds: float
    stopped: WranglerError | None

    @property
    def failed(self) -> WranglerError | None:
        """What stopped the run, if it left nothing worth writing."""
        barren = not isinstance(self.stopped, BudgetSpent) and all(o.value is None for o in self.outcomes)
        return self.stopped if barren and not self.asked else None


class Attempt(NamedTuple):
    route: Route
    answer: Answer
    predicted: float
    confidence: float


def make_plan(job: Job, ladder: Ladder, settings: Settings) -> Plan:
    job.require_teaching()
    rule = rules.learn(job.task.examples, job.task.inputs)
    return Plan(Assessment(job.task, ladder, load_assessor(), rule), settings)


def fill(plan: Plan, consent: Consent = lambda _: (), watch: Watcher = lambda _: None) -> Result:
    while declined := consent(estimates.legs(plan, plan.first.calls)):
        plan = Plan(plan.assessment, plan.settings, {*plan.without, *declined}, plan.done)
    return _Run(plan, watch).finish(consent)


class _Run:
    def __init__(self, plan: Plan, watch: Watcher) -> None:
        self.plan, self.watch = plan, watch
        self.budget = Budget(plan.settings.budget)
        self.attempts: defaultdict[int, list[Attempt]] = defaultdict(list)
        self.given_up: set[int] = set()
        self.trials: dict[LanguageModel, list[tuple[Answer, str]]] = {}
        self.asked: Counter[str] = Counter()
        self.tokens: Counter[str] = Counter()
        self.seconds = 0.0
        self.stopped: WranglerError | None = None

    def finish(self, consent: Consent) -> Result:
        plan = self.plan
        over_budget = bool(plan.first.over_budget)
        try:
            self._run(plan.first.calls, plan.first.chances)
            second = plan.second([row for row in plan.first.calls if not self._is_ok(row)], self.budget.spent)
            declined = consent(estimates.legs(plan, second.calls))
            self._run(
                {row: route for row, route in second.calls.items() if route.model.name not in declined},
                second.chances,
            )
            over_budget |= bool(second.over_budget)
        except WranglerError as error:
            self.stopped = error
        if over_budget and not self.stopped:
            self.stopped = BudgetSpent(
                "The budget does not cover every row.", "Run again to go on: answers so far are free."
            )
        outcomes = plan.outcomes(self._outcome)
        tries = {row: len(made) for row, made in self.attempts.items() if made or row in self.given_up}
        return Result(outcomes, tries, self.asked, self.tokens, self.budget.spent, self.seconds, self.stopped)

    def _run(self, calls: Calls, chances: dict[int, float]) -> None:
        for model, own in by_model(calls).items():
            try:
                self._run_model(model, own, chances)
            except BudgetSpent as error:
                # The free models can still do their rows.
                self.stopped = error

    def _run_model(self, model: LanguageModel, calls: Calls, chances: dict[int, float]) -> None:
        """In growing waves, so that a model that is failing here is found out before it is paid much."""
        questions, done, ok = self.plan.questions(calls), 0, 0
        for wave in _waves(list(calls)):
            if done and self._is_failing(model, done, ok) and self._can_give_up(calls, wave):
                self.given_up.update(wave)
                continue
            answers: dict[int, Answer] = {}
            try:
                self.watch(Progress(model.name, done, len(calls), self.budget.spent))
                with closing(self._ask(model, {row: questions[row] for row in wave})) as arriving:
                    for row, answer in arriving:
                        answers[row] = answer
                        self.watch(Progress(model.name, done + len(answers), len(calls), self.budget.spent))
            finally:
                self._check(answers, questions, calls, chances)
            done, ok = done + len(wave), ok + sum(map(self._is_ok, wave))

    def _ask(
        self, model: LanguageModel, questions: dict[int, Question]
    ) -> Generator[tuple[int, Answer], None, None]:
        """A model's first wave brings the trial on the user's examples along."""
        trial = [] if model in self.trials else self.plan.assessment.trial
        tried: dict[int, tuple[Answer, str]] = {}
        rows, start = list(questions), time.perf_counter()
        try:
            with closing(
                journal.ask(
                    model, [question for question, _ in trial] + list(questions.values()), self.budget
                )
            ) as answers:
                for position, answer in answers:
                    self.tokens[model.name] += answer.tokens
                    if position < len(trial):
                        tried[position] = answer, trial[position][1]
                    else:
                        self.asked[model.name] += 1
                        yield rows[position - len(trial)], answer
        finally:
            self.trials.setdefault(model, [tried[position] for position in sorted(tried)])
            self.seconds += time.perf_counter() - start

    def _check(
        self,
        answers: dict[int, Answer],
        questions: dict[int, Question],
        calls: Calls,
        chances: dict[int, float],
    ) -> None:
        assessment = self.plan.assessment
        groups: defaultdict[Prompt, list[int]] = defaultdict(list)
        for row in answers:
            groups[questions[row].prompt].append(row)
        for prompt, rows in groups.items():
            route = calls[rows[0]]
            earlier = [self.attempts[row][-1].answer if self.attempts[row] else None for row in rows]
            replies = Replies([answers[row] for row in rows], earlier, self.trials[route.model])
            confidences = assessment.assessor.check(
                prompt, assessment.inputs(rows), assessment.rule_view(rows), replies, route.rung.ability
            )
            for row, confidence in zip(rows, confidences.tolist(), strict=True):
                self.attempts[row].append(Attempt(route, answers[row], chances[row], confidence))

    def _is_ok(self, row: int) -> bool:
        gate = self.plan.settings.min_confidence
        return any(
            last.answer.text is not None and last.confidence >= gate for last in self.attempts[row][-1:]
        )

    def _is_failing(self, model: LanguageModel, done: int, ok: int) -> bool:
        trial = self.trials[model]
        passed = sum(answer.text == right for answer, right in trial)
        return (ok + passed + 1) / (done + _TRIAL_WEIGHT * len(trial)) < _FAILING

    def _can_give_up(self, calls: Calls, wave: list[int]) -> bool:
        """With rejects off, only rows that have had an answer or can get one elsewhere."""
        if self.plan.settings.reject or all(self.attempts[row] for row in wave):
            return True
        return calls[wave[0]] is self.plan.first.calls[wave[0]] and len(self.plan.second(wave).calls) == len(
            wave
        )

    def _outcome(self, row: int) -> Outcome:
        plan, attempts = self.plan, self.attempts[row]
        cost = sum(attempt.answer.dollars for attempt in attempts)
        answered = [attempt for attempt in attempts if attempt.answer.text is not None]
        if not answered:
            return plan.uncalled(
                row, attempts[-1].answer.failure if attempts else self._why_unasked(row)
            )._replace(cost=cost)
        last = answered[-1]
        candidates = [
            Outcome(
                "ok",
                a.answer.text,
                f"by {a.route.model.name}",
                a.confidence,
                a.predicted,
                a.route.model.name,
                a.route.shots,
                cost,
            )
            for a in reversed(answered)
        ]
        if self._is_ok(row):
            sure_before = last.predicted >= plan.settings.min_success
            return (
                candidates[0]
                if sure_before
                else candidates[0]._replace(status="unsure", note=plan.reasons.for_row(row))
            )
        if (guess := plan.assessment.free_answer(row)) is not None:
            candidates.append(
                plan.by_rule(guess, float(plan.assessment.free_chances[row]))._replace(cost=cost)
            )
        # The last check has weighed the others, so a rival is right only where that answer is wrong.
        rivals = [
            rival._replace(confidence=(rival.confidence or 0) * (1 - last.confidence))
            for rival in candidates
            if rival.value != last.answer.text
        ]
        best = max([candidates[0], *rivals], key=lambda candidate: candidate.confidence or 0)
        reason = plan.reasons.for_row(row)
        cited = [rival.route for rival in rivals if rival.route != RULES or plan.reasons.cites_rule]
        if cited and not plan.assessment.doubts[row]:
            reason = reasons.RULE_DISAGREES if cited[-1] == RULES else reasons.MODELS_DISAGREE
        return reasons.doubted(best, reason, plan.settings.reject)

    def _why_unasked(self, row: int) -> str:
        if row in self.given_up:
            return reasons.FAILING
        return reasons.OVER_BUDGET if isinstance(self.stopped, BudgetSpent) else reasons.STOPPED


def _waves(rows: list[int]) -> Iterator[list[int]]:
    """Shuffled, so that the first rows speak for the column."""
    Random(0).shuffle(rows)
    size = _FIRST_WAVE
    while rows:
        # A last few rows are not worth a wave of their own.
        taken = size if len(rows) >= 2 * size else len(rows)
        yield rows[:taken]
        rows, size = rows[taken:], min(4 * size, _LARGEST_WAVE)
