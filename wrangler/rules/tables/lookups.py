"""Finding a row's record in a table, and the columns of it that the outputs hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from rapidfuzz import fuzz, process

from wrangler.rules.tables.catalogue import TABLES, Record, Table, zip_code
from wrangler.rules.terms import Term, values
from wrangler.rules.text.patterns import WORDS
from wrangler.rules.text.rewrites import unaccented
from wrangler.task import Input

INEXACT = "this row is spelled unlike any name that the rule can look up; check its spelling, or type it"
PLACEHOLDER = "this could be a code or mean that there is no value, as NA can be Namibia; type this row"
_PLACEHOLDERS = frozenset({"na", "nan", "nil", "no", "none", "null", "nd", "tbd", "unk", "all"})
_FILLERS = frozenset({"the", "of", "and"})


class Hit(NamedTuple):
    record: Record
    risk: int


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    words = WORDS.findall(unaccented(text.lower().replace("st.", "saint ")).replace(".", ""))
    return " ".join(sorted(word for word in words if word not in _FILLERS) or words) or text


@cache
def _records(load: Callable[[], Iterator[Record]]) -> list[Record]:
    return list(load())


class Index:
    def __init__(self, table: Table, columns: tuple[str, ...]) -> None:
        self.form = re.compile(table.form)
        self.hits: dict[str, Hit] = {}
        records = _records(table.load)
        # Column by column, so that a thing's own name wins over another thing's nickname.
        for column in dict.fromkeys(
            name for record in records for name in record if name.startswith(columns)
        ):
            found: dict[str, Hit] = {}
            for record in records:
                if key := _key(record.get(column, "")):
                    found[key] = found[key]._replace(risk=2) if key in found else Hit(record, 0)
            self.hits = found | self.hits
        self.names = [key for key in self.hits if len(key) > 4 and not key.isdigit()]
        self.find = lru_cache(maxsize=4096)(self._find)

    def exact(self, text: str) -> Hit | None:
        return self.hits.get(_key(text)) if self.form.fullmatch(text) else None

    def _find(self, text: str) -> Hit | None:
        """Return the record that a text names, or nearly names, or mentions."""
        if (hit := self.exact(text)) or len(text) < 5 or not self.form.fullmatch(text):
            return hit
        if close := process.extractOne(_key(text), self.names, scorer=fuzz.ratio, score_cutoff=80):
            return Hit(self.hits[close[0]].record, 1 if close[1] >= 90 else 2)
        return (hit := self.mention(text)) and Hit(hit.record, 2)

    def mention(self, text: str) -> Hit | None:
        """Return the record of the longest, then the last, name in a text. Codes count only in capitals."""
        words = WORDS.findall(text[:300])
        for size in range(min(len(words), 4), 0, -1):
            for start in range(len(words) - size, -1, -1):
                phrase = " ".join(words[start : start + size])
                key = _key(phrase)
                if (len(key) > 3 or phrase.isupper()) and key in self.hits:
                    return self.hits[key]
        return None


_index = cache(Index)


def looked_up(
    sources: Sequence[Term[str]], rows: Sequence[Input], outputs: Sequence[str], wide: bool
) -> Iterator[Term[str]]:
    """Yield the facts in tables that every output holds, about things that the sources name."""
    goals = [output.lower() for output in outputs]
    for source in sources:
        texts = values(source, rows) or ("",)
        if wide and all(re.match(r"\d{5}", text) for text in texts) and re.search(r"[^\W\d]", "".join(goals)):
            place = source.then(zip_code, "the ZIP code in {}", 0, "table").then(
                partial(Hit, risk=0), "{}", 0
            )
            yield from _facts(place.sharing("ZIP code", 4), rows, goals)
        for table in TABLES:
            named = all(re.fullmatch(table.form, text) for text in texts)
            if (table.wide and not wide) or not (named or (not table.wide and not source.anchors)):
                continue
            for columns in table.keys:
                index = _index(table, columns)
                if named and any(map(index.exact, texts)):
                    finder = source.then(index.find, f"the {table.thing} in {{}}", 0, "table")
                    # Among other codes NA is one too. Among names it is more likely a gap.
                    if min(map(len, texts)) > 3:
                        finder = finder.risking(PLACEHOLDER, partial(_placeholder, source))
                    yield from _facts(finder.sharing(table.thing, table.bits), rows, goals)
                elif not table.wide and not source.anchors:
                    finder = source.then(index.mention, f"the {table.thing} named in {{}}", 0, "table")
                    yield from _facts(finder.sharing(table.thing, table.bits + 1), rows, goals)


def _facts(finder: Term[Hit], rows: Sequence[Input], goals: Sequence[str]) -> Iterator[Term[str]]:
    hits = values(finder, rows)
    if not hits:
        return
    risky = finder.risking(INEXACT, partial(_risk, finder))
    for column in hits[0].record:
        facts = [hit.record.get(column, "").lower() for hit in hits]
        if column[0] != "~" and all(
            fact in goal if fact else not goal for fact, goal in zip(facts, goals, strict=True)
        ):
            bits = 1 + 0.5 * (" in " in column) + 2 * ("(" in column and "(en)" not in column)
            yield risky.then(partial(_fact, column, not all(goals)), f"the {column} of {{}}", bits)


def _fact(column: str, may_be_blank: bool, hit: Hit) -> str | None:
    return hit.record.get(column) or ("" if may_be_blank else None)


def _placeholder(source: Term[str], row: Input) -> int:
    return 2 * (_key(source.run(row) or "") in _PLACEHOLDERS)


def _risk(finder: Term[Hit], row: Input) -> int:
    hit = finder.run(row)
    return hit.risk if hit else 0
