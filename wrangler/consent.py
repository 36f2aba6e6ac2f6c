"""What has to be agreed to before some calls are made. Both front ends ask these same questions."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from wrangler import display
from wrangler.estimates import Leg
from wrangler.lms.local import LocalModel

LONG_RUN_SECONDS = 600


class Request(NamedTuple):
    facts: str
    question: str
    models: list[str]
    """The models to do without if the answer is no."""
    kind: Literal["download", "send", "wait"]


def requests(legs: Sequence[Leg]) -> Iterator[Request]:
    for model, rows, quote in legs:
        count = display.plural(rows, "row")
        if isinstance(model, LocalModel) and model.download_bytes != 0:
            facts = f"{model.name}, for {count}, is a download of {display.size(model.size_on_hub())}."
            yield Request(facts, "Download it?", [model.name], "download")
        if model.host is not None:
            price = "The price is unknown"
            if quote.dollars is not None:
                likely, most = display.dollars(quote.dollars), display.dollars(quote.most_dollars)
                price = f"Expected cost: {likely}; at most: {most}"
            facts = f"{count} and the examples go to {model.host} for {model.name}: "
            facts += f"about {quote.tokens:,} tokens. {price}."
            yield Request(facts, "Send them?", [model.name], "send")
    if (seconds := sum(leg.quote.seconds for leg in legs)) > LONG_RUN_SECONDS:
        facts = f"The models will take about {display.duration(seconds)}."
        yield Request(facts, "Run them?", [leg.model.name for leg in legs], "wait")
