"""What a run would cost, beside the alternatives."""

from collections.abc import Sequence

from wrangler import display
from wrangler.cli.reports.advice import advise, by_target, heading
from wrangler.cli.terminal import print_json, results, table, tell
from wrangler.costs import Quote, total
from wrangler.engine import estimates
from wrangler.engine.estimates import Line, Scenario
from wrangler.engine.plan import Plan

_PRICE = [">Tokens", ">Dollars", ">Time"]


def show(plans: Sequence[Plan], json: bool) -> None:
    documents, quotes = [], []
    for plan in estimates.sharing_budget(plans):
        lines, advice = estimates.lines(plan), advise(plan, plan.preview())
        chosen = estimates.outlook(plan, parts=lines)
        learned, others = estimates.if_learned(plan, chosen), estimates.alternatives(plan)
        quotes.append(chosen.quote)
        documents.append(
            {
                "routes": [line.as_dict() for line in lines],
                "total": chosen.as_dict(),
                "if_learned": learned and learned.as_dict(),
                "alternatives": [other.as_dict() for other in others],
                **advice.as_dict(),
            }
        )
        if not json:
            heading(plans, plan, results)
            show_tables(lines, [chosen, *filter(None, [learned]), *others])
            advice.show(results)
    if json:
        print_json(by_target(plans, documents))
        return
    whole = total(quotes)
    if len(plans) > 1:
        tell("", "In all: {} tokens, {} and {}.".format(*_price(whole)), to=results)
    if whole.most_dollars:
        tell(f"With every retry and second try: at most {display.dollars(whole.most_dollars)}.", to=results)
    tell("Nothing was called or written.")


def show_tables(lines: Sequence[Line], ways: Sequence[Scenario]) -> None:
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
