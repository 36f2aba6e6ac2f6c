"""The parts of a person's name, in either order, with titles, particles and suffixes set apart."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from wrangler.rules.terms import Term


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TITLES = _set(
    "mr mrs ms miss mx dr dra prof professor doctor sir dame lord lady madam master rev reverend fr father "
    "pastor rabbi imam hon honorable judge justice sen senator rep gov governor president mayor capt captain "
    "col colonel gen lt maj major sgt cpl adm cmdr herr frau mme mlle sra srta ing lic"
)
_SUFFIXES = _set(
    "jr sr ii iii iv phd md dds dvm esq cpa mba jd rn msc bsc obe mbe cbe qc kc ret junior senior llm cfa"
)
_PARTICLES = _set(
    "de del della der den di da das do dos du la las le los van von ten ter bin ibn al el st zu af"
)
_NICKNAME = re.compile(r"""\s(?:"([^"]+)"|“([^”]+)”|\(([^()]+)\)|'([^']+)'(?!\w))""")
_NAME = re.compile(r"[^\d@/:;=_|<>\n]{3,80}")


class Name(NamedTuple):
    title: str
    first: str
    middle: str
    last: str
    suffix: str
    nickname: str

    @property
    def given(self) -> str:
        return f"{self.first} {self.middle}".strip()

    @property
    def bare(self) -> str:
        return f"{self.given} {self.last}".strip()

    @property
    def last_word(self) -> str:
        return self.last.rpartition(" ")[2]

    @property
    def surnames(self) -> str:
        """The last name, with any middle names that are not initials."""
        return " ".join([*(word for word in self.middle.split() if len(word.strip(".")) > 1), self.last])


def _key(word: str) -> str:
    return word.lower().replace(".", "")


@lru_cache(maxsize=256)
def parse_name(text: str) -> Name | None:
    nickname = _NICKNAME.search(text)
    if nickname:
        text = text.replace(nickname[0], "")
    parts = [words for part in text.split(",") if (words := part.split())]
    suffix: list[str] = []
    for words in parts[::-1]:
        while words and _key(words[-1]) in _SUFFIXES and sum(map(len, parts)) > 2:
            suffix.insert(0, words.pop())
    parts = [words for words in parts if words]
    if not parts:
        return None
    last, words = (parts[0], parts[1]) if len(parts) > 1 else ([], parts[0])
    title = []
    while len(words) + bool(last) > 1 and _key(words[0]) in _TITLES:
        title.append(words.pop(0))
    if not last and (title or len(words) > 1):
        start = next((n for n in range(1, len(words) - 1) if _key(words[n]) in _PARTICLES), len(words) - 1)
        words, last = words[:start], words[start:]
    called = nickname[nickname.lastindex or 0] if nickname else ""
    return Name(
        " ".join(title), "".join(words[:1]), " ".join(words[1:]), " ".join(last), " ".join(suffix), called
    )


_PARTS = (
    ("first", "first name", 0.0),
    ("last", "last name", 0.0),
    ("last_word", "last word of the last name", 2.0),
    ("surnames", "surnames", 2.5),
    ("middle", "middle names", 1.5),
    ("given", "given names", 2.0),
    ("title", "title", 1.0),
    ("suffix", "suffix", 1.5),
    ("nickname", "nickname", 2.0),
    ("bare", "name without title or suffix", 2.5),
)


def name_parts(source: Term[str], texts: Sequence[str]) -> Iterator[Term[str]]:
    """Yield the parts of a name, if the texts could be names."""
    if not all(_NAME.fullmatch(text) and text.count(" ") < 8 for text in texts) or " " not in "".join(texts):
        return
    capitalised = all(text[0].isupper() and not text.split()[-1].islower() for text in texts)
    name = source.then(parse_name, "{}", 0, anchors=[r"\S+", ","]).sharing(
        "name", 0.7 if capitalised else 4.5
    )
    for field, words, bits in _PARTS:
        yield name.then(attrgetter(field), f"the {words} in {{}}", bits)
