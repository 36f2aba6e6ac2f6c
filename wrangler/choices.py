"""A closed list of answers, as prompts use it."""

import hashlib
import json
import unicodedata
from functools import cached_property, lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

from wrangler.task import Example, Input

SHORTLIST = 5
# More of a cell than this says nothing further about which name it spells.
_COMPARED = 200
_QUOTES = "\"'`“”„‘’«» "


class Choices(tuple[str, ...]):
    """A tuple that is hashed and indexed only once, since every question of a column holds the same."""

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Choices], tuple[tuple[str, ...]]]:
        return Choices, (tuple(self),)  # Another process hashes text differently.

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()

    @cached_property
    def characters(self) -> int:
        """The length of the list, written out."""
        return sum(map(len, self)) + 2 * len(self)

    def nearest(self, row: Input, count: int = SHORTLIST) -> list[str]:
        """The entries that are spelled most like the row, the closest first."""
        text = default_process(" ".join(row)[:_COMPARED])
        found = process.extract(text, self._plain, scorer=fuzz.token_set_ratio, limit=count)
        return [self[position] for _, _, position in found]

    def spelling(self, text: str) -> str | None:
        """The entry that `text` is, apart from case, spacing and quotes; None unless there is just one."""
        alike = self._by_key.get(_key(text), [])
        return text if text in alike else alike[0] if len(set(alike)) == 1 else None

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    @cached_property
    def _plain(self) -> list[str]:
        return [default_process(entry) for entry in self]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        entries: dict[str, list[str]] = {}
        for entry in self:
            entries.setdefault(_key(entry), []).append(entry)
        return entries


@lru_cache(maxsize=32)
def spelling_helps(choices: Choices, examples: tuple[Example, ...]) -> bool:
    """Whether a shortlist would have held the answers of most examples. For topics, it only misleads."""
    held = [output in choices.nearest(cells) for cells, output in examples if output]
    return 2 * sum(held) >= len(held)


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(_QUOTES)
