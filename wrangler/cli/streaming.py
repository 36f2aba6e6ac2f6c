"""Running `apply` or `transform` on a file that is too large to hold, or on a cluster."""

from collections.abc import Sequence

from wrangler import display, sheets
from wrangler.big import steps
from wrangler.big.asking import Asking, added, nothing_asked
from wrangler.big.kit import Kit
from wrangler.big.reading import Terms
from wrangler.big.sample import Sample
from wrangler.big.sharing import SharedBudget
from wrangler.big.stream import Stream
from wrangler.big.tally import Tally
from wrangler.big.workers import Cluster, Cores
from wrangler.cli.finishing import confirm_harms, raise_any_stop
from wrangler.cli.options import JobOptions
from wrangler.cli.reports.summary import Finished
from wrangler.cli.supervision import Supervisor
from wrangler.cli.terminal import ask, tell
from wrangler.costs import Budget, BudgetSpent
from wrangler.engine import flow
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.recipe import Fitted
from wrangler.engine.run import Result, Watcher
from wrangler.errors import WranglerError
from wrangler.routes.ladder import Ladder
from wrangler.targets import Target


class Run:
    """The workers, the budget and the user of one command, whatever its number of files."""

    def __init__(
        self, yes: bool, cap: float | None, workers: int | None = None, address: str | None = None
    ) -> None:
        self.yes, self.supervisor = yes, Supervisor(yes, cap)
        self.cluster = Cluster(address) if address else None
        self.budget = SharedBudget(cap) if address else Budget(cap)
        self.cores, self._may_send = Cores(workers), yes or cap is not None

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *_: object) -> None:
        self.supervisor.pause()
        self.cores.close()
        if self.cluster:
            self.cluster.close()

    def sample(self, stream: Stream) -> list[Sample]:
        samples = stream.sample(self.cores)
        self.supervisor.pause()
        return samples

    def stream(
        self, stream: Stream, kit: Kit, destination: sheets.Destination, before: Sequence[Result] = ()
    ) -> tuple[list[Finished], int]:
        """Fill and write a whole file. Also returns the number of typed cells that the recipe lacks.

        `before` is what fitting the recipe took, if this command did that.
        """
        workers, asking = self.cluster or self.cores, self._asking(kit)
        if self.cluster:
            # No cell may leave before the answer, so the estimate rests on a sample that is read here.
            samples = self.sample(stream) if kit.models else []
            self._agree_to_cluster(
                self.cluster, f"The {stream.rows:,} rows of {stream.head.origin.path.name}", kit
            )
            if samples:
                asking.agree(*_open_share(kit, samples))
        asked = [nothing_asked() for _ in kit.recipes]
        if kit.models:
            asked = asking.ask(stream.weigh(kit, workers))

        def confirm(tallies: list[Tally]) -> None:
            self.supervisor.pause()
            stop = next((each.result.stopped for each in asked if each.result.stopped), None)
            is_barren = not any(row.status in ("ok", "unsure") for each in tallies for row in each.rows.kinds)
            if stop and is_barren and not isinstance(stop, BudgetSpent):
                raise stop
            confirm_harms(stream.targets, [each.harm for each in tallies], destination, self.yes)

        tallies, messages = stream.write(kit, workers, asked, destination, confirm)
        told = {message for target in stream.targets for message in target.column.messages}
        tell(*(message for each in tallies for message in each.messages if message not in told), *messages)
        if refused := sum(each.refused for each in tallies):
            tell(f"{refused:,} of the answers cannot be written and are marked in the notes.")
        plans = kit.plans(
            [_job_of(each, own.task.target) for each, own in zip(tallies, kit.recipes, strict=True)]
        )
        results = [added(own.result, before[n]) if before else own.result for n, own in enumerate(asked)]
        finished = [_finished(*each) for each in zip(plans, tallies, results, strict=True)]
        return finished, sum(each.unlearned for each in tallies)

    def fill_on_cluster(self, cluster: Cluster, plans: Sequence[Plan], kit: Kit) -> list[Result]:
        """For a table that is held here: only what the models are asked goes to the cluster."""
        inputs = list(map(steps.open_inputs, plans))
        if count := sum(map(len, inputs)):
            self._agree_to_cluster(cluster, display.plural(count, "input"), kit)
        asked = self._asking(kit).ask(inputs)
        pairs = zip(plans, asked, strict=True)
        return [each.result._replace(outcomes=steps.merged(plan, each.outcomes)) for plan, each in pairs]

    def _asking(self, kit: Kit) -> Asking:
        return Asking(kit, self.cluster, self.budget, self.supervisor.consent, self.supervisor.watch)

    def _agree_to_cluster(self, cluster: Cluster, what: str, kit: Kit) -> None:
        self.supervisor.pause()
        workers = display.plural(cluster.count, "worker")
        tell(f"{what} and the recipe go to the Dask cluster at {cluster.address}, which has {workers}.")
        needed = [rung.name for rung in kit.models if not rung.model.host] + ["the encoder"] * kit.has_encoder
        if needed:
            tell(f"A worker that needs {' or '.join(needed)} and lacks it downloads it.")
        if not self._may_send and not ask("Send them?", "Pass --yes or --budget to agree."):
            raise WranglerError("Stopped at your word.", "Leave out --scheduler to run on this machine.")


def stream_of(head: sheets.Table, options: JobOptions, targets: Sequence[Target], watch: Watcher) -> Stream:
    """For the job that the options describe. `targets` are those of the head."""
    terms = []
    for _, job, _ in targets:
        known, names = sheets.Known([], []), [*job.sources, job.target]
        if options.examples:
            known = sheets.read_known(
                options.examples, len(job.sources), options.encoding, names=names, by_name=len(targets) > 1
            )
        # What that file taught is the fit's to weigh.
        terms.append(Terms(job.instruction, job.choices, known._replace(taught=[])))
    return Stream(head, options.source or targets[0].column.source_names, targets, terms, watch)


def fitted_kit(plans: Sequence[Plan], results: Sequence[Result], ladder: Ladder) -> Kit:
    """What a run on a sample has learned, to apply to the whole file."""
    raise_any_stop([each for each in results if not isinstance(each.stopped, BudgetSpent)])
    fitted = [
        Fitted(flow.recipe_of(plan, each.outcomes, each), plan.assessment.fit)
        for plan, each in zip(plans, results, strict=True)
    ]
    return Kit.of(fitted, ladder, plans[0].settings, may_download=True)


def _open_share(kit: Kit, samples: Sequence[Sample]) -> tuple[list[steps.Counts], float]:
    plans = steps.plan_inputs(kit, [each.counts for each in samples])
    return list(map(steps.open_inputs, plans)), max(each.scale for each in samples)


def _job_of(tally: Tally, target: str) -> Job:
    return Job([each.input for each in tally.shown], [each.row for each in tally.shown], {}, target=target)


def _finished(plan: Plan, tally: Tally, result: Result) -> Finished:
    """The counts are those of the whole file, and the advice rests on rows from all over it."""
    assessment, outcomes = plan.assessment, {each.input: each.outcome for each in tally.shown}
    assessment.counts *= tally.stride
    # A saving is reckoned from the number of distinct inputs, which nobody counted.
    assessment.routes = []
    return Finished(
        plan, result._replace(outcomes=[outcomes[cells] for cells in assessment.inputs]), tally.rows.kinds
    )
