"""Ask: the rows whose answers would most change the result, spread over the whole column."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from wrangler.engine.assess import Assessment
from wrangler.engine.sampling import layout
from wrangler.routes.likeness import likeness, texts
from wrangler.task import Outcome, scatter

MOST_QUESTIONS = 20
_WEIGHED_ROWS = 2000
_COMPARED_ROWS = 200
# A wrong cell marked ok costs the user as much as this many empty ones.
_COST_OF_WRONG = 8.0
# An ok row that is surer than this is not worth anyone's time.
_BEYOND_DOUBT = 0.993
_LEAST_GAIN = 0.5


class Question(NamedTuple):
    row: int
    """A position in the assessment's inputs."""
    settles: int
    """The cells of its kind."""


def questions(
    assessment: Assessment, outcomes: Sequence[Outcome], limit: int = MOST_QUESTIONS
) -> list[Question]:
    """Best first. Each kind of row is worth what is in doubt in it, and less with every row asked of it."""
    inputs, counts = assessment.inputs, assessment.counts.tolist()
    doubts = {row: doubt for row, outcome in enumerate(outcomes) if (doubt := _doubt(outcome))}
    rows = heapq.nsmallest(_WEIGHED_ROWS, doubts, key=lambda row: scatter(inputs[row]))
    scale = len(doubts) / max(1, len(rows))
    groups: dict[Hashable, list[int]] = {}
    for row, kind in zip(rows, _kinds(assessment, rows), strict=True):
        groups.setdefault((kind, outcomes[row].status == "ok"), []).append(row)
    offers = []
    for group in groups.values():
        worth, cells = (
            scale * sum(counts[row] * weight(row) for row in group) for weight in (doubts.get, lambda _: 1)
        )
        picks = _most_telling(assessment, group)
        for turn in range(min(limit, len(group))):
            if (gain := worth / (1 + turn) ** 1.5) >= _LEAST_GAIN:
                offers.append((gain, picks, round(cells)))
    best = heapq.nlargest(limit, offers, key=lambda offer: offer[0])
    return [Question(next(picks), cells) for _, picks, cells in best]


def ranks(assessment: Assessment, outcomes: Sequence[Outcome]) -> dict[int, int]:
    """For the first of the table's rows with each input that is worth asking: 1, 2 and so on."""
    wanted = {
        assessment.inputs[row]: rank for rank, (row, _) in enumerate(questions(assessment, outcomes), 1)
    }
    return {row: wanted.pop(cells) for row, cells in enumerate(assessment.job.inputs) if cells in wanted}


def varied(assessment: Assessment, rows: Sequence[int], count: int) -> list[int]:
    """Half as they come, so that they speak for the column, and half from each kind in turn."""
    chosen, rest = list(rows[: count // 2]), rows[count // 2 : count // 2 + max(_WEIGHED_ROWS, count)]
    groups: dict[Hashable, list[int]] = {}
    for row, kind in zip(rest, _kinds(assessment, rest), strict=True):
        groups.setdefault(kind, []).append(row)
    turns = chain.from_iterable(zip_longest(*sorted(groups.values(), key=len, reverse=True)))
    return chosen + list(islice((row for row in turns if row is not None), count - len(chosen)))


def _most_telling(assessment: Assessment, group: Sequence[int]) -> Iterator[int]:
    """Each time the row that brings the most cells nearest to a row whose answer is known."""
    # The sort is stable, so among equals the order stays that of chance.
    rows = sorted(group, key=lambda row: -assessment.counts[row])[:_COMPARED_ROWS]
    own = texts(assessment.cells(rows))
    typed = texts(heapq.nsmallest(_COMPARED_ROWS, assessment.job.examples, key=scatter))
    alike, nearest = likeness(own, own), likeness(own, typed).max(axis=1, initial=0)
    is_open = np.ones(len(rows), bool)
    while is_open.any():
        best = np.where(is_open, np.maximum(alike - nearest, 0) @ assessment.counts[rows], -1).argmax()
        yield rows[best]
        nearest, is_open[best] = np.maximum(nearest, alike[best]), False


def _doubt(outcome: Outcome) -> float:
    if outcome.status != "ok":
        return 1.0
    confidence = outcome.confidence or 0.0
    return 0.0 if confidence > _BEYOND_DOUBT else min(1.0, _COST_OF_WRONG * (1 - confidence))


def _kinds(assessment: Assessment, rows: Sequence[int]) -> list[Hashable]:
    """Each row's kind, as the route with its best answer sees it."""
    free = assessment.free
    kinds: dict[int, Hashable] = {row: layout(assessment.inputs[row]) for row in rows if free.by[row] < 0}
    for n, reply in enumerate(free.replies):
        if own := [row for row in rows if free.by[row] == n]:
            kinds |= {
                row: (n, kind)
                for row, kind in zip(own, reply.route.kinds(assessment.cells(own)), strict=True)
            }
    return [kinds[row] for row in rows]
