"""What is believed of any column before its first example.

Each weight has a normal prior. The numbers were fitted by gradient descent on the loss of untyped rows,
over many small sets of examples from public columns (see docs/spans.md).
"""

from wrangler.learners.spans.features import salt

HOLLOW = 0.05
"""The weight of a row with its answer struck out, as an example of a blank."""

SPREADS = {
    # At either end of a span.
    "next word": 0.38,
    "next two words": 0.2,
    "second word": 0.24,
    "near words": 0.81,
    "cue": 0.47,
    "cue and look": 0.38,
    "frequent cue": 1.3,
    "nearest mark": 1.3,
    "next prefix": 0.34,
    "next suffix": 0.41,
    "next shape": 1.9,
    "next rough": 2.3,
    "next two looks": 2.5,
    "next three roughs": 1.5,
    "next two gists": 0.77,
    "next kind": 2.0,
    "second kind": 0.69,
    "next frequency": 0.28,
    "next habit": 1.9,
    "next habit inward": 1.7,
    "word": 0.28,
    "prefix": 0.22,
    "suffix": 0.27,
    "shape": 3.7,
    "look": 1.5,
    "rough": 5.3,
    "kind": 4.0,
    "frequency": 1.4,
    "habit": 3.1,
    "habit inward": 0.79,
    "two looks": 0.76,
    "two gists": 0.57,
    "looks across": 1.8,
    "gists across": 0.63,
    "bond out": 0.86,
    "bond in": 0.44,
    "tokens out": 0.26,
    "tokens in": 0.22,
    "chunks out": 0.23,
    "chunks in": 0.3,
    "distance": 1.1,
    "quarter": 1.7,
    "next word's turn out": 0.46,
    "next word's turn in": 2.0,
    "shape's turn out": 0.85,
    "shape's turn in": 0.66,
    "look's turn out": 0.65,
    "look's turn in": 0.74,
    "depth": 0.72,
    "cell": 0.4,
    "at edge": 0.43,
    "at space": 2.8,
    "at mark": 5.0,
    "is mark": 0.91,
    "is lower": 0.61,
    "is frequent": 0.6,
    "cuts word": 0.42,
    "cuts number": 0.44,
    "cuts compound": 0.44,
    "cuts run": 1.4,
    "cuts name": 0.53,
    "cuts kind": 0.39,
    "cuts phrase": 0.4,
    # Inside it.
    "inner word": 0.33,
    "inner prefix": 0.29,
    "inner suffix": 0.35,
    "inner look": 3.7,
    "inner shape": 4.5,
    "inner kind": 8.0,
    "inner frequency": 0.65,
    "inner habit before": 4.1,
    "inner habit after": 2.0,
    "inner mark": 0.46,
    "joint gists": 1.5,
    "joint looks": 2.1,
    "joint roughs": 4.8,
    "joint bond": 3.1,
    # Of the whole.
    "text": 0.18,
    "whole kind": 1.9,
    "length": 0.27,
    "rough length": 0.99,
    "chunks": 0.49,
    "characters": 0.42,
    "shapes": 0.48,
    "looks": 0.76,
    "roughs": 0.68,
    "marks": 0.41,
    "between": 0.44,
    "has digits": 9.8,
    "has lower": 0.86,
    "has break": 1.8,
    "is known": 0.42,
    "is unbalanced": 0.41,
    "is span": 1.2,
}
"""By family, the standard deviation of its features' weights."""

END_LEANINGS = {
    "at edge": 1.7,
    "at space": 0.96,
    "at mark": 0.77,
    "is mark": -2.1,
    "is lower": -0.47,
    "is frequent": -0.34,
    "cuts word": -2.2,
    "cuts number": -0.42,
    "cuts compound": -1.5,
    "cuts run": -0.18,
    "cuts name": -0.61,
    "cuts kind": -0.19,
    "cuts phrase": -1.6,
}
WHOLE_LEANINGS = {
    "is known": 1.3,
    "is unbalanced": -2.8,
    "is span": -2.1,
}


def leanings() -> dict[int, float]:
    """Return the mean weight of each feature whose mean is not zero."""
    roles = (("start", END_LEANINGS), ("end", END_LEANINGS), ("whole", WHOLE_LEANINGS))
    return {salt(role, family): mean for role, means in roles for family, mean in means.items()}
