"""The note cell, whose mark tells Wrangler's answers and words from the user's on a later run.

A note reads `Wrangler's words [w2:checks] the user's words`. docs/again.md gives the format.
"""

import re
import zlib
from binascii import b2a_base64
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from wrangler.sheets.cells import composed
from wrangler.sheets.first_notes import FIRST_WORDS
from wrangler.sheets.grid import Number, Value
from wrangler.task import Input, Status

FLAGS = ("status", "confidence", "note")
"""The endings of the headers of the columns that Wrangler adds."""

STATUSES = frozenset(get_args(Status))

_MARK = re.compile(
    r"\[w(?:1:([0-9a-f]{8})(?:\.([0-9a-f]{8}))?|2:([A-Za-z0-9+/]{4}(?:(?:[A-Za-z0-9+/]{4}){2,4})?))\] ?"
)
_LONGEST_REASON = 1_000


class Note(NamedTuple):
    """The fields from `answer` on are check values, and empty where the mark has none."""

    remark: str = ""
    """What the user added."""
    words: str = ""
    """What Wrangler wrote."""
    is_marked: bool = False
    answer: str = ""
    input: str = ""
    terms: str = ""
    number: str = ""
    example: str = ""
    """In place of `answer`, where the cell held the user's example."""

    def vouches_for(self, text: str, number: Number | None = None) -> bool:
        """True if this is the answer that the note was written with."""
        if number and self.number:
            return self.number == _check_number(number)
        return self.answer == check(text) and not (number and _hides_digits(text, number))


def has_mark(text: str) -> bool:
    return bool(_MARK.search(text))


def read_note(text: str) -> Note:
    mark = _MARK.search(text)
    if not mark:
        return Note(text)
    words, before = _split(text[: mark.start()].strip(), mark[3] and mark[3][:4])
    after = text[mark.end() :]
    remark = f"{before} {after}" if before and after else before or after
    if not (checks := mark[3]):
        answer, number = (_spell(crc) if (crc := int(each or "0", 16)) else "" for each in mark.group(1, 2))
        return Note(remark, words, True, answer, number=number)
    if len(checks) == 12:
        return Note(remark, words, True, input=checks[8:], example=checks[4:8])
    return Note(remark, words, True, checks[4:8], checks[8:12], checks[12:16], checks[16:])


def write_notes(openings: Iterable[str], checks: Iterable[str], remarks: dict[int, str]) -> list[str]:
    """A row's checks are empty where it has neither an answer nor an example."""
    silent = opening_of("")
    notes = [
        f"{opening}{own}]" if own or opening != silent else ""
        for opening, own in zip(openings, checks, strict=True)
    ]
    for at, remark in remarks.items():
        notes[at] = f"{notes[at]} {remark}" if notes[at] else remark
    return notes


def opening_of(reason: str) -> str:
    """A note, up to the checks of its row."""
    # A mark quoted from a cell must not pass for this row's own.
    words = re.sub(r"\[w(\d):", r"[w\1 :", reason[:_LONGEST_REASON]).strip()
    return f"{words} [w2:{_check_words(words)}".lstrip()


def answer_checks(
    answers: Sequence[str], stored: Sequence[Value | None], inputs: Sequence[Input], terms: str
) -> list[str]:
    crcs = np.empty((len(answers), 3), ">u4")
    crcs[:, 0], crcs[:, 1], crcs[:, 2] = _crcs(answers), _crcs([*map("\x1f".join, inputs)]), _crcs([terms])
    # Three bytes are four letters, so one call spells every row.
    letters = b2a_base64(crcs.view("u1").reshape(-1, 4)[:, 1:].tobytes(), newline=False)
    checks: list[str] = np.frombuffer(letters, "u1").astype("u4").view("U12").tolist()
    if Number not in map(type, stored):
        return checks
    # The number outlives a change of its format, and the text outlives an export to CSV.
    pairs = zip(checks, stored, strict=True)
    return [own + _check_number(value) if isinstance(value, Number) else own for own, value in pairs]


def example_checks(example: str, cells: Input) -> str:
    return check(example) + check_input(cells)


def check(text: str) -> str:
    return _spell(zlib.crc32(_checked_bytes(text)))


def check_input(cells: Input) -> str:
    return check("\x1f".join(cells))


check_terms = lru_cache(maxsize=16)(check)


def _checked_bytes(text: str) -> bytes:
    if "\r" in text or not text.isascii():
        text = composed(text).replace("\r\n", "\n").replace("\r", "\n")
    return text.encode(errors="replace")


def _crcs(texts: Sequence[str]) -> NDArray[np.uint32]:
    joined = "".join(texts)
    data = map(_checked_bytes if "\r" in joined or not joined.isascii() else str.encode, texts)
    return np.fromiter(map(zlib.crc32, data), np.uint32, len(texts))


def _spell(crc: int) -> str:
    return b2a_base64(crc.to_bytes(4)[1:], newline=False).decode()


def _check_number(number: Number) -> str:
    return check(f"{number.value:.15g}")


def _check_words(words: str) -> str:
    # A text table spells out in this way what its encoding lacks.
    return check(words.encode("ascii", "backslashreplace").decode())


def _hides_digits(text: str, number: Number) -> bool:
    is_plain = re.fullmatch(r"-?[\d,]+(\.\d+)?", text) and re.fullmatch(r"[#0,.]+", number.code)
    return bool(is_plain) and float(text.replace(",", "") or 0) != number.value


@lru_cache(maxsize=1024)
def _split(text: str, wanted: str | None) -> tuple[str, str]:
    """What stands before a mark, as Wrangler's words and the user's. Words that were edited are theirs."""
    if wanted is None:
        found = FIRST_WORDS.search(text)
        if not found:
            return "", text
        return found[0], f"{text[: found.start()].strip()} {text[found.end() :].strip()}".strip()
    if _check_words(text) == wanted:
        return text, ""
    for length in range(min(len(text), _LONGEST_REASON), 0, -1):
        for words, rest in ((text[-length:], text[:-length]), (text[:length], text[length:])):
            if _check_words(words) == wanted:
                return words, rest.strip()
    return "", text
