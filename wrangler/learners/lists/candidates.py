"""The few labels that a row might have, each with its signs."""

from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.grams import Floats, Indexes, best
from wrangler.learners.lists.memory import Memory

NOTHING, UNUSED = -1, -2
_ALL = 24
_FROM_EACH = 5
_FEW_VOTES = 0.6

SIGNS = (
    *("cosine", "closest", "claimed", "ratio", "same", "shortened", "row_covered", "name_covered"),
    *("name_whole", "name_mass", "shared", "row_opens", "name_opens", "words_agree", "words_clash"),
    *("numbers_clash", "row_loss", "name_loss", "both_loss"),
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

    def take(self, rows: Indexes) -> Candidates:
        return Candidates(self.labels[rows], self.signs[rows], self.counts[rows])

    def places(self, labels: Indexes) -> Indexes:
        return np.asarray((self.labels == labels[:, None]).argmax(axis=1))


class Ranking(NamedTuple):
    candidates: Candidates
    chances: Floats
    order: Indexes
    """Each row's places that hold a label, likeliest first, and then its others."""

    @staticmethod
    def of(candidates: Candidates, chances: Floats) -> Ranking:
        order = np.argsort(np.where(candidates.labels >= 0, -chances, 1), axis=1, kind="stable")
        return Ranking(candidates, chances, order)

    def labels_at(self, places: Indexes) -> Indexes:
        return np.asarray(self.candidates.labels[np.arange(len(places)), places])


def gather(column: Column, rows: Rows, memory: Memory | None, typed: bool = False) -> Candidates:
    """`typed` says that `rows` are the typed rows themselves."""
    tables = memory.tables(rows, typed) if memory else {}
    labels = _shortlist(column, rows, memory, tables, typed)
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
    sign = _by_name(stacked)

    blank = (labels == column.blank) & (labels >= 0)
    # A label that only the examples put on the list is not there for a row that has seen none of them.
    unearned = (labels >= 0) & (column.open | blank) & (counts == 0)
    # A row that spells A+ to the letter is not A-, though the two have the same words.
    exact = rows.spelled.exact[:, None]
    outspelled = (exact >= 0) & (labels != exact) & (sign["ratio"] == 1) & (counts == 0)

    sign["nothing"] += blank | (labels == NOTHING)
    sign["unlisted"][:, 0] = np.log1p(len(column.labels) - (labels >= 0).sum(axis=1)) / 5
    sign["blanks"][:, 0] = 2 * (blank & ~unearned).any(axis=1)
    sign["open"][:, 0] = column.open
    sign["unseen"][:, 0] = column.open * np.log(1 - reach)
    _relate(column, sign)
    return Candidates(np.where(unearned | outspelled, UNUSED, labels), stacked, counts)


def without(column: Column, candidates: Candidates, places: Indexes) -> Candidates:
    """As if the label at each row's place were not on the list."""
    labels, signs, counts = candidates
    gone = (np.arange(labels.shape[1]) == places[:, None]) & (labels != column.blank) & (labels >= 0)
    signs = signs * ~gone[..., None]
    _relate(column, _by_name(signs))
    return Candidates(np.where(gone, UNUSED, labels), signs, counts)


def _by_name(signs: Floats) -> dict[str, Floats]:
    return dict(zip(SIGNS, np.moveaxis(signs, 2, 0), strict=True))


def _relate(column: Column, sign: dict[str, Floats]) -> None:
    """Fill in the signs that depend on a row's closest label."""
    top, usual = sign["cosine"].max(axis=1, keepdims=True), column.spelling.usual
    sign["closest"][:] = (sign["cosine"] / top.clip(max(usual / 2, 0.05))) ** 3
    sign["unlike"][:] = sign["nothing"] * 3 * (usual - top).clip(0)


def _reach(counts: Floats) -> Floats:
    """The share of rows whose label was typed, from how many labels were typed once (Good and Turing)."""
    total, once = counts.sum(axis=1), ((counts > 0) & (counts <= 1)).sum(axis=1)
    return np.asarray(1 - (np.minimum(once, total) + 1) / (total + 1.5))


def _shortlist(
    column: Column, rows: Rows, memory: Memory | None, tables: dict[str, Floats], typed: bool
) -> Indexes:
    size, count = len(column.labels), len(rows.inputs)
    if size <= _ALL:
        return np.tile(np.arange(NOTHING, size), (count, 1))
    # Far rivals are most of a long job's time. A typed row keeps them, to stand in for a missing entry.
    is_brief = column.spelled_out and not typed
    found = [column.spelling.shortlist(rows.spelled, is_brief), np.full((count, 1), column.blank)]
    if rows.meant:
        found.append(best(rows.meant.named + rows.meant.around, _FROM_EACH))
    if memory:
        counts = tables["count"]
        votes = sum(table for name, table in tables.items() if name != "count") + counts**0.5 / 20
        is_far = is_brief & (counts <= 1) & (votes < _FEW_VOTES)
        places = best(votes * (counts > 0) * ~is_far, _FROM_EACH)
        found.append(np.where(places >= 0, memory.seen[places], -1))
    labels = np.sort(np.column_stack(found), axis=1)
    labels[(labels < 0) | (np.diff(labels, axis=1, prepend=-1) == 0)] = size
    labels = np.sort(labels, axis=1)[:, : (labels < size).sum(axis=1).max(initial=1)]
    return np.column_stack([np.full(count, NOTHING), np.where(labels < size, labels, UNUSED)])
