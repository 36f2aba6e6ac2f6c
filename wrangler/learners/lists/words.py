"""How far a row's words and a choice's words account for each other."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from wrangler.learners.lists.grams import Floats, Indexes, sizes_of, spread

_LONGEST_RUN = 6
_PREFIX, _INITIALS, _SKELETON, _LETTER = 0.75, 0.8, 0.55, 0.5


class Rarity:
    """From near 0 for a word that every text has, to 1 for a word that one has."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._counts = Counter(chain.from_iterable(set(text.split()) for text in texts))
        # As if among a few more texts, since a short list says little about what is rare.
        self._texts = len(texts) + 20

    def of(self, words: Sequence[str]) -> Floats:
        counts = np.fromiter(map(self._counts.get, words, repeat(1)), float, len(words))
        return np.asarray(np.log(self._texts / counts) / np.log(self._texts))


class Words:
    """The words of some plain texts, end to end."""

    def __init__(self, texts: Sequence[str], rarity: Rarity) -> None:
        split = [text.split() for text in texts]
        words = list(chain.from_iterable(split))
        self.counts = sizes_of(split)
        self.starts = np.cumsum(self.counts) - self.counts
        self.owner = np.repeat(np.arange(len(texts)), self.counts)
        self.words = np.array(words, object)
        self.lengths = sizes_of(words)
        self.weights = rarity.of(words)
        self.heads = np.array(words, "S7").astype("S8").view("<i8")
        """The first seven letters as one number, with the first lowest."""
        self.first = self.heads & 255
        self.number = self.first <= ord("9")
        self.runs = self.first.copy()
        """The initials of this word and those after it, in the same form."""
        for ahead in range(1, _LONGEST_RUN):
            same = self.owner[ahead:] == self.owner[:-ahead]
            self.runs[:-ahead] |= self.first[ahead:] * same << 8 * ahead


class Met(NamedTuple):
    """One side's words in each pair of a row and a label, end to end."""

    pair: Indexes
    word: Indexes
    met: Floats
    """How far the other side accounts for the word, from 0 to 1."""


class Losses:
    """How unusual it is for a word to go unmatched, in the pairs of sampled rows and their closest labels.

    A list of clubs shows that "FC" comes and goes, and a list of awards that "Grammy" does not.
    """

    def __init__(self, side: Words, words: Met, trust: Floats) -> None:
        found, numbers, counts = np.unique(side.words[words.word], return_inverse=True, return_counts=True)
        seen = np.bincount(numbers, trust[words.pair], len(found))
        lost = np.bincount(numbers, trust[words.pair] * (1 - words.met), len(found))
        usual = (lost[counts <= 2].sum() + 0.5) / (seen[counts <= 2].sum() + 2)
        # One loss is not counted, as it may be that of the very row that is being judged.
        rates = ((lost - 1).clip(0) + 2 * usual) / ((seen - 1).clip(0) + 2)
        self._losses, self._usual = dict(zip(found, (-np.log(rates)).tolist(), strict=True)), -np.log(usual)

    def of(self, side: Words) -> Floats:
        return np.fromiter(map(self._losses.get, side.words, repeat(self._usual)), float, len(side.words))


def meet(texts: Words, rows: Indexes, names: Words, labels: Indexes) -> tuple[Met, Met]:
    """The rows' words and the labels'. Only words that begin alike are compared."""
    row_pair, row_word = spread(texts.starts[rows], texts.counts[rows])
    name_pair, name_word = spread(names.starts[labels], names.counts[labels])

    slots = texts.owner * 128 + texts.first
    filled = np.bincount(slots, minlength=len(texts.counts) * 128)
    wanted = rows[name_pair] * 128 + names.first[name_word]
    in_name, place = spread((np.cumsum(filled) - filled)[wanted], filled[wanted])
    ours, theirs, pair = np.argsort(slots, kind="stable")[place], name_word[in_name], name_pair[in_name]
    in_row = (np.cumsum(texts.counts[rows]) - texts.counts[rows] - texts.starts[rows])[pair] + ours

    alike = _alike(texts, ours, names, theirs)
    row_met, name_met = np.zeros(len(row_word)), np.zeros(len(name_word))
    np.maximum.at(row_met, in_row, alike)
    np.maximum.at(name_met, in_name, alike)
    for (short, word, at, met), (long, start, run_at, run_met) in (
        sides := ((texts, ours, in_row, row_met), (names, theirs, in_name, name_met)),
        sides[::-1],
    ):
        lengths = np.minimum(short.lengths[word], 7)
        stands = (lengths > 1) & (short.heads[word] == long.runs[start] & (1 << 8 * lengths) - 1)
        stands &= ~short.number[word]
        np.maximum.at(met, at[stands], _INITIALS)
        np.maximum.at(run_met, spread(run_at[stands], lengths[stands])[1], _INITIALS)
    return Met(row_pair, row_word, row_met), Met(name_pair, name_word, name_met)


def overlap(row: dict[str, Floats], name: dict[str, Floats]) -> dict[str, Floats]:
    """Signs for each pair of a row and a label, from the `account` of each side."""
    clash = np.minimum(row["lost"], name["lost"])
    return {
        "row_covered": row["share"],
        "name_covered": name["share"],
        "name_whole": name["share"] ** 4,
        "name_mass": np.log1p(name["mass"]) * name["share"],
        "shared": np.log1p(name["mass"]),
        "row_opens": row["opens"],
        "name_opens": name["opens"],
        "words_agree": row["share"] * name["share"] * (1 - clash),
        "words_clash": clash,
        "numbers_clash": np.minimum(row["number_lost"], name["number_lost"]),
        "row_loss": row["loss"],
        "name_loss": name["loss"],
        "both_loss": np.minimum(row["loss"], name["loss"]),
    }


def _alike(texts: Words, ours: Indexes, names: Words, theirs: Indexes) -> Floats:
    """1 for the same word, and less for a slip or an abbreviation. Numbers are the same or not at all."""
    lengths = texts.lengths[ours], names.lengths[theirs]
    short, long = np.minimum(*lengths), np.maximum(*lengths)
    common = cpdist(texts.words[ours], names.words[theirs], scorer=LCSseq.similarity, dtype=np.int64)
    prefix = (texts.heads[ours] ^ names.heads[theirs]) & (1 << 8 * np.minimum(short, 7)) - 1 == 0
    inside = np.where(short == 1, _LETTER, np.where(prefix, _PREFIX, _SKELETON)) * (common == short)
    slip = 2 * common / (short + long)
    near = np.maximum(inside, slip**1.5 * (slip >= 0.7)) * ~texts.number[ours]
    likeness: Floats = np.where(common == long, 1.0, near)
    return likeness


def account(side: Words, words: Met, losses: Floats, pairs: int) -> dict[str, Floats]:
    pair, word, met = words
    weights = side.weights[word]
    mass = np.bincount(pair, weights * met, pairs).astype(float)
    lost, opens = np.zeros(pairs), np.zeros(pairs)
    np.maximum.at(lost, pair, weights * (1 - met))
    first = np.diff(pair, prepend=-1) != 0
    opens[pair[first]] = (met * weights)[first]
    return {
        "mass": mass,
        "share": mass / np.maximum(np.bincount(pair, weights, pairs), 1e-9),
        "lost": lost,
        "loss": np.log1p(np.bincount(pair, losses[word] * (1 - met) ** 2, pairs)),
        "opens": opens,
        "number_lost": np.minimum(np.bincount(pair, side.number[word] * (1 - met), pairs), 1.0),
    }
