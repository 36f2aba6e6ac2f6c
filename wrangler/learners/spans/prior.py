"""What is believed of any column before its first example.

Each weight has a normal prior. The numbers were fitted by gradient descent on the loss of untyped rows,
over many small sets of examples from public columns (see docs/spans.md).
"""

import numpy as np

from wrangler.learners.spans.features import salt
from wrangler.learners.spans.keys import Reals

SPREADS = {
    # At either end of a span.
    "next word": 0.54,
    "next two words": 0.37,
    "second word": 0.43,
    "near words": 0.52,
    "cue": 0.72,
    "cue and look": 0.61,
    "frequent cue": 0.89,
    "nearest mark": 0.79,
    "next prefix": 0.96,
    "next suffix": 1.2,
    "next shape": 0.83,
    "next two looks": 0.8,
    "next three roughs": 0.68,
    "next two gists": 0.69,
    "next kind": 1.4,
    "second kind": 1.0,
    "next frequency": 0.56,
    "next habit": 0.66,
    "next habit inward": 0.7,
    "word": 0.67,
    "prefix": 0.48,
    "suffix": 0.76,
    "shape": 0.84,
    "look": 0.66,
    "rough": 1.0,
    "kind": 1.4,
    "frequency": 0.55,
    "habit": 1.4,
    "habit inward": 0.62,
    "two looks": 0.44,
    "looks across": 0.73,
    "gists across": 0.72,
    "bond out": 0.53,
    "bond in": 0.39,
    "tokens out": 0.32,
    "tokens in": 0.25,
    "chunks out": 0.31,
    "chunks in": 0.35,
    "distance": 0.6,
    "quarter": 0.59,
    "next word's turn out": 0.62,
    "next word's turn in": 0.73,
    "shape's turn out": 0.67,
    "shape's turn in": 0.31,
    "depth": 2.0,
    "cell": 0.66,
    "at edge": 0.45,
    "at space": 1.0,
    "at mark": 1.1,
    "is mark": 2.1,
    "is lower": 0.58,
    "cuts word": 1.2,
    "cuts number": 0.74,
    "cuts compound": 0.86,
    "at lower": 0.83,
    "is stop": 1.2,
    "alters number": 0.7,
    "cuts run": 0.72,
    "cuts name": 1.0,
    "cuts kind": 0.79,
    "cuts phrase": 0.75,
    # Inside it.
    "inner word": 0.7,
    "inner prefix": 0.6,
    "inner suffix": 0.81,
    "inner look": 1.3,
    "inner shape": 1.3,
    "inner kind": 2.0,
    "inner frequency": 0.89,
    "inner habit before": 1.7,
    "inner habit after": 1.6,
    "inner mark": 0.6,
    "joint gists": 0.94,
    "joint looks": 0.9,
    "joint roughs": 1.2,
    "joint bond": 1.1,
    # Of the whole.
    "text": 0.41,
    "known kind": 5.0,
    "length": 0.25,
    "rough length": 0.47,
    "chunks": 0.6,
    "characters": 0.76,
    "shapes": 0.36,
    "looks": 0.56,
    "roughs": 0.55,
    "marks": 0.53,
    "between": 0.68,
    "has digits": 2.1,
    "has lower": 1.0,
    "has break": 0.99,
    "is single": 0.32,
    "is mixed": 0.87,
    "is known": 0.73,
    "is unbalanced": 0.69,
    "is span": 0.77,
}
"""By family, the standard deviation of its features' weights."""

_END_LEANINGS = {
    "at edge": 1.4,
    "at space": 1.4,
    "at mark": 0.66,
    "is mark": -2.7,
    "is lower": -0.57,
    "cuts word": -1.8,
    "cuts number": -1.1,
    "cuts compound": -1.8,
    "cuts run": -0.2,
    "cuts name": -0.85,
    "cuts kind": 0.46,
    "cuts phrase": -1.8,
    "at lower": -0.78,
    "is stop": 0.69,
}
_WHOLE_LEANINGS = {
    "is known": -0.21,
    "is unbalanced": -2.6,
    "is span": -2.5,
    "is single": -0.6,
    "is mixed": -0.44,
}


def leanings() -> dict[int, float]:
    """Return the mean weight of each feature whose mean is not zero."""
    roles = (("start", _END_LEANINGS), ("end", _END_LEANINGS), ("whole", _WHOLE_LEANINGS))
    return {salt(role, family): mean for role, means in roles for family, mean in means.items()}


def widening(counts: Reals, answers: Reals) -> Reals:
    """A feature that all the answers have, or none, is likelier to be the real cue, and may weigh more."""
    shared = np.maximum(counts - 1, 0) / np.maximum(answers, 1)
    factors: Reals = np.exp(2.1 * shared + 1.6 * (counts == 0) + 1.1 * (counts == 1))
    return factors
