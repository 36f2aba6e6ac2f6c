"""The fields of a cell that holds JSON, a Python literal, a query string or key=value pairs."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from urllib.parse import parse_qsl

from wrangler.rules.terms import Term, quoted
from wrangler.task import Input

LONGEST = 20_000
DEEPEST = 6
_JOINS = (", ", ",", "|", "; ", ";", " ", " | ", "/", " > ")
_PAIR = re.compile(r"""(?:^|(?<=[;,|\n])) {0,8}([^\W\d][\w .-]{0,40}?) ?(?:=>?|:(?!//))\s*""")
_SPACED_PAIR = re.compile(r"""(?<![^\s])([\w.-]{1,40})=("[^"]*"|'[^']*'|\S*)""")

Fields = dict[tuple[str, ...], list[str]]
"""The values at each path of keys. A list adds nothing to the path, so its items share one."""


def _document(text: str) -> object:
    if text.startswith(("{", "[")):
        try:
            # Numbers stay as they are written.
            return json.loads(text, parse_float=str, parse_int=str)
        except ValueError, RecursionError:
            try:
                with warnings.catch_warnings(action="ignore"):  # about a cell's odd backslashes
                    return ast.literal_eval(text)
            except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
                return None
    if re.fullmatch(r"[^\s;=]*=[^\s;]*", text) and re.search("[?&]", text):
        return [{key: value} for key, value in parse_qsl(text.split("?", 1)[-1].partition("#")[0])]
    _, *parts = _PAIR.split(text)
    pairs = max(list(zip(parts[::2], parts[1::2], strict=True)), _SPACED_PAIR.findall(text), key=len)
    return [{key: value.strip(" ;,|\n").strip("\"'")} for key, value in pairs] or None


def _gather(value: object, path: tuple[str, ...], found: Fields, depth: int = 0) -> None:
    if depth > DEEPEST:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            _gather(inner, (*path, str(key)), found, depth + 1)
    elif isinstance(value, list | tuple):
        for inner in value:
            _gather(inner, path, found, depth + 1)
    elif value is not None:
        found.setdefault(path, []).append(str(value).encode(errors="replace").decode())


@lru_cache(maxsize=256)
def _fields(text: str) -> Fields | None:
    document = _document(text) if len(text) <= LONGEST else None
    if document is None:
        return None if text else {}
    found: Fields = {}
    _gather(document, (), found)
    return found


def _one(path: tuple[str, ...], index: int, missing: str | None, found: Fields) -> str | None:
    items = found.get(path, [])
    return items[index] if -len(items) <= index < len(items) else missing


def _all(path: tuple[str, ...], join: str, found: Fields) -> str:
    return join.join(found.get(path, []))


def _count(path: tuple[str, ...], found: Fields) -> str:
    return str(len(found.get(path, [])))


def fields_in(cell: Term[str], rows: Sequence[Input], outputs: Sequence[str]) -> Iterator[Term[str]]:
    """Yield the fields that every output holds. A field is found by its key, wherever it stands."""
    reader = cell.then(_fields, "{}", 0).sharing("fields", 0.5)
    documents = [found for row in rows if (found := reader.run(row)) is not None]
    if len(documents) < len(rows):
        return
    for path in list(dict.fromkeys(path for found in documents for path in found))[:200]:
        name = f"{quoted('.'.join(path))} field" if path else "item"
        sizes = [len(found.get(path, [])) for found in documents]
        # Until an example lacks the field, a row that lacks it gets no answer.
        missing = None if min(sizes) else ""
        which = ("first ", "last ", "2nd ") if max(sizes) > 1 else ("",)
        terms = [
            reader.then(partial(_one, path, index, missing), f"the {nth}{name} of {{}}", 0.5 + abs(index))
            for nth, index in zip(which, (0, -1, 1), strict=False)
        ]
        for join in _JOINS if max(sizes) > 1 else ():
            terms.append(
                reader.then(partial(_all, path, join), f"each {name} of {{}}, joined by {quoted(join)}", 1.5)
            )
        if len(set(sizes)) > 1:
            terms.append(reader.then(partial(_count, path), f"the number of {name}s in {{}}", 3))
        for term in terms:
            if all(
                (term.run(row) or "").lower() in out.lower() for row, out in zip(rows, outputs, strict=True)
            ):
                yield term
