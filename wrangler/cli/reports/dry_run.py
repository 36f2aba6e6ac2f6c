"""What a run would cost, beside the alternatives."""

from wrangler import display, estimates
from wrangler.cli.reports.advice import advise
from wrangler.cli.terminal import print_json, results, table, tell
from wrangler.job import Job
from wrangler.lms.model import Quote
from wrangler.plan import Plan


def show(job: Job, plan: Plan, json: bool) -> None:
    lines = estimates.lines(plan)
    chosen, others = estimates.outlook(plan, parts=lines), estimates.alternatives(plan)
    advice = advise(job, plan, (~plan.settled).tolist())
    if json:
        routes, alternatives = [line.as_dict() for line in lines], [other.as_dict() for other in others]
        print_json(
            {"routes": routes, "total": chosen.as_dict(), "alternatives": alternatives, **advice.as_dict()}
        )
        return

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
    price = [">Tokens", ">Dollars", ">Time"]
    results.print(
        table("Expected by route", ["Route", ">Shots", ">Inputs", *price, ">Download", ">Right"], by_route)
    )
    compared = [
        (
            each.name,
            *_price(each.quote),
            *(f"{cells:,.0f}" for cells in (each.right, each.written - each.right, each.rejected)),
        )
        for each in [chosen, *others]
    ]
    results.print(table("Expected cells", ["Way", *price, ">Right", ">Wrong", ">Rejected"], compared))
    if chosen.quote.most_dollars:
        tell(
            f"With every retry and second try: at most {display.dollars(chosen.quote.most_dollars)}.",
            to=results,
        )
    advice.show(results)
    tell("Nothing was called or written.")


def _price(quote: Quote) -> tuple[str, str, str]:
    return f"{quote.tokens:,}", display.dollars(quote.dollars), display.duration(quote.seconds)
