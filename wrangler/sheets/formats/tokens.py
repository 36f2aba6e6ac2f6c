"""Splitting a format code into sections of tokens."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].?|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|a{3,}|上午/下午|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.I)
_CURRENCY = re.compile(r"\[\$([^-\]]*)-?([^\]]*)\]")
_SYMBOL = re.compile(r"general|am/pm|a/p|e[+-]|[ymdhs]+|[0#?.,%/@]", re.I)
_FOREIGN = re.compile(r"[gebr]|a{3,}|上午/下午", re.I)
_CALENDAR = re.compile(r"([0-9a-f]{0,2}(0[3-8e-f]|1[0-7])|[3-8])[0-9a-f]{4}|.*,(?!0?[12]$)\w+", re.I)
_GENERAL = re.compile(r"^(standard|g/\w+)(?=;|$)", re.I)


class Token(NamedTuple):
    """`symbol` is in lower case, and empty for literal text."""

    symbol: str
    text: str


@dataclass
class Section:
    tokens: list[Token] = field(default_factory=list)
    condition: tuple[str, float] | None = None
    locale: str = ""
    is_foreign: bool = False
    """It has the letters of an era, or of another calendar or language, or names such a calendar."""


def split(code: str) -> list[Section]:
    sections = [Section()]
    for text in _TOKEN.findall(_GENERAL.sub("General", code)):
        section = sections[-1]
        if text == ";":
            sections.append(Section())
        elif condition := _CONDITION.fullmatch(text):
            section.condition = condition[1], float(condition[2])
        elif currency := _CURRENCY.fullmatch(text):
            section.tokens.append(Token("", currency[1]))
            section.locale = currency[2]
            section.is_foreign |= bool(_CALENDAR.fullmatch(section.locale))
        elif _SYMBOL.fullmatch(text) or _ELAPSED.fullmatch(text):
            section.tokens.append(Token(text.lower(), text))
        elif text[0] in '"\\':
            section.tokens.append(Token("", text.strip('"') if text[0] == '"' else text[1:]))
        elif text[0] not in "[_*":
            # Those three are colours and padding, which add nothing to the text.
            section.tokens.append(Token("", text))
            section.is_foreign |= bool(_FOREIGN.fullmatch(text))
    return sections
