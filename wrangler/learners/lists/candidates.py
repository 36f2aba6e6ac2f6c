"""The few labels that a row might have, each with its signs."""

from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.grams import Floats, Indexes, best
from wrangler.learners.lists.memory import Memory

NOTHING, UNUSED = -1, -2
_ALL = 24
_FROM_EACH = 5

SIGNS = (
    *("cosine", "closest", "claimed", "ratio", "same", "shortened", "row_covered", "name_covered"),
    *("name_whole", "name_mass", "shared", "row_opens", "name_opens", "words_agree", "numbers_clash"),
    *("prior", "seen", "near_letters", "twin", "ridge_letters", "lookup", "between"),
    *("named", "around", "near_meaning", "ridge_meaning"),
    *("blank", "nothing", "unlisted", "open", "unseen"),
)


class Candidates(NamedTuple):
    labels: Indexes
    """Rows by places. The first place is `NOTHING`: a label that is in no other place, or none at all."""
    signs: Floats
    """Rows by places by `SIGNS`."""
    counts: Floats
    """How many typed rows have the label."""

    def take(self, rows: Indexes) -> "Candidates":
        return Candidates(self.labels[rows], self.signs[rows], self.counts[rows])

    def places(self, labels: Indexes) -> Indexes:
        return np.asarray((self.labels == labels[:, None]).argmax(axis=1))


def gather(column: Column, rows: Rows, memory: Memory | None, typed: bool = False) -> Candidates:
    size = len(column.labels)
    tables = memory.tables(rows, typed) if memory else {}
    labels = _shortlist(column, rows, memory, tables)
    row, place = np.nonzero(labels >= 0)
    label = labels[row, place]
    signs = column.spelling.signs(rows.spelled, row, label)
    signs["blank"] = (label == size - 1) * float(column.labels[-1] == "")
    if rows.meant:
        signs |= {"named": 3 * rows.meant.named[row, label], "around": 3 * rows.meant.around[row, label]}

    counts, reach = np.zeros(labels.shape), np.zeros(len(labels))
    if memory:
        at = memory.seen.searchsorted(label).clip(max=len(memory.seen) - 1)
        known = (memory.seen[at] == label) & (tables["count"][row, at] > 0)
        signs |= {name: table[row, at] * known for name, table in tables.items()}
        counts[row, place] = signs.pop("count")
        # Good and Turing: labels that were typed once show how many rows have a label that was never typed.
        total, once = (
            tables["count"].sum(axis=1),
            ((tables["count"] > 0) & (tables["count"] <= 1)).sum(axis=1),
        )
        reach = (1 - (np.minimum(once, total) + 1) / (total + 1.5)) * (1 if typed else 1 - memory.shift) ** 2
        share = counts[row, place] / np.maximum(total[row], 1e-9)
        signs["prior"] = np.log1p(share * size * (reach / (1 - reach))[row]) / 3
        signs["seen"] = 1.0 * known
        signs["twin"] = signs["near_letters"] ** 3

    stacked = np.zeros((*labels.shape, len(SIGNS)))
    stacked[row, place] = np.column_stack([signs.get(name, np.zeros(len(row))) for name in SIGNS])
    stacked[:, 0, SIGNS.index("nothing")] = 1
    stacked[:, 0, SIGNS.index("unlisted")] = np.log1p(size - (labels >= 0).sum(axis=1)) / 5
    if column.open:
        stacked[:, 0, SIGNS.index("open")] = 1
        stacked[:, 0, SIGNS.index("unseen")] = np.log(1 - reach)
    # A label that only the examples put on the list is not there for a row that has seen none of them.
    earned = (labels >= 0) & (column.open | (stacked[..., SIGNS.index("blank")] > 0))
    labels = np.where(earned & (counts == 0), UNUSED, labels)
    return Candidates(labels, stacked.round(6), counts)


def _shortlist(column: Column, rows: Rows, memory: Memory | None, tables: dict[str, Floats]) -> Indexes:
    size, count = len(column.labels), len(rows.parts)
    if size <= _ALL:
        return np.tile(np.arange(NOTHING, size), (count, 1))
    found = [rows.spelled.shortlist]
    if column.labels[-1] == "":
        found.append(np.full((count, 1), size - 1))
    if rows.meant:
        found.append(best(rows.meant.named + rows.meant.around, _FROM_EACH))
    if memory:
        votes = sum(table for name, table in tables.items() if name != "count") + tables["count"] ** 0.5 / 20
        places = best(votes * (tables["count"] > 0), _FROM_EACH)
        found.append(np.where(places >= 0, memory.seen[places], -1))
    labels = np.sort(np.column_stack(found), axis=1)
    labels[(labels < 0) | (np.diff(labels, axis=1, prepend=-1) == 0)] = UNUSED
    return np.column_stack([np.full(count, NOTHING), labels])
