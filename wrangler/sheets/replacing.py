"""Replacing a user's file only when nobody's work is in it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets.origin import STREAM, digest
from wrangler.storage import atomic
from wrangler.storage.paths import data_folder


def check_writable(path: Path) -> None:
    with _explained(path):
        if path.exists() and not path.is_file():
            raise UsageError(
                f"{path} is not an ordinary file.", "Give -o a file name, or - for standard output."
            )
        if not path.resolve().parent.is_dir():
            raise UsageError(f"There is no folder {path.parent}.", "Create it, or give -o another place.")
        if path.exists():
            # Fails for a read-only file, and on Windows for one that Excel has open.
            path.open("r+b").close()
        with atomic.draft_beside(path.resolve()):
            pass


def check_stays_itself(path: Path) -> None:
    """A file that is replaced must not come back as someone else's, or parted from its other names."""
    remedy = "Leave out --in-place to get a copy."
    with _explained(path), atomic.draft_beside(path.resolve()) as draft:
        if path.stat().st_nlink > 1:
            raise UsageError(f"{path} has a hard link, which changing it in place would break.", remedy)
        if not atomic.take_owner(draft, path):
            raise UsageError(f"{path} would lose its owner or group if you changed it in place.", remedy)


def check_replaceable(path: Path, force: bool) -> str | None:
    """Return the digest of the file at `path`, if there is one and it may be replaced."""
    found = digest_of(path)
    if found and not force and found != _remembered(path):
        raise WranglerError(
            f"{path} already exists, and it may hold changes of yours.",
            "Run on that file to keep them, give -o another name, or use --force to replace it.",
        )
    return found


@contextmanager
def replace(path: Path, expected: str | None, like: Path = STREAM) -> Iterator[IO[bytes]]:
    """Yield a new file that becomes `path`, unless that has changed from the digest `expected`.

    It gets the permissions of the file that it replaces, or else is no more open than `like`.
    """
    with _explained(path):
        mode = like.stat().st_mode & 0o666 | 0o600 if like != STREAM and like.is_file() else 0o666
        with atomic.replace_file(path, mode) as draft:
            with draft.open("r+b") as file:
                yield file
            if digest_of(path) not in (None, expected):
                raise WranglerError(
                    f"{path} was saved by another program during the run, so it was left as it is.",
                    "Run again on that file, or give -o another name.",
                )


def digest_of(path: Path) -> str | None:
    with _explained(path):
        if path == STREAM or not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def is_open_elsewhere(path: Path) -> bool:
    """Excel and LibreOffice keep a lock file beside an open document."""
    locks = (f"~${path.name}", f".~lock.{path.name}#")
    return any(os.path.lexists(path.with_name(lock)) for lock in locks)


# Without the record a later run only asks for --force, so a failure to keep it stops nothing.


def remember(path: Path, written: str | None) -> None:
    with suppress(OSError):
        _record(path).parent.mkdir(exist_ok=True)
        _record(path).write_text(written or "")


def forget(path: Path) -> None:
    with suppress(OSError):
        _record(path).unlink()


def _remembered(path: Path) -> str | None:
    with suppress(OSError):
        return _record(path).read_text(errors="replace")
    return None


def _record(path: Path) -> Path:
    return data_folder() / "written-v1" / digest(os.fsencode(path.resolve()))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WranglerError(
            f"{path} cannot be written: {error.strerror}.",
            "Close it in other programs, check its permissions and the free space, or give -o another place.",
        ) from None
