"""The inputs that no free route settles go to the models: each once, under one consent and one budget."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wrangler.big import steps
from wrangler.big.kit import Kit
from wrangler.big.sharing import SharedBudget
from wrangler.big.steps import Counts
from wrangler.big.workers import Cluster
from wrangler.costs import Budget, BudgetSpent, Quote, total
from wrangler.engine import estimates
from wrangler.engine.consent import Consent
from wrangler.engine.run import Progress, Result, Watcher
from wrangler.errors import WranglerError
from wrangler.routes.protocol import Leg
from wrangler.task import Input, Outcome

# Inputs in a task. A run holds about 2 kB for each, and a lost worker's task is done again.
_AT_HOME, _ON_CLUSTER = 20_000, (50, 2_000)
_TASKS_PER_WORKER = 4


class Asked(NamedTuple):
    outcomes: dict[Input, Outcome]
    result: Result
    """Without outcomes."""


def nothing_asked() -> Asked:
    return Asked({}, Result([], [], {}, Counter(), Counter(), 0.0, 0.0, None))


class Asking:
    """For one file. On one machine the models are asked from this process, so a local one loads once."""

    def __init__(
        self, kit: Kit, cluster: Cluster | None, budget: Budget, consent: Consent, watch: Watcher
    ) -> None:
        self._kit, self._cluster, self._budget = kit, cluster, budget
        self._consent, self._watch = consent, watch
        self._agreed: dict[str, int] = {}
        """The most inputs that each model may be sent."""
        self._declined: set[str] = set()

    def agree(self, inputs: Sequence[Counts], scale: float = 1.0) -> None:
        """Ask unless an earlier yes covers it. Each of `inputs` stands for `scale` of the file's."""
        count = sum(map(len, inputs))
        if self._agreed and count <= min(self._agreed.values()):
            return
        # What a sample leaves uncertain is asked for now, so that the question need not come again.
        margin = 1 + 4 * count**-0.5 if scale > 1 and count else 1
        while legs := self._legs(inputs, scale, margin):
            if not (declined := self._consent(legs)):
                self._agreed = {leg.supplier.name: leg.rows for leg in legs}
                return
            self._declined |= {*declined}

    def ask(self, inputs: Sequence[Counts]) -> list[Asked]:
        self.agree(inputs)
        found, stopped, done = [nothing_asked() for _ in inputs], None, 0
        rows, cluster, before = sum(map(len, inputs)), self._cluster, self._spent()

        def tasks() -> Iterator[tuple[Sequence[Counts], set[str], set[str], Budget, WranglerError | None]]:
            for part in self._parts(inputs):
                yield part, {*self._agreed}, self._declined, self._budget, stopped

        def watch(progress: Progress) -> None:
            self._watch(progress._replace(done=done + progress.done, rows=max(rows, done + progress.rows)))

        if cluster and self._agreed:
            kit = cluster.share(self._kit)
            arriving = cluster.map(steps.ask_models, ((kit, *task) for task in tasks()))
        else:
            arriving = (steps.ask_models(self._kit, *task, watch) for task in tasks())
        for part in arriving:
            for n, (outcomes, result) in enumerate(part):
                found[n].outcomes.update(outcomes)
                found[n] = found[n]._replace(result=added(found[n].result, result))
                stopped = stopped if isinstance(result.stopped, BudgetSpent | None) else result.stopped
                done += len(outcomes)
            if cluster:
                self._watch(Progress("models", done, rows, 0.0))
        if cluster and self._agreed:
            # What lost workers spent is in no result.
            dollars = self._spent() - before - sum(each.result.dollars for each in found[1:])
            found[0] = found[0]._replace(result=found[0].result._replace(dollars=dollars))
        return found

    def _spent(self) -> float:
        budget = self._budget
        return (
            budget.total(self._cluster.client)
            if self._cluster and isinstance(budget, SharedBudget)
            else budget.spent
        )

    def _parts(self, inputs: Sequence[Counts]) -> Iterator[list[Counts]]:
        """Dealt like cards, so that each part is like the whole."""
        most, size = max(map(len, inputs)), _AT_HOME
        if self._cluster:
            size = min(max(most // (_TASKS_PER_WORKER * self._cluster.count), _ON_CLUSTER[0]), _ON_CLUSTER[1])
        count, listed = -(-most // size), [list(own) for own in inputs]
        for n in range(count):
            yield [
                {cells: own[cells] for cells in keys[n::count]}
                for own, keys in zip(inputs, listed, strict=True)
            ]

    def _legs(self, inputs: Sequence[Counts], scale: float, margin: float) -> list[Leg]:
        """Nobody can be asked midway, so the rows and the bound suppose that each model gets every input."""
        workers = self._cluster.count if self._cluster else 1
        expected: dict[str, list[Quote]] = {rung.name: [] for rung in self._kit.models}
        bounds: dict[str, list[Quote]] = {name: [] for name in expected}
        for n, part in enumerate(self._parts(inputs)):
            for plan in steps.plan_inputs(self._kit, part, self._declined):
                for line in estimates.lines(plan):
                    # This machine's journal says nothing of the workers'.
                    if line.route in expected and (line.quote.tokens or self._cluster):
                        expected[line.route].append(line.quote.times(scale))
                for name, route in {each.name: each for each in reversed(plan.assessment.routes)}.items():
                    bounds[name].append(route.quote(plan.assessment.inputs).times(scale * margin))
                    bounds[name] += [route.quote([], trial=True).times(workers)] * (n == 0)
        rows = round(sum(map(len, inputs)) * scale * margin)
        legs = []
        for rung in self._kit.models:
            if expected[rung.name]:
                quote, most = total(expected[rung.name]), total(bounds[rung.name]).most_dollars
                seconds = quote.seconds / (1 if rung.model.host else workers)
                legs.append(Leg(rung.model, rows, quote._replace(seconds=seconds, most_dollars=most)))
        return legs


def added(first: Result, later: Result) -> Result:
    is_worse = isinstance(first.stopped, BudgetSpent | None) and later.stopped
    return first._replace(
        tracks=later.tracks | first.tracks,
        asked=first.asked + later.asked,
        tokens=first.tokens + later.tokens,
        dollars=first.dollars + later.dollars,
        seconds=first.seconds + later.seconds,
        stopped=later.stopped if is_worse else first.stopped,
    )
