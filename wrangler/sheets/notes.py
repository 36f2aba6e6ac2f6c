"""The note cell, whose check value tells Wrangler's answers from the user's on a later run.

A note reads `Wrangler's words [w1:check] the user's words`. docs/files.md gives the format.
"""

import re
import zlib
from typing import NamedTuple, get_args

from wrangler.sheets.cells import composed
from wrangler.sheets.grid import Number, Value
from wrangler.task import Status

FLAGS = ("status", "confidence", "note")
"""The endings of the headers of the columns that Wrangler adds."""

STATUSES = frozenset(get_args(Status))

_MARK = re.compile(r"\[w1:([0-9a-f]{8})(?:\.([0-9a-f]{8}))?\] ?")
_LONGEST_REASON = 1_000


class Note(NamedTuple):
    text_check: str | None
    number_check: str | None
    remark: str
    """What the user added."""

    def vouches_for(self, text: str, number: Number | None = None) -> bool:
        """True if this is the answer that the note was written with."""
        if number and self.number_check:
            return self.number_check == _check_number(number)
        return self.text_check == _check(text)


def read_note(text: str) -> Note:
    mark = _MARK.search(text)
    return Note(mark[1], mark[2], text[mark.end() :]) if mark else Note(None, None, text)


def write_note(reason: str, answer: str, stored: Value | None, remark: str) -> str:
    """`answer` is what Wrangler filled in: empty where the cell is empty or the user's."""
    if not (reason or answer):
        return remark
    check = _check(answer)
    if answer and isinstance(stored, Number):
        # The number outlives a change of its format, and the text outlives an export to CSV.
        check += "." + _check_number(stored)
    if reason:
        # A mark quoted from a cell must not pass for this row's own.
        reason = reason[:_LONGEST_REASON].replace("[w1:", "[w1 :") + " "
    return f"{reason}[w1:{check}] {remark}" if remark else f"{reason}[w1:{check}]"


def _check(text: str) -> str:
    text = composed(text).replace("\r\n", "\n").replace("\r", "\n")
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _check_number(number: Number) -> str:
    return _check(f"{number.value:.15g}")
