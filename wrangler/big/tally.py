"""What became of a long column's rows, in little room."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import add
from typing import NamedTuple

from wrangler import sheets
from wrangler.task import Input, Outcome, Reason

_WORDINGS = 20
_LISTED = 5


class Rows:
    """Outcomes without their values and their order, which is all that a summary counts."""

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        self.kinds: Counter[Outcome] = Counter()
        self._wordings: dict[str, list[Reason]] = {}
        # A summary tells apart the reasons of rejects, and the copies of examples, which are certain.
        alike = Counter(
            [
                (each.status, each.reason, each.confidence, each.route, each.guess is not None)
                if each.status == "rejected" or each.confidence == 1
                else (each.status, None, each.confidence, each.route, False)
                for each in outcomes
            ]
        )
        for (status, reason, confidence, route, has_guess), count in alike.most_common():
            rounded, guess = confidence and round(confidence, 4), "" if has_guess else None
            self._count(Outcome(status, None, reason, rounded, route=route, guess=guess), count)

    def add(self, other: Rows) -> None:
        for kind, count in other.kinds.items():
            self._count(kind, count)

    def _count(self, kind: Outcome, count: int) -> None:
        """A reason may quote its row, so past a few wordings the rest count under the first."""
        if (reason := kind.reason) and reason.code != "problem":
            known = self._wordings.setdefault(reason.code, [])
            if reason not in known and len(known) < _WORDINGS:
                known.append(reason)
            kind = kind if reason in known else kind._replace(reason=known[0])
        self.kinds[kind] += count


class Harm(NamedTuple):
    """What a run does to the cells that an earlier one left ok."""

    was_ok: int = 0
    emptied: int = 0
    changed: int = 0

    @staticmethod
    def of(filled: sheets.Filled) -> Harm:
        return Harm(
            sum(each.status == "ok" for each in filled.column.earlier.values()), *sheets.losses(filled)
        )


class Shown(NamedTuple):
    row: int
    input: Input
    outcome: Outcome


@dataclass
class Tally:
    """Of one target."""

    rows: Rows = field(default_factory=Rows)
    shown: list[Shown] = field(default_factory=list)
    """Rows from all over the column, on which the summary's advice rests."""
    stride: int = 1
    """How many rows each of those stands for."""
    unlearned: int = 0
    """Typed cells that are not among the recipe's examples."""
    harm: Harm = field(default_factory=Harm)
    refused: int = 0
    """Answers that the file cannot hold."""
    messages: list[str] = field(default_factory=list)

    def add(self, later: Tally) -> None:
        self.rows.add(later.rows)
        self.shown, self.stride = self.shown + later.shown, later.stride
        self.unlearned += later.unlearned
        self.refused += later.refused
        self.harm = Harm._make(map(add, self.harm, later.harm, strict=True))
        self.messages = (self.messages + later.messages)[:_LISTED]
