"""What a run would cost, beside the alternatives."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from wrangler import display
from wrangler.big.sample import Sample
from wrangler.cli.reports.advice import advise, by_target, heading
from wrangler.cli.terminal import print_json, results, table, tell
from wrangler.costs import Quote, total
from wrangler.engine import estimates
from wrangler.engine.estimates import Line, Scenario
from wrangler.engine.plan import Plan
from wrangler.routes.method import numbers

_PRICE = [">Tokens", ">Dollars", ">Time"]


def show(
    plans: Sequence[Plan], samples: Sequence[Sample | None], json: bool, files: Sequence[str] = ()
) -> None:
    """Each plan may come with the sample that it was made from, and with the name of its file."""
    scales = [_weighted(plan, sample) for plan, sample in zip_longest(plans, samples)]
    if (cap := plans[0].settings.budget) is not None and max(scales) > 1:
        plans = [Plan(plan.assessment, replace(plan.settings, budget=cap / max(scales))) for plan in plans]
    documents, quotes = [], []
    for plan, scale, file in zip_longest(estimates.sharing_budget(plans), scales, files):
        parts, advice = estimates.lines(plan), advise(plan, plan.preview())
        ways = [estimates.outlook(plan, parts=parts), *estimates.alternatives(plan)]
        lines, (chosen, *others) = (
            [_line(each, scale) for each in parts],
            [_way(each, scale) for each in ways],
        )
        # What teaching takes does not grow with the rows.
        learned = estimates.if_learned(plan, chosen)
        quotes.append(chosen.quote)
        documents.append(
            {
                **({"file": file} if file else {}),
                "routes": [line.as_dict() for line in lines],
                "total": chosen.as_dict(),
                "if_learned": learned and learned.as_dict(),
                "alternatives": [other.as_dict() for other in others],
                **advice.as_dict(),
            }
        )
        if not json:
            tell(*["", file] * bool(file), to=results, style="bold")
            heading([each for each, own in zip_longest(plans, files) if own == file], plan, results)
            _show_tables(lines, [chosen, *filter(None, [learned]), *others])
            advice.show(results)
    if json:
        print_json(by_target(plans, documents))
        return
    whole = total(quotes)
    if len(plans) > 1:
        tell("", "In all: {} tokens, {} and {}.".format(*_price(whole)), to=results)
    if whole.most_dollars:
        tell(f"With every retry and second try: at most {display.dollars(whole.most_dollars)}.", to=results)
    reckoned = "The figures are for the whole file, reckoned from a sample. " * (max(scales) > 1)
    tell(f"{reckoned}Nothing was called or written.")


def _weighted(plan: Plan, sample: Sample | None) -> float:
    """Give a plan its sample's numbers of rows. Returns how many inputs each of its own stands for."""
    if not sample:
        return 1.0
    plan.assessment.counts = numbers([sample.counts[cells] or 1 for cells in plan.assessment.inputs])
    return sample.scale


def _line(line: Line, scale: float) -> Line:
    rows, quote = round(line.rows * scale), line.quote.times(scale)
    return line._replace(rows=rows, quote=quote, ok=line.ok * scale, right=line.right * scale)


def _way(way: Scenario, scale: float) -> Scenario:
    return Scenario(way.name, way.quote.times(scale), *(cells * scale for cells in way[2:]))


def _show_tables(lines: Sequence[Line], ways: Sequence[Scenario]) -> None:
    by_route = [
        (
            display.short_name(line.route) + (" (second try)" if line.second_try else ""),
            line.shots,
            f"{line.rows:,}",
            *_price(line.quote),
            "" if line.download_bytes == 0 else display.size(line.download_bytes),
            f"{line.right:,.0f}",
        )
        for line in lines
    ]
    results.print(
        table(
            "Expected by route", ["Route", ">Examples", ">Inputs", *_PRICE, ">Download", ">Right"], by_route
        )
    )
    compared = [
        (
            each.name,
            *_price(each.quote),
            *(f"{cells:,.0f}" for cells in (each.right, each.written - each.right, each.rejected)),
        )
        for each in ways
    ]
    results.print(table("Expected cells", ["Way", *_PRICE, ">Right", ">Wrong", ">Rejected"], compared))


def _price(quote: Quote) -> tuple[str, str, str]:
    return f"{quote.tokens:,}", display.dollars(quote.dollars), display.duration(quote.seconds)
