"""What a run would cost, where a sample stands for a file that is too large to plan whole."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from wrangler.big.sample import Sample
from wrangler.cli.reports import dry_run
from wrangler.cli.reports.advice import advise, by_target, heading
from wrangler.cli.terminal import print_json, results, tell
from wrangler.engine import estimates
from wrangler.engine.estimates import Line, Scenario
from wrangler.engine.plan import Plan
from wrangler.routes.method import numbers


def show(plans: Sequence[Plan], samples: Sequence[Sample | None], json: bool) -> None:
    """`samples` has, in the plans' order, the sample of each that was made from one."""
    scales = []
    for plan, sample in zip_longest(plans, samples):
        scales.append(sample.scale if sample else 1.0)
        if sample:
            plan.assessment.counts = numbers([sample.counts[cells] or 1 for cells in plan.assessment.inputs])
    if max(scales) == 1:
        dry_run.show(plans, json)
        return
    if (cap := plans[0].settings.budget) is not None:
        plans = [Plan(plan.assessment, replace(plan.settings, budget=cap / max(scales))) for plan in plans]
    documents = []
    for plan, scale in zip(estimates.sharing_budget(plans), scales, strict=True):
        parts, advice = estimates.lines(plan), advise(plan, plan.preview())
        lines = [_line(each, scale) for each in parts]
        ways = [
            _way(each, scale)
            for each in [estimates.outlook(plan, parts=parts), *estimates.alternatives(plan)]
        ]
        chosen, *others = (way.as_dict() for way in ways)
        routes = [line.as_dict() for line in lines]
        documents.append(
            {
                "routes": routes,
                "total": chosen,
                "if_learned": None,
                "alternatives": others,
                **advice.as_dict(),
            }
        )
        if not json:
            heading(plans, plan, results)
            dry_run.show_tables(lines, ways)
            advice.show(results)
    if json:
        print_json(by_target(plans, documents))
    else:
        tell("The figures are for the whole file, reckoned from a sample. Nothing was called or written.")


def _line(line: Line, scale: float) -> Line:
    rows, quote = round(line.rows * scale), line.quote.times(scale)
    return line._replace(rows=rows, quote=quote, ok=line.ok * scale, right=line.right * scale)


def _way(way: Scenario, scale: float) -> Scenario:
    return Scenario(way.name, way.quote.times(scale), *(cells * scale for cells in way[2:]))
