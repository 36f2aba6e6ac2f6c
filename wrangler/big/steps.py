"""What a worker does with a block, or with some inputs for the models. Doing it twice does no harm."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, cast

from wrangler.big.kit import ONE_AT_A_TIME, Kit
from wrangler.big.reading import Reading
from wrangler.big.sharing import SharedBudget
from wrangler.big.tally import Harm, Rows, Shown, Tally
from wrangler.costs import Budget
from wrangler.engine import flow
from wrangler.engine.job import Job, refused
from wrangler.engine.plan import Plan
from wrangler.engine.run import Progress, Result, Watcher, fill
from wrangler.errors import WranglerError
from wrangler.routes.method import numbers
from wrangler.sheets.blocks import Block
from wrangler.sheets.output import entries_of
from wrangler.task import Input, Outcome

Counts = Mapping[Input, int]
"""Distinct inputs, each with its number of rows."""


def open_inputs(plan: Plan) -> dict[Input, int]:
    """Those that no free route settles."""
    counts = plan.assessment.job.counts
    return {cells: counts[cells] for cells in plan.assessment.cells(plan.open_rows)}


def merged(plan: Plan, asked: Mapping[Input, Outcome]) -> list[Outcome]:
    """Unlike processors may round a confidence apart, and so leave open a row that nobody asked about."""
    outcomes = plan.settled.copy()
    for row in plan.open_rows:
        outcomes[row] = asked.get(plan.assessment.inputs[row]) or plan.uncalled(row)
    return cast(list[Outcome], outcomes)


def plan_inputs(kit: Kit, inputs: Sequence[Counts], without: Collection[str] = ()) -> list[Plan]:
    """Under the whole run's budget."""
    jobs = [
        Job(list(own), range(len(own)), {}, target=each.task.target)
        for own, each in zip(inputs, kit.recipes, strict=True)
    ]
    plans = kit.plans(jobs, kit.settings.budget)
    for plan, own in zip(plans, inputs, strict=True):
        plan.assessment.counts = numbers([own[cells] for cells in plan.assessment.inputs])
        plan.without = without
    return plans


def weigh_block(kit: Kit, reading: Reading, block: Block) -> list[dict[Input, int]]:
    with ONE_AT_A_TIME:
        return list(map(open_inputs, kit.plans([target.job for target in reading.targets(block)])))


def ask_models(
    kit: Kit,
    inputs: Sequence[Counts],
    agreed: Collection[str],
    declined: Collection[str],
    budget: Budget,
    stopped: WranglerError | None,
    watch: Watcher | None = None,
) -> list[tuple[dict[Input, Outcome], Result]]:
    """Only the `agreed` models may be paid. After a stop, the rows are marked as not reached."""

    def watching(progress: Progress) -> None:
        if stopped:
            raise stopped
        if watch:
            watch(progress)

    with ONE_AT_A_TIME:
        plans = plan_inputs(kit, inputs, declined)
        results = fill(
            plans,
            lambda legs: {leg.supplier.name for leg in legs} - {*agreed},
            watching,
            budget.for_task() if isinstance(budget, SharedBudget) else budget,
        )
    return [
        (
            dict(zip(plan.assessment.inputs, result.outcomes, strict=True)),
            result._replace(outcomes=[], answered=[]),
        )
        for plan, result in zip(plans, results, strict=True)
    ]


def fill_block(
    kit: Kit, reading: Reading, block: Block, asked: Sequence[Mapping[Input, Outcome]], stride: int
) -> tuple[Any, list[Tally]]:
    """The block's part of the output. `asked` has the models' outcomes, and one row in `stride` is shown."""
    targets = reading.targets(block)
    with ONE_AT_A_TIME:
        plans = kit.plans([target.job for target in targets])
    fillings, tallies = [], []
    for target, plan, own in zip(targets, plans, asked, strict=True):
        filled, rows = target.filled(flow.rows_of(plan, merged(plan, own)))
        job, harm, unwritten = plan.assessment.job, Harm.of(filled), dict[int, str]()
        fillings.append((filled.column.layout, entries_of(filled, unwritten)))
        for at, why in unwritten.items():
            rows[at] = refused(why)
        shown = [
            Shown(block.rows[at], job.inputs[at], rows[at])
            for at in (range(-block.rows[0] % stride, len(rows), stride) if rows else ())
            if job.inputs[at] in job.counts and at not in job.typed and at not in job.problems
        ]
        tallies.append(
            Tally(Rows(rows), shown, stride, unlearned(plan), harm, len(unwritten), filled.column.messages)
        )
    return block.changed(fillings), tallies


def unlearned(plan: Plan) -> int:
    """The typed cells that a recipe does not have among its examples."""
    job = plan.assessment.job
    return sum(job.examples.get(job.inputs[row]) != answer for row, answer in job.typed.items())
