"""Changes of case. Each keeps the length of a text."""

import re
from functools import lru_cache

from wrangler.rules.text.rewrites import Rewrite

MINOR_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "but", "by", "for", "in", "nor", "of", "on", "or", "the", "to", "with"}
)


def _capitalise_words(text: str) -> str:
    return re.sub(r"\S+", lambda word: word[0].capitalize(), text)


_SMALL_ENDINGS = re.compile(r"(?<=\w['’])(?:S|T|Ll|Re|Ve)\b|(?<=\d)(?:St|Nd|Rd|Th)\b")
_KEPT_CAPITALS = re.compile(
    r"(?<=\bMc)[a-z](?=[a-z]{2})|(?<= )(?:Iii?|Iv|Viii?|[NS]w|Llc|Llp|Usa)\b|\bPo(?= Box)"
)


@lru_cache(maxsize=4096)
def _plain_title(text: str) -> str:
    return _SMALL_ENDINGS.sub(lambda end: end[0].lower(), text.title())


def _title(text: str) -> str:
    """Capitalise as a person would: McAllister, Frost III, Acme LLC."""
    return _KEPT_CAPITALS.sub(lambda kept: kept[0].upper(), _plain_title(text))


def _headline(text: str) -> str:
    first, *others = _title(text).split(" ")
    return " ".join([first, *(word.lower() if word.lower() in MINOR_WORDS else word for word in others)])


def _first_up(text: str) -> str:
    return text[:1].upper() + text[1:]


def _first_down(text: str) -> str:
    return text[:1].lower() + text[1:]


CASES = (
    Rewrite(str.lower, "{} in lower case", 3),
    Rewrite(str.upper, "{} in capitals", 3),
    Rewrite(_title, "{} in title case", 3.5),
    Rewrite(_plain_title, "{} in title case, even after Mc and in III", 6),
    Rewrite(str.title, "{} with a capital after each sign or digit", 6.5),
    Rewrite(_capitalise_words, "{} with each word capitalised", 5),
    Rewrite(str.capitalize, "{} in sentence case", 5),
    Rewrite(_headline, "{} with its main words capitalised", 6),
    Rewrite(_first_up, "{} starting with a capital", 5.5),
    Rewrite(_first_down, "{} starting with a small letter", 6),
    Rewrite(
        lambda text: " ".join(map(_first_up, text.split(" "))), "{} with a capital starting each word", 6
    ),
    Rewrite(str.swapcase, "{} with its case swapped", 8),
)
