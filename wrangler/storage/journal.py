"""Answers already paid for, in SQLite. Each is committed as it arrives."""

import hashlib
import json
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from wrangler.costs import Budget
from wrangler.errors import WranglerError
from wrangler.lms.model import Answer, LanguageModel, Question
from wrangler.storage.paths import data_folder

VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS answers (
    key BLOB PRIMARY KEY, model TEXT NOT NULL, text TEXT NOT NULL,
    logprob REAL, weakest REAL, tokens INTEGER NOT NULL, dollars REAL NOT NULL
) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
"""


def path() -> Path:
    return data_folder() / "journal.sqlite"


def ask(model: LanguageModel, questions: Sequence[Question], budget: Budget) -> Generator[tuple[int, Answer]]:
    """Like `model.ask`, but an answer that is in the journal costs nothing, and new ones go into it."""
    known = recall(model, questions)
    yield from known.items()
    missing = [position for position in range(len(questions)) if position not in known]
    if not missing:
        return
    with _open() as journal, closing(model.ask([questions[n] for n in missing], budget)) as answers:
        keys: list[bytes] = []
        for index, answer in answers:
            # Not before the first answer: a download settles which revision the model is.
            keys = keys or _keys(model, questions)
            if answer.text is not None:
                paid = answer.text, answer.logprob, answer.weakest, answer.tokens, answer.dollars
                row = (keys[missing[index]], model.name, *paid)
                journal.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            yield missing[index], answer


def recall(model: LanguageModel, questions: Sequence[Question]) -> dict[int, Answer]:
    """The answers that the journal has, by position."""
    if not path().exists():
        return {}
    query = "SELECT text, logprob, weakest FROM answers WHERE key = ?"
    with _open() as journal:
        found = [journal.execute(query, (key,)).fetchone() for key in _keys(model, questions)]
    return {n: Answer(row[0], logprob=row[1], weakest=row[2]) for n, row in enumerate(found) if row}


def contents() -> list[tuple[str, int, int, float]]:
    """Each model's name with its answers, tokens and dollars."""
    with _open() as journal:
        return journal.execute(
            "SELECT model, count(*), sum(tokens), sum(dollars) FROM answers GROUP BY model"
        ).fetchall()


def clear() -> None:
    """Delete the files, so that no answer lingers in a free page and a damaged journal clears too."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path()}{suffix}").unlink(missing_ok=True)


def _keys(model: LanguageModel, questions: Sequence[Question]) -> list[bytes]:
    """Hashes, so that the journal holds no input cell."""
    identity = model.identity
    opening = cache(lambda prompt: json.dumps([identity, prompt.key]))
    return [
        hashlib.sha256((opening(q.prompt) + json.dumps(q.input)).encode()).digest()[:16] for q in questions
    ]


@contextmanager
def _open() -> Iterator[sqlite3.Connection]:
    # SQLite gives its side files the permissions of this one.
    path().touch(mode=0o600)
    try:
        with closing(
            sqlite3.connect(path(), timeout=30, isolation_level=None, check_same_thread=False)
        ) as journal:
            (version,) = journal.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise WranglerError(f"{path()} was written by a newer Wrangler.", "Upgrade Wrangler.")
            journal.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + _SCHEMA * (not version)
            )
            yield journal
    except sqlite3.Error as error:
        raise WranglerError(
            f"Cannot use the journal {path()}: {error}.",
            "Check the disk's free space, or start a new journal with `wrangle cache --clear`.",
        ) from error
