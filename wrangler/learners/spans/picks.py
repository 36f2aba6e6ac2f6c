"""Each row's best span under one model, and what speaks for and against it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrangler.learners.spans import lexicon
from wrangler.learners.spans.features import Features
from wrangler.learners.spans.keys import Flags, Keys, Places, Reals
from wrangler.learners.spans.model import Ids, Lattice, Model, Training
from wrangler.learners.spans.tokens import LOWER
from wrangler.task import Reason

_CONSTANT = 0.9
_PLAUSIBLE = 0.01


class Pick(NamedTuple):
    text: str
    """The best span, even where a blank is likelier. Empty only for an empty row."""
    rival: str
    """The best span with other words."""
    chance: float
    rival_chance: float
    blank_chance: float
    typical: float
    """How much it has of what nearly all known answers have, and few other spans."""
    familiar: float
    """The share of its surroundings that some known answer has."""
    seen: int
    """How many known answers have its words."""
    before: int
    after: int
    look: int


def _span_ids(lattice: Lattice, ids: Sequence[Ids], spans: Places) -> Ids:
    start, end, _, _, whole = ids
    return np.concatenate([start[:, lattice.starts[spans]], end[:, lattice.ends[spans]], whole[:, spans]])


class Picker:
    def __init__(self, model: Model, training: Training, rows: Flags) -> None:
        """`rows` are those of `training` that the model was fitted on."""
        self._model = model
        lattice, size = training.lattice, len(model.index)
        right = training.right & rows[lattice.rows]
        self.rows, self.blanks = int(rows.sum()), int(right[lattice.firsts].sum())
        right[lattice.firsts] = False
        spans = np.flatnonzero(right)
        pairs = np.unique(lattice.rows[spans] * size + _span_ids(lattice, training.ids, spans))
        self._counts = np.bincount(pairs % size, minlength=size)
        self._counts[0] = 0
        usual = self._counts >= _CONSTANT * max(self.rows - self.blanks, 1)
        stakes = usual * np.maximum(model.weights - training.means, 0)
        self._stakes = np.round(stakes / (stakes.sum() or 1) * 2**20) / 2**20

    def pick(self, features: Features) -> list[Pick]:
        tokens = features.tokens
        lattice, scores, ids = self._model.score(features)
        starts, ends, rows, firsts = lattice
        chances = _chances(lattice, scores)
        phrases = tokens.phrase(starts, ends)

        def top(allowed: Flags) -> tuple[Places, Flags, Reals]:
            same = allowed & (phrases == phrases[best := _best(lattice, scores, allowed)][rows])
            return best, same, np.add.reduceat(chances * same, firsts)

        def texts(spans: Places) -> list[str]:
            return list(map(tokens.text, starts[spans].tolist(), ends[spans].tolist()))

        real = tokens.real[starts]
        best, same, chance = top(real)
        second, _, rival_chance = top(real & ~same)
        found = _span_ids(lattice, ids, best)
        counts: Keys = self._counts.take(found)
        around = np.array([family.startswith(("next", "cue")) for family in features.blocks[0].families] * 2)
        numbers = (
            chance,
            rival_chance,
            chances[firsts],
            self._stakes.take(found).sum(0),
            (counts[: len(around)][around] > 0).mean(0),
            counts[len(around)],
            features.gist[tokens.beside(-1)[starts[best]]],
            features.gist[tokens.beside(1)[ends[best]]],
            tokens.look[starts[best]],
        )
        return list(map(Pick, texts(best), texts(second), *(column.tolist() for column in numbers)))

    def plausible(self, features: Features) -> list[str]:
        """Return the likely spans of one row, likeliest first. The blank answer is an empty text."""
        lattice, scores, _ = self._model.score(features)
        chances = _chances(lattice, scores)
        order = [n for n in np.argsort(-chances, kind="stable") if chances[n] > _PLAUSIBLE]
        return [features.tokens.text(lattice.starts[n], lattice.ends[n]) for n in order]

    def grounds(self, features: Features) -> list[Reason]:
        """Return, for each row's best span, the weightiest of the grounds that can be put into words."""
        tokens = features.tokens
        lattice, scores, ids = self._model.score(features)
        best = _best(lattice, scores, tokens.real[lattice.starts])
        found = _span_ids(lattice, ids, best)
        families = features.blocks[0].families
        cue = families.index("cue")
        # A neighbour is worth naming in so far as the known answers have it too.
        shares = self._counts.take(found) / max(self.rows - self.blanks, 1)
        word, kind, ending = families.index("next word"), families.index("kind"), len(families)
        cues = [tokens.nearest(tokens.form >= LOWER, side)[tokens.beside(side)] for side in (-1, 1)]
        reasons = []
        for row, (start, end) in enumerate(zip(lattice.starts[best], lattice.ends[best], strict=True)):
            share = shares[:, row]
            known = lexicon.kinds().get(tokens.text(start, end).casefold())
            options = [(0.15, Reason("span_shape")), (0.5 * (share[2 * ending] > 0), Reason("span_seen"))]
            if known:
                options.append((1.1 * share[kind], Reason("span_kind", (known,))))
            for offset, places, code, edge in (
                (0, (cues[0][start], start - 1), "span_after", "span_starts"),
                (ending, (cues[1][end], end + 1), "span_before", "span_ends"),
            ):
                for family, place, worth in zip((cue, word), places, (1, 0.7), strict=True):
                    text = tokens.text(place, place)
                    if text:
                        options.append((worth * share[offset + family], Reason(code, (text,))))
                    elif family == word:
                        options.append((0.6 * share[offset + family], Reason(edge)))
            reasons.append(max(options)[1])
        return reasons


def _chances(lattice: Lattice, scores: Reals) -> Reals:
    odds = np.exp(scores - np.maximum.reduceat(scores, lattice.firsts)[lattice.rows])
    chances: Reals = odds / np.add.reduceat(odds, lattice.firsts)[lattice.rows]
    return chances


def _best(lattice: Lattice, scores: Reals, allowed: Flags) -> Places:
    """Return each row's best allowed span, or its blank if none is allowed."""
    scores = np.where(allowed, scores, -np.inf)
    tops = np.flatnonzero(scores == np.maximum.reduceat(scores, lattice.firsts)[lattice.rows])
    return tops[np.searchsorted(tops, lattice.firsts)]
