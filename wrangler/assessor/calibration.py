"""Where a model stands: as `wrangle calibrate` measured it, as the assessor was trained on it, or unknown."""

import hashlib
import json
import math
from pathlib import Path
from typing import NamedTuple

from wrangler.assessor.assessor import Assessor
from wrangler.errors import WranglerError
from wrangler.lms.hosted import HostedModel
from wrangler.lms.model import LanguageModel
from wrangler.routes.protocol import Skill
from wrangler.storage.atomic import replace_file
from wrangler.storage.paths import data_folder

VERSION = 1
# The probe's rows are generated, and a real column tells strong models apart better than they do.
_DOUBT = 2.0


class Calibration(NamedTuple):
    ability: float
    right: int
    rows: int
    pack: int | None


def placed(model: LanguageModel, assessor: Assessor) -> tuple[LanguageModel, Skill]:
    """The model as it is to be called, and what is known of it."""
    if calibration := _read(model):
        if isinstance(model, HostedModel) and calibration.pack:
            model = model.packed(calibration.pack)
        return model, Skill(calibration.ability, _DOUBT, "calibrated")
    for system in assessor.systems:
        if system.name == model.name:
            return model, Skill(system.ability)
    return model, assessor.prior(model.parameters)


def keep(model: LanguageModel, calibration: Calibration) -> None:
    with replace_file(_path(model)) as draft:
        draft.write_text(json.dumps({"version": VERSION, "model": model.name, **calibration._asdict()}))


def _path(model: LanguageModel) -> Path:
    return data_folder() / f"calibration-{hashlib.sha256(model.identity.encode()).hexdigest()[:16]}.json"


def _read(model: LanguageModel) -> Calibration | None:
    if not (path := _path(model)).exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise WranglerError(f"{path} was written by a newer Wrangler.", "Upgrade Wrangler.")
        found = Calibration(*(stored[name] for name in Calibration._fields))
        if not math.isfinite(found.ability) or not (found.pack is None or range(found.pack)):
            raise ValueError(found)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise WranglerError(
            f"{path} is damaged.", f"Delete it, or run `wrangle calibrate {model.name}` again."
        ) from error
    return found
