"""The things that a rule can count and cut at: kinds of token, delimiters, and landmarks in the examples."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from wrangler.rules.terms import literal_bits, quoted
from wrangler.shapes import text_shape

_CASED = [chr(code) for code in range(0x590)]
UPPER = "[" + "".join(filter(str.isupper, _CASED)) + "]"
LOWER = "[" + "".join(filter(str.islower, _CASED)) + "]"
# Stated by exclusion, since \w leaves out the vowel signs and accents that many scripts write words with.
_SIGNS = r"\s\x00-/:-@\[-`{-\xbf×÷\u2000-\u2bff\u3000-\u303f\uff01-\uff0f\uff1a-\uff20\ufffd"
LETTER = rf"[^\d{_SIGNS}]"
ALNUM = rf"[^{_SIGNS}]"
SIGN = rf"(?!\s)[{_SIGNS}]"
CURRENCY = r"[$¢£¤¥֏؋৳฿៛\u20a0-\u20c0﷼円元]"
NUMBER = r"\d+(?:[.,]\d+)*"
DATE = (
    r"(?<!\d)\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(?!\d)"
    r"|(?i:(?:\d\d?(?:st|nd|rd|th)?[ ./-]*)?(?<![a-z])"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"[ ./-]*(?:\d\d?(?:st|nd|rd|th)?[ ,./-]+)?\d{2,4}(?![\d:]))"
)
_DIVISION = r"(?:^[^\d\s]{2,3}?[都道府県省]|[^\d\s]{1,8}?[市区郡县町村](?![市区郡町村]))"
TIME = r"(?<![\d:])\d\d?:\d\d(?::\d\d)?"


class Pattern(NamedTuple):
    regex: str
    name: str
    bits: float
    token: bool = True
    """Whether its matches are worth copying, as well as cutting at."""
    depth: int = 4
    """How many matches from either end a rule may count."""
    separator: str = ""
    """If splitting at this gives its matches, which takes a third of the time."""


GENERAL = (
    Pattern(r"\S+", "word", 2.5, depth=12),
    Pattern(r"\d+", "run of digits", 3, depth=8),
    Pattern(f"{LETTER}+", "run of letters", 3.5, depth=6),
    Pattern(f"{ALNUM}+", "run of letters and digits", 3.5, depth=8),
    Pattern(NUMBER, "number", 3),
    Pattern(rf"(?:(?<!\w)[-+])?(?:{NUMBER}|(?<![\w.])\.\d+)", "signed number", 3),
    Pattern(rf"(?<![\w.,])[-+]?{NUMBER}", "free-standing number", 3, depth=2),
    Pattern(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![.,]?\d)", "year", 3, depth=2),
    Pattern(r"(?<![\w-])\d{5}(?:-\d{4})?(?![\w-])", "five-digit code", 4, depth=1),
    Pattern(r"\b(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b", "postcode", 2.5, depth=1),
    Pattern(_DIVISION, "Chinese or Japanese place name", 2.5, depth=3),
    Pattern(
        _DIVISION + "(?:(?<=市)[^\\d\\s]{1,4}?区)?",
        "Chinese or Japanese place name (with its ward)",
        3,
        depth=2,
    ),
    Pattern(r"\d{1,3}(?:[ \xa0\u202f']\d{3})+(?!\d)(?:[.,]\d+)?|" + NUMBER, "amount", 4, depth=2),
    Pattern(f"{LETTER}+(?:['’-]{LETTER}+)*", "word (hyphens and all)", 3.5),
    Pattern(f"{UPPER}{LOWER}+", "capitalised word", 5),
    Pattern(f"{UPPER}+", "run of capitals", 5.5),
    Pattern(rf"\b{UPPER}{{2,}}\b", "word in capitals", 5, depth=2),
    Pattern(f"{LOWER}+", "run of small letters", 6, depth=2),
    Pattern(rf"{UPPER}[\w'’.-]*(?: {UPPER}[\w'’.-]*)*", "run of capitalised words", 6, depth=2),
    Pattern(f"{LETTER}+(?:[ '’.-]+{LETTER}+)*", "run of words", 5, depth=3),
    Pattern(r"\D+", "stretch without digits", 5, depth=2),
    Pattern(r"[^\d\s.,]+", "symbol or word", 5.5, depth=2),
    Pattern(r"(?<!\S)[^\s\d]*\d\S*", "word with a digit", 5.5, depth=2),
    Pattern(r"\d+(?:[-./:]\d+)+", "group of numbers", 5.5, depth=2),
    Pattern(f"(?:{SIGN})+", "run of punctuation", 6, depth=2),
    Pattern(rf"(?:\b[A-Z]{{1,3}})?{CURRENCY}", "currency sign", 4.5, depth=1),
    Pattern(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", "e-mail address", 3, depth=2),
    Pattern(r"(?:\b[a-z]+://|\bwww\.)[^\s\"<>]*[^\s\"<>.,;)]", "web address", 3.5, depth=2),
    Pattern(
        r"(?:\+\d{1,3}[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])?\d{3}[ .-]\d{4}(?!\d)", "phone number", 4, depth=2
    ),
    Pattern(DATE, "date", 4, depth=2),
    Pattern(TIME, "time", 4, depth=2),
    Pattern(TIME + r"(?: ?[AaPp][Mm]\b)?", "time with any AM or PM", 4.5, depth=2),
    Pattern(r"(?<=\()[^()]*(?=\))", "text in round brackets", 3, depth=2),
    Pattern(r"(?<=\[)[^\[\]]*(?=\])", "text in square brackets", 3, depth=3),
    Pattern(r"(?<=\{)[^{}]*(?=\})", "text in braces", 3.5, depth=2),
    Pattern(r"(?<=>)[^<>]+(?=<)", "text between tags", 3.5, depth=3),
    Pattern(r"\s+", "space", 3, token=False, depth=6),
)

_TOKENS = re.compile(rf"\d+|{LETTER}+|\s+|.", re.DOTALL)
_SIGN_RUNS = re.compile(rf"[{_SIGNS}]{{2,4}}")
WORDS = re.compile(f"{ALNUM}+")


@lru_cache(maxsize=1024)
def compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex)


@lru_cache(maxsize=1 << 13)
def spans(regex: str, text: str) -> list[tuple[int, int]]:
    return [match.span() for match in compiled(regex).finditer(text)]


def signs(texts: Sequence[str]) -> list[str]:
    """Return the characters that are neither letters, digits nor plain spaces, in order of appearance."""
    return [sign for sign in dict.fromkeys("".join(texts)) if sign != " " and not WORDS.match(sign)]


def patterns_for(texts: Sequence[str], outputs: Sequence[str]) -> list[Pattern]:
    """Return the patterns that occur in any of the texts, each at its lowest price."""
    found: dict[str, Pattern] = {}
    learned = [*_delimiters(texts), *_landmarks(texts, outputs), *_lookalikes(outputs)]
    for pattern in sorted([*GENERAL, *learned], key=lambda pattern: pattern.bits):
        if any(spans(pattern.regex, text) for text in texts):
            found.setdefault(pattern.regex, pattern)
    return list(found.values())


def _delimiters(texts: Sequence[str]) -> Iterator[Pattern]:
    for sign in signs(texts)[:16]:
        escaped = re.escape(sign)
        yield Pattern(escaped, quoted(sign), 2.5, token=False, depth=8)
        part = f"(?<![^{escaped}])[^{escaped}]*"
        yield Pattern(part, f"{quoted(sign)}-separated part", 2.5, depth=16, separator=sign)
    for run in list(dict.fromkeys(_SIGN_RUNS.findall(" ".join(texts[:2]))))[:8]:
        yield Pattern(re.escape(run), quoted(run), 3.2, token=False, depth=3)


def _landmarks(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Pattern]:
    """Yield the texts that stand beside an output's words in every example, such as `id=`."""
    seen: dict[str, None] = {}
    for text, output in list(zip(texts, outputs, strict=True))[:2]:
        words = WORDS.findall(output)
        for word in dict.fromkeys([output.strip(), *words[:4], *words[-2:]]):
            for start, end in spans("(?i)" + re.escape(word[:200]), text)[:3] if word else ():
                before = _TOKENS.findall(text[max(0, start - 40) : start])
                after = _TOKENS.findall(text[end : end + 40])
                for size in range(1, 6):
                    seen["".join(before[-size:])] = seen["".join(after[:size])] = None
    for landmark in seen:
        present = sum(landmark in text for text in texts)
        if len(landmark.strip()) > 1 and present >= max(2, len(texts) - 1):
            edge = r"\b" if all(spans(r"\b" + re.escape(landmark), text) for text in texts) else ""
            edge *= landmark[0].isalpha()
            bits = 3 + min(literal_bits(landmark) / 10, 2) + 3 * any(map(str.isdigit, landmark))
            # A word that stands beside the answer in every one of several examples is as good as a comma.
            bits -= 1.5 * (present == len(texts) > 2 and landmark.strip().isalpha())
            yield Pattern(edge + re.escape(landmark), quoted(landmark), bits, token=False, depth=1)


