"""The assessor as a file of plain arrays, since a pickle is sound only under the library that wrote it."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from wrangler.assessor.assessor import Assessor, Gate, System
from wrangler.assessor.classifier import Classifier
from wrangler.assessor.track import Variation
from wrangler.assessor.trees import Trees
from wrangler.storage.atomic import replace_file
from wrangler.storage.paths import cache_folder, data_folder

_PACKAGE = Path(__file__).parents[1]
# A wheel holds models/ inside the package, and a checkout beside it.
MODELS = next(folder for folder in (_PACKAGE / "models", _PACKAGE.parent / "models") if folder.is_dir())
SHIPPED = MODELS / "assessor.npz"
_FORECAST = "forecast"


def load_assessor() -> Assessor:
    """The shipped one, or its refit with the records that the user has added."""
    if not (own := own_records()):
        return read_assessor(SHIPPED)
    sources = SHIPPED.read_bytes() + " ".join(path.name for path in own).encode()
    path = cache_folder() / f"assessor-{hashlib.sha256(sources).hexdigest()[:16]}.npz"
    # Whatever is wrong with a cache, fitting again mends it.
    with suppress(Exception):
        return read_assessor(path)
    from wrangler.training.own import refitted

    assessor = refitted()
    for stale in cache_folder().glob("assessor-*.npz"):
        stale.unlink(missing_ok=True)
    write_assessor(assessor, path)
    return assessor


def own_records() -> list[Path]:
    return sorted(data_folder().glob("records-*.jsonl.gz"))


@cache
def read_assessor(path: Path) -> Assessor:
    with np.load(path) as arrays:
        facts = json.loads(arrays["facts"].item())

        def classifier(name: str) -> Classifier:
            names, *line = facts["classifiers"][name]
            return Classifier(names, Trees._make(arrays[f"{name}.{part}"] for part in Trees._fields), *line)

        return Assessor(
            [System(*system) for system in facts["systems"]],
            {kind: Gate(classifier(kind), Variation(*pair)) for kind, pair in facts["variations"].items()},
            classifier(_FORECAST),
            facts["weights"],
            arrays["seen"].astype(np.float32),
        )


def write_assessor(assessor: Assessor, path: Path) -> None:
    classifiers = {kind: gate.classifier for kind, gate in assessor.gates.items()}
    classifiers[_FORECAST] = assessor.forecaster
    facts = {
        "systems": assessor.systems,
        "classifiers": {name: [each.names, each.slope, each.shift] for name, each in classifiers.items()},
        "variations": {kind: gate.variation for kind, gate in assessor.gates.items()},
        "weights": assessor.weights,
    }
    arrays = {
        f"{name}.{part}": array
        for name, each in classifiers.items()
        for part, array in each.trees._asdict().items()
    }
    write_arrays(path, facts=json.dumps(facts), seen=assessor.seen.astype(np.float16), **arrays)


def write_arrays(path: Path, **arrays: Any) -> None:
    with replace_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
