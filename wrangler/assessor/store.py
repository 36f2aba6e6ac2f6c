"""Where the assessor comes from: shipped numbers and the user's records, fitted once and cached.

No pickle is shipped, since one is sound only under the scikit-learn that wrote it.
"""

import hashlib
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from wrangler.assessor.judge import Assessor, System, Training
from wrangler.assessor.learner import Table
from wrangler.assessor.records import Record, append_records, read_records
from wrangler.home import cache_folder, data_folder, replace_file

_PACKAGE = Path(__file__).parents[1]
# A wheel holds models/ inside the package, and a checkout beside it.
MODELS = next(folder for folder in (_PACKAGE / "models", _PACKAGE.parent / "models") if folder.is_dir())
_FEATURES = MODELS / "features.npz"
_TABLES = ("rules", "forecasts", "checks")


def load_assessor() -> Assessor:
    sources = [_FEATURES, *sorted(Path(__file__).parent.glob("*.py")), *_own_records()]
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in sources]
    return _fitted(json.dumps([stamps, sys.version, np.__version__]))


def current_training() -> Training:
    """The shipped tables, with the user's records added."""
    training = read_training()
    if records := [record for path in _own_records() for record in read_records(path)]:
        from wrangler.assessor.batches import batches
        from wrangler.assessor.training import extend

        return extend(training, Assessor(training), batches(records))
    return training


def read_training(path: Path = _FEATURES) -> Training:
    with np.load(path) as arrays:
        tables = [
            Table(
                tuple(arrays[f"{name}.names"].tolist()),
                *(arrays[f"{name}.{part.name}"] for part in fields(Table)[1:]),
            )
            for name in _TABLES
        ]
        systems = [System(*system) for system in json.loads(arrays["systems"].item())]
    return Training(tables[0], tables[1], tables[2], systems)


def write_training(training: Training, path: Path) -> None:
    arrays = {
        f"{name}.{part.name}": np.asfortranarray(getattr(getattr(training, name), part.name))
        for name in _TABLES
        for part in fields(Table)
    }
    with replace_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, systems=json.dumps(training.systems), **arrays)


def keep_records(records: Sequence[Record]) -> None:
    """Fit on these too from now on. Records are kept, since they outlive any change of features."""
    name = hashlib.sha256(json.dumps(records).encode()).hexdigest()[:16]
    with replace_file(data_folder() / f"records-{name}.jsonl.gz") as draft:
        append_records(draft, records)


def forget_records() -> int:
    paths = _own_records()
    for path in paths:
        path.unlink()
    return len(paths)


def _own_records() -> list[Path]:
    return sorted(data_folder().glob("records-*.jsonl.gz"))


@cache
def _fitted(sources: str) -> Assessor:
    import joblib

    digest = hashlib.sha256(sources.encode()).hexdigest()[:16]
    path = cache_folder() / f"assessor-{version('scikit-learn')}-{digest}.joblib"
    # Whatever is wrong with a cache, fitting again mends it.
    with suppress(Exception):
        cached: Assessor = joblib.load(path)
        return cached
    assessor = Assessor(current_training())
    for stale in cache_folder().glob("assessor-*.joblib"):
        stale.unlink(missing_ok=True)
    with replace_file(path) as draft:
        joblib.dump(assessor, draft)
    return assessor