def _lookalikes(outputs: Sequence[str]) -> Iterator[Pattern]:
    """Yield patterns for text that is laid out like the outputs."""
    written = [output.strip() for output in outputs if output.strip()]
    if not written:
        return
    lengths = set.intersection(*({len(run) for run in re.findall(r"\d+", text)} for text in written))
    for length in sorted(lengths)[:4]:
        yield Pattern(rf"(?<!\d)\d{{{length}}}(?!\d)", f"{length}-digit number", 4.5, depth=2)
    if len({text_shape(text) for text in written}) > 1 or len(written[0]) > 40:
        return
    runs = [["".join(run) for _, run in groupby(text, _class_of)] for text in written]
    for exact in (True, False):
        parts = []
        for column in zip(*runs, strict=True):
            same = exact and len(set(map(len, column))) == 1 and _class_of(column[0][0]) != LOWER
            parts.append(_class_of(column[0][0]) + (f"{{{len(column[0])}}}" if same else "+"))
        regex = rf"(?<![^\W_]){''.join(parts)}(?![^\W_])"
        yield Pattern(
            regex,
            f"text like {quoted(written[0])}",
            5.5 - 0.3 * min(len(parts), 5) + 4 / len(written) ** 2,
            depth=2,
        )


def _class_of(character: str) -> str:
    if character.isdecimal():
        return r"\d"
    if character.isalpha():
        return UPPER if character.isupper() else LOWER if character.islower() else LETTER
    return re.escape(character)
