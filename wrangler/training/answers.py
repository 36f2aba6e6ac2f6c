"""Models' answers under a hash of the question, as gzipped JSON lines. No input or right answer is kept."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable
from pathlib import Path

from wrangler.errors import WranglerError
from wrangler.lms.local import template
from wrangler.lms.model import Answer, Question

VERSION = 1


def key(model: str, question: Question, wording: str = template.VERSION) -> str:
    """The same on any machine. `model` and `wording` are a model's `name` and `template`."""
    text = json.dumps([model, wording, question.prompt.key, question.input])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read(path: Path) -> dict[str, Answer]:
    """The answers by key. One that has no text records that the model gave none."""
    try:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        if any(record["version"] > VERSION for record in records):
            raise WranglerError(f"{path} was written by a newer Wrangler.", "Upgrade Wrangler.")
        return {
            record["key"]: Answer(
                record["text"],
                "the model gave no answer" if record["text"] is None else "",
                record["logprob"],
                record["weakest"],
            )
            for record in records
        }
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise WranglerError(
            f"Cannot read the answers in {path}: {error}.", "Name a file of recorded answers."
        ) from error


def models(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return sorted({json.loads(line)["model"] for line in lines})


def append(
    path: Path, model: str, answered: Iterable[tuple[Question, Answer]], wording: str = template.VERSION
) -> None:
    """Add a whole gzip member in one write, so that the file can be read while a recording goes on."""
    records = (
        {
            "version": VERSION,
            "key": key(model, question, wording),
            "model": model,
            "text": answer.text,
            "logprob": answer.logprob and round(answer.logprob, 3),
            "weakest": answer.weakest and round(answer.weakest, 3),
        }
        for question, answer in answered
    )
    member = gzip.compress("".join(json.dumps(record) + "\n" for record in records).encode(), mtime=0)
    with path.open("ab") as file:
        file.write(member)
