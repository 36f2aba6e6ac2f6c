"""Each row's answer under one model, and what speaks for and against it."""

from typing import NamedTuple

import numpy as np

from wrangler.learners.spans.features import Features
from wrangler.learners.spans.keys import Flags, Places, Reals, join
from wrangler.learners.spans.model import Model, Scored
from wrangler.learners.spans.tokens import DIGITS, LOWER, Tokens

_PLAUSIBLE = 0.01
_NEW_SORT = 0.3


class Pick(NamedTuple):
    span: str
    """Empty for the blank answer."""
    rival: str
    """The next best answer."""
    chance: float
    rival_chance: float
    examples: int
    typical: float
    familiar: float
    seen: int
    altered: bool
    """Whether it is a number beside a sign, unit or word that no known answer has, which may change it."""
    kind: int


def pick(model: Model, features: Features) -> list[Pick]:
    tokens, scored = features.tokens, model.score(features)
    starts, ends, rows, firsts = scored.lattice
    chances, phrases = scored.chances(), tokens.phrase(starts, ends)

    def top(allowed: Flags) -> tuple[Places, Flags, Reals]:
        """The best span, the spans with the same words, and their chance together."""
        best = scored.best(allowed)
        same = allowed & (phrases == phrases[best][rows])
        return best, same, np.add.reduceat(chances * same, firsts)

    def texts(spans: Places) -> list[str]:
        return list(map(tokens.text, starts[spans].tolist(), ends[spans].tolist(), strict=True))

    real = tokens.real[starts]
    best, same, chance = top(real)
    second, _, second_chance = top(real & ~same)
    blank_chance = chances[firsts]
    # Until an example is blank, the blank is no answer: it only takes its share of the chance.
    blank = (best == firsts) | ((blank_chance > chance) & (model.blanks > 0))
    rival = np.where(blank, best, np.where(blank_chance > second_chance, firsts, second))

    ids = scored.features(best)
    counts = model.counts.take(ids)
    typical, familiar = (
        model.stakes.take(ids).sum(0),
        (counts > 0).sum(0) / np.maximum(scored.present(best).sum(0), 1),
    )
    before, after = tokens.beside(-1)[starts[best]], tokens.beside(1)[ends[best]]
    numbers = (
        # Finding nothing may only mean an answer of a new sort, until several rows have proved to be blank.
        np.where(blank, blank_chance * model.blanks / (model.blanks + _NEW_SORT), chance),
        np.where(blank, chance, second_chance),
        np.where(blank, model.blanks, model.answers),
        np.where(blank, 1 - typical, typical),
        np.where(blank, 1 - familiar, familiar),
        np.where(blank, 0, counts[scored.families.index("whole text")]),
        ~blank & _altered(model, scored, tokens, best),
        join(features.gist[before], features.gist[after], tokens.look[starts[best]]),
    )
    return list(
        map(
            Pick,
            texts(np.where(blank, firsts, best)),
            texts(rival),
            *(n.tolist() for n in numbers),
            strict=True,
        )
    )


def _altered(model: Model, scored: Scored, tokens: Tokens, spans: Places) -> Flags:
    """Whether each span is a number with a sign, fraction or unit beside it that is new."""
    new = scored.present(spans) & (model.counts.take(scored.features(spans)) == 0)
    sign, tail, unit = map(
        scored.families.index, ("start alters number", "end alters number", "end next word")
    )
    ends = scored.lattice.ends[spans]
    other_unit = new[unit] & model.fixed[unit] & (tokens.form[tokens.beside(1)[ends]] >= LOWER)
    altered: Flags = (tokens.form[ends] == DIGITS) & (new[sign] | new[tail] | other_unit)
    return altered


def plausible(model: Model, features: Features) -> list[str]:
    """Return the likely spans of one row, likeliest first. The blank answer is an empty text."""
    scored = model.score(features)
    chances, (starts, ends, _, _) = scored.chances(), scored.lattice
    order = np.argsort(-chances, kind="stable")
    return [features.tokens.text(starts[n], ends[n]) for n in order if chances[n] > _PLAUSIBLE]
