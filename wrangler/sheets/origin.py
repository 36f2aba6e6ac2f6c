"""The file that a table came from."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from wrangler.errors import WranglerError

STREAM = Path("-")
"""Standard input or standard output."""

MAX_BYTES = 2 * 1024**3
"""The largest file, counted after unpacking."""


class Origin(NamedTuple):
    path: Path
    digest: str
    workbook_suffix: str | None
    """The extension that the output needs; None for a text table."""
    converted: bool
    """True for .xls and .ods, which come out in another format."""


def label(path: Path) -> str:
    return "Standard input" if path == STREAM else path.name


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def too_large(name: str) -> WranglerError:
    return WranglerError(
        f"{name} holds more than {MAX_BYTES // 1024**3} GB of data, which is Wrangler's limit.",
        "Only transform and apply take more, from a CSV or Parquet file. Use those, or split it.",
    )
