"""What a worker does with a block, or with some inputs for the models. Doing it twice does no harm."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from wrangler import sheets
from wrangler.big.kit import ONE_AT_A_TIME, Kit
from wrangler.big.reading import Reading
from wrangler.big.sharing import SharedBudget
from wrangler.big.tally import Rows, Shown, Tally
from wrangler.costs import Budget
from wrangler.engine import flow
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.run import Progress, Result, Watcher, fill
from wrangler.errors import WranglerError
from wrangler.routes.method import numbers
from wrangler.sheets.blocks import Block
from wrangler.sheets.output import entries_of
from wrangler.task import Input, Outcome, Reason

Counts = Mapping[Input, int]
"""Distinct inputs, each with its number of rows."""


def open_inputs(plan: Plan) -> dict[Input, int]:
    """Those that no free route settles."""
    counts = plan.assessment.job.counts
    return {cells: counts[cells] for cells in plan.assessment.cells(plan.open_rows)}


def merged(plan: Plan, asked: Mapping[Input, Outcome]) -> list[Outcome]:
    """Unlike processors may round a confidence apart, and so leave open a row that nobody asked about."""
    pairs = enumerate(zip(plan.settled, plan.assessment.inputs, strict=True))
    return [each or asked.get(cells) or plan.uncalled(row) for row, (each, cells) in pairs]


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
        found = list(map(merged, plans, asked)) if kit.models else [each.outcomes for each in fill(plans)]
    pairs = [
        target.filled(flow.rows_of(plan, own))
        for target, plan, own in zip(targets, plans, found, strict=True)
    ]
    refused: list[dict[int, str]] = [{} for _ in targets]
    part = block.changed(
        [
            (filled.column.layout, entries_of(filled, own))
            for (filled, _), own in zip(pairs, refused, strict=True)
        ]
    )
    tallies = []
    for plan, (filled, rows), unwritten in zip(plans, pairs, refused, strict=True):
        column, job, losses = filled.column, plan.assessment.job, sheets.losses(filled)
        for row, why in unwritten.items():
            rows[row] = Outcome("rejected", reason=Reason("problem", (why,)))
        spread = range(-block.rows[0] % stride, len(rows), stride) if rows else ()
        done = [
            at
            for at in spread
            if job.inputs[at] in job.counts and at not in job.typed and at not in job.problems
        ]
        shown = [Shown(block.rows[at], job.inputs[at], rows[at]) for at in done]
        was_ok = sum(each.status == "ok" for each in column.earlier.values())
        tallies.append(
            Tally(
                Rows(rows), shown, stride, unlearned(plan), was_ok, *losses, len(unwritten), column.messages
            )
        )
    return part, tallies


def unlearned(plan: Plan) -> int:
    """The typed cells that a recipe does not have among its examples."""
    job = plan.assessment.job
    return sum(job.examples.get(job.inputs[row]) != answer for row, answer in job.typed.items())
