"""The parts of a person's name, in either order, with titles, particles and suffixes set apart."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple
from unicodedata import normalize

from wrangler.rules.terms import Term
from wrangler.rules.text.slices import fold

NO_PERSON = "this does not look like one person's name; type this row"
EITHER_READING = "the words of this name could be divided in another way; type this row"

_NAME = re.compile(r"[^\d@/:;=_|<>\n]{3,80}")
_WORD = r"([^\W\d_]{2,})"
_PLAIN_NAME = re.compile(rf"(?:{_WORD}, )?{_WORD}(?: ([^\W\d_]\.?|[^\W\d_]{{2,}}))??(?(1)| {_WORD})")
_NOT_PERSONAL = frozenset(
    re.findall(
        r"\S+",
        "& and of the for vs inc llc ltd plc gmbh corp corporation company group holdings department"
        " dept office police agency bureau council committee commission authority ministry county city"
        " district university college school academy institute hospital clinic center centre association"
        " society club foundation services systems airport airlines station museum library hotel avenue road",
    )
)
_WORDS = re.compile(r"\w+|&")
_READINGS = (
    *("title", "particle", "name", "suffix", "conjunction"),
    *("bound_second", "familiar", "spelling", "bound_given", "relation"),
)
"""Every category of word that the library lists."""
_TATWEEL = "\u0640"
_UNSURE = ("order", "comma-structure", "unbalanced-delimiter")


class Name(NamedTuple):
    first: str
    middle: str
    last: str
    title: str = ""
    suffix: str = ""
    nickname: str = ""
    particles: str = ""
    unsure: bool = False

    @property
    def given(self) -> str:
        return f"{self.first} {self.middle}".strip()

    @property
    def bare(self) -> str:
        return f"{self.given} {self.last}".strip()

    @property
    def last_without_particles(self) -> str:
        return self.last.removeprefix(self.particles).strip()

    @property
    def surnames(self) -> str:
        """The last name, with the middle name before it unless that is an initial."""
        before = self.middle.rpartition(" ")[2]
        return f"{before} {self.last}" if len(before.strip(".")) > 1 else self.last

    @property
    def before_surnames(self) -> str:
        return self.bare.removesuffix(self.surnames).strip()


@cache
def _listed_words() -> frozenset[str]:
    from nameparser import Lexicon

    return frozenset(word for kind in _READINGS for word in Lexicon.default().words(kind=kind))


def _ordinary(word: str) -> bool:
    """Tell whether a word can be nothing but a name: no title, particle, suffix or joining word."""
    return normalize("NFC", word.lower()).replace(_TATWEEL, "") not in _listed_words()


@lru_cache(maxsize=4096)
def parse_name(text: str) -> Name | None:
    if len(text) > 200:
        return None
    # Most names are plain, and the library takes a hundred times as long to say so.
    plain = _PLAIN_NAME.fullmatch(text)
    if plain and (text.istitle() or text.isupper() or text.islower()):
        before, first, middle, after = plain.groups("")
        if all(_ordinary(word) for word in (before or after, first, middle) if len(word.strip(".")) > 1):
            return Name(first, middle, before or after)
    import nameparser

    name = nameparser.parse(re.sub(r" [-–—] ", ", ", text))
    unsure = any(ambiguity.kind.value in _UNSURE for ambiguity in name.ambiguities)
    if not name.given and not name.family:
        return None
    return Name(
        name.given,
        name.middle,
        name.family,
        name.title,
        name.suffix,
        name.nickname,
        name.family_particles,
        unsure,
    )


_PARTS = (
    ("first", "first name", 0.0),
    ("last", "last name", 0.0),
    ("last_without_particles", "last name, less any particle such as “van”,", 6),
    ("surnames", "one or two surnames", 2.0),
    ("before_surnames", "names before the one or two surnames", 2.5),
    ("middle", "middle names", 1.5),
    ("given", "given names", 2.0),
    ("title", "title", 1.0),
    ("suffix", "suffix", 1.5),
    ("nickname", "nickname", 2.0),
    ("bare", "name without title or suffix", 2.5),
)
_PLAIN_WORDS = {
    "first": "the first word of {} (or a person's given name)",
    "last": "the last word of {} (or a person's surname)",
}
_COMMA_WORDS = {
    "first": "the word after the comma in {} (or a person's given name)",
    "last": "what stands before the comma in {} (or a person's surname)",
}
"""Nothing shows that a few plain words are a name, so the description claims no more than is known."""


def _impersonal(text: str) -> bool:
    if not _NAME.fullmatch(text) or text.count(" ") > 7:
        return True
    return not _NOT_PERSONAL.isdisjoint(_WORDS.findall(fold(text).replace("ı", "i").replace("ſ", "s")))


def _no_person(text: str | None) -> int:
    return 2 * _impersonal(text or "")


def _unsure(name: Name | None) -> int:
    return name is not None and name.unsure


def name_parts(source: Term[str], texts: Sequence[str]) -> Iterator[Term[str]]:
    """Yield the parts of a name, if the texts could be people's names."""
    if 4 * sum(map(_impersonal, texts)) > len(texts) or " " not in "".join(texts) or not all(texts):
        return
    names = [found for text in texts if (found := parse_name(text))]
    personal = any(n.title or n.suffix or re.fullmatch(r"\w\.?", n.middle) for n in names)
    capitalised = all(text[0].isupper() and not text.split()[-1].islower() for text in texts)
    name = source.then(parse_name, "{}", 0, anchors=[r"\S+", ","])
    name = name.sharing("name", 0 if personal else 0.7 if capitalised else 4.5)
    name = name.risking(NO_PERSON, _no_person, of=source).risking(EITHER_READING, _unsure, of=name)
    commas = set() if personal else {text.count(",") for text in texts}
    is_plain = commas == {0} and all(" " not in n.last for n in names)
    modest = _PLAIN_WORDS if is_plain else _COMMA_WORDS if commas == {1} else {}
    for field, noun, bits in _PARTS:
        yield name.then(attrgetter(field), modest.get(field, f"the {noun} in {{}}"), bits)
