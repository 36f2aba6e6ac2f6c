"""What has to be agreed to before some calls are made. Both front ends ask these same questions."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from wrangler import display
from wrangler.costs import total
from wrangler.routes.protocol import Leg

LONG_RUN_SECONDS = 600

Consent = Callable[[Sequence[Leg]], Collection[str]]
"""Shown the work about to be done; names the suppliers to do without, or raises WranglerError to stop."""


class Request(NamedTuple):
    facts: str
    question: str
    models: list[str]
    """The models to do without if the answer is no."""
    kind: Literal["download", "optional download", "send", "wait"]


def requests(legs: Sequence[Leg]) -> Iterator[Request]:
    for supplier, rows, quote, is_optional in legs:
        count = display.plural(rows, "row")
        if supplier.download_bytes != 0:
            size = display.size(supplier.download_bytes if is_optional else supplier.size_on_hub())
            facts = f"{supplier.name}, for {count}, is a download of {size}."
            yield Request(
                facts, "Download it?", [supplier.name], "optional download" if is_optional else "download"
            )
        if supplier.host is not None:
            price = "The price is unknown"
            if quote.dollars is not None:
                likely, most = display.dollars(quote.dollars), display.dollars(quote.most_dollars)
                price = f"Expected cost: {likely}; at most: {most}"
            facts = f"{count} and the examples go to {supplier.host} for {supplier.name}: "
            facts += f"about {quote.tokens:,} tokens. {price}."
            yield Request(facts, "Send them?", [supplier.name], "send")
    if (seconds := sum(leg.quote.seconds for leg in legs)) > LONG_RUN_SECONDS:
        facts = f"The models will take up to about {display.duration(seconds)}."
        yield Request(facts, "Run them?", [leg.supplier.name for leg in legs], "wait")


class Permits:
    """How many more rows each model may be sent. To send more than were shown, the user is asked again."""

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self._rows: Counter[str] = Counter()

    def ask(self, legs: Sequence[tuple[Leg | None, str, int]]) -> Collection[str]:
        """Each leg comes with its model and all its rows, paid for or not. Returns the models declined."""
        by_name: dict[str, list[Leg]] = {}
        for leg, name, _ in legs:
            by_name.setdefault(name, []).extend([leg] if leg else [])
        merged = [
            own[0]._replace(rows=sum(leg.rows for leg in own), quote=total(leg.quote for leg in own))
            for own in by_name.values()
            if own
        ]
        if not (declined := self._consent(merged) if merged else ()):
            for name in by_name:
                # Rows that cost nothing were shown to nobody, so they permit no others.
                self._rows[name] = sum(rows for _, own, rows in legs if own == name) if by_name[name] else 0
        return declined

    def cover(self, name: str, rows: int, legs: Callable[[], Sequence[tuple[Leg | None, str, int]]]) -> bool:
        return rows <= self._rows[name] or not self.ask(legs())

    def use(self, name: str, rows: int) -> None:
        self._rows[name] -= rows
