"""Typed answers that are not in a saved file yet, kept so that a crash loses none."""

import hashlib
import json
from collections.abc import Mapping

from wrangler.errors import WranglerError
from wrangler.storage.atomic import replace_file
from wrangler.storage.paths import data_folder
from wrangler.task import Input

VERSION = 1


class Drafts:
    def __init__(self, *place: str) -> None:
        """`place` tells this column from all others: its file, sheet and headers."""
        self._path = (
            data_folder() / f"drafts-{hashlib.sha256(json.dumps(place).encode()).hexdigest()[:16]}.json"
        )

    def read(self) -> dict[Input, str]:
        if not self._path.exists():
            return {}
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["version"] > VERSION:
                raise WranglerError(f"{self._path} was written by a newer Wrangler.", "Upgrade Wrangler.")
            return {tuple(cells): answer for cells, answer in stored["answers"]}
        except (ValueError, KeyError, TypeError) as error:
            raise WranglerError(
                f"The unsaved answers in {self._path} are damaged.", "Move or delete it."
            ) from error

    def write(self, answers: Mapping[Input, str]) -> None:
        if not answers:
            self._path.unlink(missing_ok=True)
            return
        with replace_file(self._path) as draft:
            draft.write_text(json.dumps({"version": VERSION, "answers": list(answers.items())}))
