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
    *("name_whole", "name_mass", "shared", "row_opens", "name_opens", "words_agree", "words_clash"),
    "numbers_clash",
    *("prior", "seen", "near_letters", "twin", "ridge_letters", "lookup", "between"),
    *("named", "around", "near_meaning", "ridge_meaning"),
    *("nothing", "unlike", "unlisted", "blanks", "open", "unseen"),
)
"""Of spelling, of the typed rows, of meaning, and of having no label. Each is scaled to be near 1 at most."""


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
    """`typed` says that `rows` are the typed rows themselves."""
    tables = memory.tables(rows, typed) if memory else {}
    labels = _shortlist(column, rows, memory, tables)
    row, place = np.nonzero(labels >= 0)
    label = labels[row, place]
    signs = column.spelling.signs(rows.spelled, row, label)
    if rows.meant:
        signs |= {"named": 3 * rows.meant.named[row, label], "around": 3 * rows.meant.around[row, label]}

    counts, reach = np.zeros(labels.shape), np.zeros(len(labels))
    if memory:
        at = memory.seen.searchsorted(label).clip(max=len(memory.seen) - 1)
        seen = (memory.seen[at] == label) & (tables["count"][row, at] > 0)
        signs |= {name: table[row, at] * seen for name, table in tables.items()}
        counts[row, place] = signs["count"]
        reach = _reach(tables["count"]) * (1 if typed else 1 - memory.shift) ** 2
        share = signs["count"] / np.maximum(tables["count"].sum(axis=1), 1e-9)[row]
        signs["prior"] = np.log1p(share * len(column.labels) * (reach / (1 - reach))[row]) / 3
        signs |= {"seen": 1.0 * seen, "twin": signs["near_letters"] ** 3}

    stacked = np.zeros((*labels.shape, len(SIGNS)))
    stacked[row, place] = np.column_stack([signs.get(name, np.zeros(len(row))) for name in SIGNS])
    sign = dict(zip(SIGNS, np.moveaxis(stacked, 2, 0), strict=True))

    blank = (labels == column.blank) & (labels >= 0)
    # A label that only the examples put on the list is not there for a row that has seen none of them.
    unearned = (labels >= 0) & (column.open | blank) & (counts == 0)
    # A row that spells A+ to the letter is not A-, though the two have the same words.
    exact = rows.spelled.exact[:, None]
    outspelled = (exact >= 0) & (labels != exact) & (sign["ratio"] == 1) & (counts == 0)

    unmatched = blank | (labels == NOTHING)
    sign["nothing"] += unmatched
    sign["unlike"] += unmatched * 3 * (column.spelling.usual - sign["cosine"].max(axis=1)).clip(0)[:, None]
    sign["unlisted"][:, 0] = np.log1p(len(column.labels) - (labels >= 0).sum(axis=1)) / 5
    sign["blanks"][:, 0] = 2 * (blank & ~unearned).any(axis=1)
    sign["open"][:, 0] = column.open
    sign["unseen"][:, 0] = column.open * np.log(1 - reach)
    return Candidates(np.where(unearned | outspelled, UNUSED, labels), stacked.round(6), counts)


def _reach(counts: Floats) -> Floats:
    """The share of rows whose label was typed, from how many labels were typed once (Good and Turing)."""
    total, once = counts.sum(axis=1), ((counts > 0) & (counts <= 1)).sum(axis=1)
    return np.asarray(1 - (np.minimum(once, total) + 1) / (total + 1.5))


def _shortlist(column: Column, rows: Rows, memory: Memory | None, tables: dict[str, Floats]) -> Indexes:
    size, count = len(column.labels), len(rows.parts)
    if size <= _ALL:
        return np.tile(np.arange(NOTHING, size), (count, 1))
    found = [column.spelling.shortlist(rows.spelled), np.full((count, 1), column.blank)]
    if rows.meant:
        found.append(best(rows.meant.named + rows.meant.around, _FROM_EACH))
    if memory:
        votes = sum(table for name, table in tables.items() if name != "count") + tables["count"] ** 0.5 / 20
        places = best(votes * (tables["count"] > 0), _FROM_EACH)
        found.append(np.where(places >= 0, memory.seen[places], -1))
    labels = np.sort(np.column_stack(found), axis=1)
    labels[(labels < 0) | (np.diff(labels, axis=1, prepend=-1) == 0)] = UNUSED
    return np.column_stack([np.full(count, NOTHING), labels])
