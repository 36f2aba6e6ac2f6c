"""Why a span was picked: of the things that can be put into words, the one that most known answers share."""

from wrangler.learners.spans import lexicon
from wrangler.learners.spans.features import Features
from wrangler.learners.spans.model import Model
from wrangler.learners.spans.tokens import LOWER
from wrangler.task import Reason


def grounds(model: Model, features: Features) -> list[Reason]:
    tokens, scored = features.tokens, model.score(features)
    starts, ends, _, _ = scored.lattice
    best = scored.best(tokens.real[starts])
    shares = model.counts.take(scored.features(best)) / max(model.answers, 1)
    sides = []
    for role, side, places, codes in (
        ("start", -1, starts[best], ("span_after", "span_starts")),
        ("end", 1, ends[best], ("span_before", "span_ends")),
    ):
        neighbours = tokens.beside(side)[places]
        sides.append((role, neighbours, tokens.nearest(tokens.form >= LOWER, side)[neighbours], *codes))

    reasons = []
    for row, span in enumerate(best):
        share = dict(zip(scored.families, shares[:, row].tolist(), strict=True))
        # The factors rank grounds that are shared alike: a kind or a word says more than a mark.
        options = [(0.15, Reason("span_shape")), (0.5 * (share["whole text"] > 0), Reason("span_seen"))]
        if kind := lexicon.kinds().get(tokens.text(starts[span], ends[span]).casefold()):
            options.append((1.1 * share["whole known kind"], Reason("span_kind", (kind,))))
        for role, neighbours, cues, beside, at_edge in sides:
            neighbour, cue = (tokens.text(places[row], places[row]) for places in (neighbours, cues))
            if cue:
                options.append((share[f"{role} cue"], Reason(beside, (cue,))))
            reason = Reason(beside, (neighbour,)) if neighbour else Reason(at_edge)
            options.append((0.7 * share[f"{role} next word"], reason))
        reasons.append(max(options)[1])
    return reasons
