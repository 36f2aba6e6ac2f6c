"""The short forms of addresses and companies. A word changes only where it has that sense."""

import re
from collections.abc import Iterator
from functools import partial

from wrangler.rules.text.rewrites import Rewrite

EITHER_SENSE = "a short form here, such as St or Dr, has two meanings; type this row"

_STREET, _UNIT, _DIRECTION, _COMPANY, _NUMBER, _NAME, _EDGE = "SUDCNW,"
_FORMS = {
    _STREET: "Street St, Avenue Ave, Road Rd, Boulevard Blvd, Drive Dr, Lane Ln, Court Ct, Place Pl, "
    "Square Sq, Terrace Ter, Circle Cir, Parkway Pkwy, Highway Hwy, Trail Trl, Crescent Cres, Freeway Fwy, "
    "Expressway Expy, Turnpike Tpke",
    _UNIT: "Suite Ste, Apartment Apt, Floor Fl, Building Bldg, Room Rm",
    _DIRECTION: "North N, South S, East E, West W, Northeast NE, Northwest NW, Southeast SE, Southwest SW",
    _COMPANY: "Company Co, Corporation Corp, Incorporated Inc, Limited Ltd",
}
_PAIRS = [(kind, *pair.split()) for kind, pairs in _FORMS.items() for pair in pairs.split(", ")]
_KINDS = {word.lower(): kind for kind, *pair in _PAIRS for word in pair}
_SHORTER = {long.lower(): short for _, long, short in _PAIRS}
_LONGER = {short.lower(): long for _, long, short in _PAIRS}
_TOKENS = re.compile(r"[\w'’-]+\.?|[,;\n]")
_STATE = re.compile(r"(?:CT|FL|CO|NE)(?: +\d{5}\b|\W*$)")


def _key(token: str) -> str:
    return token.lower().rstrip(".")


def _kind(token: str) -> str:
    if token in ",;\n":
        return _EDGE
    return _NUMBER if re.fullmatch(r"[\d-]+[A-Za-z]?", token) else _KINDS.get(_key(token), _NAME)


def _in_its_sense(token: str, before: str, after: str) -> bool:
    """Judge a word by the kinds of the words on either side, as far as the commas."""
    kind = _kind(token)
    if kind == _STREET and _key(token) in ("st", "dr") and after.startswith(_NAME):
        # A saint or a doctor starts a name, or has the street's type still to come.
        return before.endswith(_NAME) and not re.match(f"{_NAME}+{_STREET}", after)
    if kind == _DIRECTION:
        # The E of "E St" and the S of "Harry S Truman" are names.
        return not before.endswith(_NAME) and not re.fullmatch(f"{_STREET}(?:[^{_NUMBER}{_NAME}].*)?", after)
    if kind == _UNIT:
        return bool(before) or not after.startswith(_NAME) or _key(token) != "ste"
    return bool(before) or kind != _COMPANY


def _words(text: str) -> Iterator[tuple[re.Match[str], str, str]]:
    """Yield each word that has another form, with the kinds of the words before and after it."""
    tokens = list(_TOKENS.finditer(text))
    kinds = "".join(_kind(token[0]) for token in tokens)
    for at, token in enumerate(tokens):
        before = kinds[max(at - 8, 0) : at].rpartition(_EDGE)[2]
        state = _STATE.match(text, token.start()) and (not before or text[token.end() :].strip())
        if _key(token[0]) in _KINDS and not state:
            yield token, before, kinds[at + 1 : at + 9].partition(_EDGE)[0]


def _changed(forms: dict[str, str], text: str) -> str:
    pieces, at = [], 0
    for token, before, after in _words(text):
        new = forms.get(_key(token[0]))
        if new and _in_its_sense(token[0], before, after):
            capitals = token[0].isupper() and (text.isupper() or len(_key(token[0])) > 2)
            pieces += [
                text[at : token.start()],
                new.upper() if capitals else new.lower() if token[0].islower() else new,
            ]
            at = token.end()
    return "".join(pieces) + text[at:]


def _either_sense(text: str) -> int:
    """Between two names, as in "9 Main St Albans", the order of the words does not tell."""
    return any(
        _key(token[0]) in ("st", "dr") and before.endswith(_NAME) and after.startswith(_NAME)
        for token, before, after in _words(text)
    )


SHORT_FORMS = (
    Rewrite(partial(_changed, _SHORTER), "{} with address and company words shortened", 7),
    Rewrite(
        partial(_changed, _LONGER),
        "{} with address and company words in full",
        7,
        doubt=(EITHER_SENSE, _either_sense),
    ),
)
