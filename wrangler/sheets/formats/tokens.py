"""Splitting a format code into sections of tokens."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"?|[\\_*].?|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.I)
_CURRENCY = re.compile(r"\[\$([^-\]]*)-?([^\]]*)\]")
_SYMBOL = re.compile(r"general|am/pm|a/p|e[+-]|[ymdhs]+|[0#?.,%/@]", re.I)


class Token(NamedTuple):
    """`symbol` is in lower case, and empty for literal text."""

    symbol: str
    text: str


@dataclass
class Section:
    tokens: list[Token] = field(default_factory=list)
    condition: tuple[str, float] | None = None
    locale: str = ""


def split(code: str) -> list[Section]:
    sections = [Section()]
    for text in _TOKEN.findall(code):
        section = sections[-1]
        if text == ";":
            sections.append(Section())
        elif condition := _CONDITION.fullmatch(text):
            section.condition = condition[1], float(condition[2])
        elif currency := _CURRENCY.fullmatch(text):
            section.tokens.append(Token("", currency[1]))
            section.locale = currency[2]
        elif _SYMBOL.fullmatch(text) or _ELAPSED.fullmatch(text):
            section.tokens.append(Token(text.lower(), text))
        elif text[0] in '"\\':
            section.tokens.append(Token("", text.strip('"') if text[0] == '"' else text[1:]))
        elif text[0] not in "[_*":
            # Those three are colours and padding, which add nothing to the text.
            section.tokens.append(Token("", text))
    return sections
