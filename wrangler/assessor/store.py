"""Where the assessor comes from: the shipped one, or a refit with the user's records.

All is stored as plain arrays, since a pickle is sound only under the scikit-learn that wrote it.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from wrangler.assessor.judge import Assessor, System, Training, fit_assessor
from wrangler.assessor.learner import Learner, Table
from wrangler.assessor.records import Record, append_records, read_records
from wrangler.assessor.trees import Trees
from wrangler.storage.paths import cache_folder, data_folder, replace_file

_PACKAGE = Path(__file__).parents[1]
# A wheel holds models/ inside the package, and a checkout beside it.
MODELS = next(folder for folder in (_PACKAGE / "models", _PACKAGE.parent / "models") if folder.is_dir())
_FEATURES, _FITTED = "features.npz", "assessor.npz"
_TABLES = ("rules", "forecasts", "checks")
_LEARNERS = ("rule_learner", "forecast_learner", "check_learner")


def load_assessor() -> Assessor:
    if not (own := _own_records()):
        return _read_assessor(MODELS / _FITTED)
    sources = (MODELS / _FITTED).read_bytes() + " ".join(path.name for path in own).encode()
    path = cache_folder() / f"assessor-{hashlib.sha256(sources).hexdigest()[:16]}.npz"
    # Whatever is wrong with a cache, fitting again mends it.
    with suppress(Exception):
        return _read_assessor(path)
    assessor = fit_assessor(current_training())
    for stale in cache_folder().glob("assessor-*.npz"):
        stale.unlink(missing_ok=True)
    _write_assessor(assessor, path)
    return assessor


def current_training() -> Training:
    """The shipped tables, with the user's records added."""
    training = read_training()
    if records := [record for path in _own_records() for record in read_records(path)]:
        from wrangler.assessor.batches import batches
        from wrangler.assessor.training import extend

        return extend(training, _read_assessor(MODELS / _FITTED), batches(records))
    return training


def read_training() -> Training:
    with np.load(MODELS / _FEATURES) as arrays:
        rules, forecasts, checks = (
            Table(
                tuple(arrays[f"{name}.names"].tolist()),
                *(arrays[f"{name}.{part.name}"] for part in fields(Table)[1:]),
            )
            for name in _TABLES
        )
        return Training(rules, forecasts, checks, _systems(arrays))


def export(training: Training, folder: Path) -> None:
    """Write the tables, and the assessor that they give, as they stand in models/."""
    arrays = {
        f"{name}.{part.name}": np.asfortranarray(getattr(getattr(training, name), part.name))
        for name in _TABLES
        for part in fields(Table)
    }
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / _FEATURES, training.systems, arrays)
    _write_assessor(fit_assessor(training), folder / _FITTED)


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
def _read_assessor(path: Path) -> Assessor:
    with np.load(path) as arrays:
        rules, forecast, check = (
            Learner(
                arrays[f"{name}.names"].tolist(),
                Trees._make(arrays[f"{name}.{part}"] for part in Trees._fields),
                *arrays[f"{name}.line"].tolist(),
            )
            for name in _LEARNERS
        )
        return Assessor(_systems(arrays), rules, forecast, check, arrays["tested"])


def _write_assessor(assessor: Assessor, path: Path) -> None:
    arrays: dict[str, object] = {"tested": assessor.tested}
    for name in _LEARNERS:
        names, trees, *line = getattr(assessor, name)
        parts = {"names": names, "line": line, **trees._asdict()}
        arrays |= {f"{name}.{part}": array for part, array in parts.items()}
    _write(path, assessor.systems, arrays)


def _systems(arrays: Mapping[str, Any]) -> list[System]:
    return [System(*system) for system in json.loads(arrays["systems"].item())]


def _write(path: Path, systems: Sequence[System], arrays: Mapping[str, Any]) -> None:
    with replace_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, systems=json.dumps(systems), **arrays)
