"""The baseline: the assessor of Zhou et al., "Reject Before You Run" (2022), with features of its kinds."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wrangler.routes.method import Numbers, numbers
from wrangler.training.records import Record

_MARKS = ".,-/:@()_+#$%&;'\""
_PATTERNS = [
    *(re.escape(mark) for mark in _MARKS),
    *(f"{re.escape(mark)}.*{re.escape(mark)}" for mark in ".,-/: "),
    *(anchored for kind in (r"\d", "[A-Z]", "[a-z]", r"\W") for anchored in (f"^{kind}", f"{kind}$")),
    *(rf"(?<!\d)\d{{{count}}}(?!\d)" for count in (1, 2, 4)),
    *(r"\d", r"\d{6}", "[A-Z]", "[a-z]", r"\s", r"^\d+$", "^[A-Za-z]+$", "^[^a-z]*$", "^.{20}"),
    r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    r"(?i)\b(mon|tues|wednes|thurs|fri|satur|sun)day",
    r"\d+(st|nd|rd|th)\b",
    r"\d+[-/.]\d+[-/.]\d+",
    r"\S+@\S+\.\S+",
    r"\d:\d\d",
    r"(?i)\d\s?[ap]m\b",
    r"\d{3}\D{1,2}\d{3}\D?\d{3}",
    r"(?i)\d\s?([kmc]?[glm]|oz|lb)\b",
    r"\b(Mr|Mrs|Ms|Dr|Prof)\b",
    r"\b[A-Z][a-z]+ [A-Z][a-z]+",
]
TEXT_FEATURES = len(_PATTERNS)
PARTS = ("system id", "parameters", "shots", "row", "examples")


def feature_parts(records: Sequence[Record]) -> dict[str, Numbers]:
    """The blocks of columns that the ablation adds and removes. All systems here are dense."""
    most = max(len(record.examples) for record in records)
    names = np.array([record.system for record in records])
    families = np.array([re.sub(r"[-:][^/]*$", "", name) for name in names])

    def examples(record: Record) -> list[bool]:
        texts = [text for example in record.examples for text in (" ".join(example.input), example.output)]
        return [mark for text in texts for mark in _marks(text)] + [False] * (
            2 * most - len(texts)
        ) * TEXT_FEATURES

    blocks = (
        np.hstack([labels[:, None] == np.unique(labels) for labels in (names, families)]),
        [[record.parameters or 0] for record in records],
        [[len(record.examples)] for record in records],
        [_marks(" ".join(record.input)) for record in records],
        [examples(record) for record in records],
    )
    return dict(zip(PARTS, map(numbers, blocks), strict=True))


def cross_predict(features: Numbers, right: NDArray[np.bool_], folds: NDArray[np.int64]) -> Numbers:
    """The paper's forest: 100 trees, leaves of at least 5, half the features at each split."""
    from sklearn.ensemble import RandomForestClassifier

    chances = np.zeros(len(right), np.float32)
    for fold in np.unique(folds):
        forest = RandomForestClassifier(100, min_samples_leaf=5, max_features=0.5, n_jobs=-1, random_state=0)
        forest.fit(features[folds != fold], right[folds != fold])
        chances[folds == fold] = forest.predict_proba(features[folds == fold]) @ forest.classes_
    return chances


@cache
def _marks(text: str) -> list[bool]:
    return [bool(re.search(pattern, text)) for pattern in _PATTERNS]
