"""Cell values as text, and column letters."""

import re
import unicodedata
from datetime import datetime, time
from decimal import Decimal
from functools import cache
from numbers import Rational, Real

from wrangler.task import BLANK

MAX_CELL_LENGTH = 10_000
"""Characters in a cell that Wrangler reads or fills. A longer cell rejects its row."""

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384


def cell_text(value: object) -> str:
    """Spell a Python value as a spreadsheet would show it with no number format."""
    if isinstance(value, str):
        return value
    if value is None or _is_missing(value):
        return ""
    # NumPy's truth values are no subclass of bool.
    if type(value).__name__ == "bool":
        return str(value).upper()
    if isinstance(value, float):
        return _plain(value)
    if isinstance(value, Real) and not isinstance(value, Rational):
        return _plain(float(str(value)))
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return value.date().isoformat()
    return str(value)


def _plain(number: float) -> str:
    """Spreadsheets keep 15 digits, which hides binary noise such as 0.30000000000000004."""
    if number.is_integer() and abs(number) < 1e16:
        return str(int(number))
    text = f"{number:.15g}".upper()
    return f"{Decimal(text):f}" if "E-0" in text else text


def _is_missing(value: object) -> bool:
    """NaN and NaT differ from themselves; pandas.NA refuses to say."""
    try:
        return bool(value != value)
    except TypeError:
        return True
    except ValueError:
        return False


def composed(text: str) -> str:
    """Join accents to their letters, so that texts that look the same are the same."""
    return unicodedata.normalize("NFC", text)


def typed_answer(text: str) -> str:
    """What the user means by an example's cell."""
    return "" if text.strip().casefold() == BLANK else composed(text)


@cache
def letter_of(column: int) -> str:
    """0 is A and 26 is AA."""
    before, last = divmod(column, 26)
    return (letter_of(before - 1) if before else "") + chr(ord("A") + last)


def column_of(letters: str) -> int | None:
    """The inverse of `letter_of`, or None for anything that is not a column letter."""
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        return None
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1 if number <= MAX_COLUMNS else None
