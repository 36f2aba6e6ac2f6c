"""Keeping written text from running as a formula when a spreadsheet opens the file."""

import re
from collections.abc import Sequence

_STARTS_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[$€£]?[.,]?\d[\d.,]*([eE][+-]?\d+)?%?")
_SIGNED_DIGITS = re.compile(r"[+-][\d ()./,:+-]*")


def is_signed_digits(text: str) -> bool:
    """True for a phone number such as +1-555-0100, which can calculate but can call nothing."""
    return bool(_SIGNED_DIGITS.fullmatch(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def escape(text: str, keep_signed_digits: bool = False) -> str:
    if not _STARTS_FORMULA.match(text) or _NEGATIVE_NUMBER.fullmatch(text):
        return text
    return text if keep_signed_digits and is_signed_digits(text) else "'" + text


def escape_all(texts: Sequence[str | None]) -> list[str | None]:
    return [text if not text or text[0].isalnum() else escape(text) for text in texts]


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _STARTS_FORMULA.match(text) else text
