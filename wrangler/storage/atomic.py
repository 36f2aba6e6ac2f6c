"""Replacing a file whole or not at all."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
_drafts: set[Path] = set()


@contextmanager
def replace_file(path: Path, mode: int = 0o600) -> Iterator[Path]:
    """Yield a path to write, which then takes the place of `path`: no reader sees half a file.

    A new file gets `mode`. An old one keeps its permissions, and its owner and group if it may.
    """
    path = path.resolve()
    with draft_beside(path, 0o600 if path.exists() else mode) as draft:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():
            take_owner(draft, path)
            shutil.copystat(path, draft)
            os.utime(draft)
        draft.replace(path)


@contextmanager
def draft_beside(path: Path, mode: int = 0o600) -> Iterator[Path]:
    """Yield a new hidden file, which is gone afterwards."""
    # Not tempfile, which ignores the umask and names a file only once it exists.
    draft = path.with_name(f".wrangler-{secrets.token_hex(6)}.tmp{path.suffix[:8]}")
    with tidy_termination():
        _drafts.add(draft)
        try:
            draft.touch(mode, exist_ok=False)
            yield draft
        finally:
            _discard(draft)


def take_owner(draft: Path, model: Path) -> bool:
    """Give `draft` the group and the owner of `model`. False if the system does not allow both."""
    if _owner(draft) != (wanted := _owner(model)):
        with suppress(OSError):
            os.chown(draft, -1, wanted[1])
            os.chown(draft, *wanted)
    return _owner(draft) == wanted


@contextmanager
def tidy_termination() -> Iterator[None]:
    """Meanwhile, a signal that would end the process at once first deletes every thread's drafts.

    Only the main thread can catch signals, so a program that writes from another enters this itself.
    A handler of the host program stays: if it raises, the draft goes as with any error.
    """
    is_main = threading.current_thread() is threading.main_thread()
    caught = [each for each in _ENDINGS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for each in caught:
        signal.signal(each, _terminate)
    try:
        yield
    finally:
        for each in caught:
            if signal.getsignal(each) is _terminate:
                signal.signal(each, signal.SIG_DFL)


def _terminate(number: int, _frame: object) -> None:
    for draft in list(_drafts):
        _discard(draft)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _drafts.discard(draft)


def _owner(path: Path) -> tuple[int, int]:
    found = path.stat()
    return found.st_uid, found.st_gid
