"""Conversions between units of measure, by Pint."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache, partial
from itertools import permutations
from typing import Any, NamedTuple

from wrangler.rules.numbers.reading import amount, amounts, fraction
from wrangler.rules.terms import Term
from wrangler.task import Input

UNUSUAL = "the unit has more than one meaning, and no example has it; type a row that does"
SEVERAL = "the row has more than one measure, or a range; type this row"

LONGEST = 160
"""In a longer example, a number before a short word is rarely a measure."""

_FAMILIES = (
    "meter centimeter millimeter kilometer inch foot yard mile nautical_mile",
    "kilogram gram milligram tonne ounce pound stone short_ton",
    "liter milliliter gallon imperial_gallon quart pint cup fluid_ounce tablespoon teaspoon m**3 ft**3",
    "m**2 km**2 ft**2 mile**2 acre hectare",
    "km/h m/s mph knot ft/s",
    "second millisecond minute hour day week year",
    "degC degF kelvin",
    "pascal kilopascal bar psi atmosphere mmHg",
    "joule kilojoule calorie kilocalorie kWh BTU",
    "watt kilowatt megawatt horsepower",
    "byte bit kilobyte megabyte gigabyte terabyte kibibyte mebibyte gibibyte",
    "degree radian",
)
_SPELLINGS = {
    "millimeter": "mm",
    "centimeter": "cm",
    "meter": "m mtr metre",
    "kilometer": "km",
    "inch": 'in inches " ″ ”',
    "foot": "ft feet ' ′ ’",
    "yard": "yd",
    "mile": "mi",
    "nautical_mile": "nmi",
    "microgram": "mcg µg μg ug",
    "milligram": "mg",
    "gram": "g gr gm grm",
    "kilogram": "kg kilo",
    "tonne": "t mt",
    "ounce": "oz",
    "pound": "lb",
    "stone": "st",
    "milliliter": "ml cc",
    "centiliter": "cl",
    "deciliter": "dl",
    "liter": "l lt ltr litre",
    "fluid_ounce": "floz oz",
    "pint": "pt",
    "quart": "qt",
    "gallon": "gal",
    "cup": "c",
    "tablespoon": "tbsp tbs",
    "teaspoon": "tsp",
    "ft**2": "sqft sf",
    "m**2": "sqm",
    "km**2": "sqkm",
    "mile**2": "sqmi",
    "yard**2": "sqyd sqyard",
    "acre": "ac",
    "hectare": "ha",
    "km/h": "kph kmh kmph",
    "knot": "kt kn",
    "millisecond": "ms",
    "second": "s sec",
    "minute": "m min",
    "hour": "h hr",
    "degC": "c",
    "degF": "f",
    "kelvin": "k",
    "kilobyte": "kb k",
    "megabyte": "mb m",
    "gigabyte": "gb g",
    "terabyte": "tb t",
    "byte": "b",
    "kilowatt": "kw",
    "megawatt": "mw",
    "horsepower": "hp bhp",
}
_EVERYDAY: dict[str, list[str]] = {}
"""What a spelling means in any case, likeliest first. To Pint, ML is a megalitre and gr a grain."""
for _unit, _spelled in _SPELLINGS.items():
    for _name in [_unit, *_spelled.split()]:
        _EVERYDAY.setdefault(_name, []).append(_unit)
_SYSTEMS: dict[str, dict[str, str]] = {
    "": {},
    " (1024 to the kilobyte)": {f"{a}byte": f"{a[:2]}bibyte" for a in ("kilo", "mega", "giga", "tera")},
    " (imperial)": {name: f"imperial_{name}" for name in ("fluid_ounce", "pint", "quart", "gallon")},
}
_DOUBTFUL = re.compile(r"(?i:tons?|cal|cups?)|[KMGT]b|mW")

_NUMBER = r"(?:\d+[ -])?\d+/\d+|\d*\s?[¼-¾⅐-⅞]|\d+(?:[.,]\d+)*|\.\d+"
_UNIT = r"""(?:(?i:sq|fl)\.? ?|[°º] ?)?[^\W\d²³]+(?:/[a-z]+)?(?:[²³]|[23](?![\d.,]|\s?[a-z]))?|''|['"′″’”]"""
_MEASURE = re.compile(rf"((?<![\w'\"′’])-)?(?<![\d.,])({_NUMBER})[\s-]?(?![x×]\s?\d)({_UNIT})")
_ASKED = re.compile(rf"\s(?:to |in )?({_UNIT})$")
_PACK = re.compile(r"(?i)(?<![\d.,])(\d{1,4})\s?[x×*]\s?$")


class Scale(NamedTuple):
    """A unit, as the line that takes its amounts to base units."""

    dimension: str
    factor: Decimal
    zero: Decimal


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=1024)
def _scale(name: str) -> Scale | None:
    import pint

    # Pint would evaluate anything else as an expression.
    if not re.fullmatch(r"[A-Za-zµμ_]+(?:/[a-z]+)?(?:\*\*)?[23²³]?", name):
        return None
    try:
        powered = re.sub(r"(?<=[a-z])([23])$", r"**\1", name)
        zero, one = (_registry().Quantity(size, powered).to_base_units() for size in (0.0, 1.0))
    except pint.PintError, ValueError, TypeError, AttributeError:
        return None
    factor = Decimal(f"{one.magnitude - zero.magnitude:.13g}")
    return Scale(str(one.units), factor, Decimal(f"{zero.magnitude:.13g}"))


def _everyday(unit: str) -> list[str]:
    key = re.sub(r"[°º. ]", "", unit.lower().replace("''", '"'))
    return _EVERYDAY.get(key) or _EVERYDAY.get(key.removesuffix("s"), [])


@lru_cache(maxsize=1024)
def _senses(unit: str, system: str) -> list[Scale]:
    bare = unit.lstrip("°º ")
    names = _everyday(unit) or [bare, bare.lower(), bare.upper()]
    return [scale for name in names if (scale := _scale(_SYSTEMS[system].get(name, name)))]


@cache
def conversions() -> list[tuple[Decimal, Decimal, str]]:
    """Return the factor, offset and name of each conversion between everyday units."""
    found = []
    for family in _FAMILIES:
        for old, new in permutations(family.split(), 2):
            if (source := _scale(old)) and (target := _scale(new)):
                words = f"converted from {old} to {new}".replace("_", " ")
                found.append(
                    (source.factor / target.factor, (source.zero - target.zero) / target.factor, words)
                )
    return found


class Measure(NamedTuple):
    size: Decimal
    """In base units."""
    units: tuple[str, ...]
    alone: bool


@lru_cache(maxsize=1024)
def _measure(text: str, dimension: str, system: str) -> Measure | None:
    """Read the first measure of a dimension, with its smaller units (5 ft 3 in) and its count (6 x 33 cl)."""
    text = re.sub(r"(?<=\d['′’])([ -]?\d\d?)$", r'\1"', text[: 2 * LONGEST])
    found = [
        (match, scale)
        for match in _MEASURE.finditer(text)
        if (scale := next((s for s in _senses(match[3], system) if s.dimension == dimension), None))
    ]
    run = found[:1]
    for match, scale in found[1:]:
        if scale.factor >= run[-1][1].factor or text[run[-1][0].end() : match.start()].strip(" -.and"):
            break
        run.append((match, scale))
    sizes = [size * scale.factor for match, scale in run if (size := fraction(match[2])) is not None]
    if not run or len(sizes) < len(run):
        return None
    (first, scale), before, after = run[0], text[: run[0][0].start()], text[run[-1][0].end() :]
    pack = _PACK.search(before) or re.match(r"(?i)\s?[x×*]\s?(\d{1,4})$", after)
    total = sum(sizes, Decimal(0)) * (-1 if first[1] else 1) * (int(pack[1]) if pack else 1) + scale.zero
    ranged = re.search(r"\d\s?(?:[-–]|to)\s?$", before) or (first[1] and re.search(r"\d\s$", before))
    return Measure(total, tuple(match[3] for match, _ in run), len(run) == len(found) and not ranged)


def _text(row: Input) -> str:
    return " ".join(row).strip()


def _converted(target: Scale, system: str, row: Input) -> Decimal | None:
    measure = _measure(_text(row), target.dimension, system)
    return measure and Decimal(f"{(measure.size - target.zero) / target.factor:.11g}")


def _as_asked(row: Input) -> Decimal | None:
    """Convert a measure to the unit that the row ends with."""
    asked = _ASKED.search(text := _text(row))
    senses = _senses(asked[1], "") if asked else []
    rest = (text[: asked.start()] if asked else "",)
    return next((size for target in senses if (size := _converted(target, "", rest)) is not None), None)


def _unusual(shown: set[str], dimension: str, row: Input) -> int:
    measure = _measure(_text(row), dimension, "")
    unseen = [unit for unit in measure.units if unit not in shown] if measure else []
    return max(
        (2 if _DOUBTFUL.fullmatch(unit) else len(unit) < 4 and not _everyday(unit) for unit in unseen),
        default=0,
    )


def _several(dimension: str, row: Input) -> int:
    measure = _measure(_text(row), dimension, "")
    return int(measure is not None and not measure.alone)


def measures(rows: Sequence[Input], outputs: Sequence[str]) -> Iterator[Term[Decimal]]:
    """Yield the rows' measures in other units, if the rows have measures and the outputs hold new numbers."""
    texts = list(map(_text, rows))
    if max(map(len, texts)) > LONGEST:
        return
    # Among other words, only an everyday unit is worth loading Pint for.
    units = [[m[3] for m in _MEASURE.finditer(t) if _everyday(m[3]) or m.start() == 0] for t in texts]
    written = [amount(output) for output in outputs]
    if not all(units) or None in written:
        return
    if all(number in amounts(text) for number, text in zip(written, texts, strict=True)):
        return
    yield Term(_as_asked, "the measure in the unit that the row names", 2, "arithmetic")
    dimensions = {scale.dimension for unit in units[0] for scale in _senses(unit, "")}
    dimensions.discard("second")  # lengths of time have their own reader
    named = [match[3] for match in _MEASURE.finditer(outputs[0])]
    shown = {unit for each in units for unit in each}
    for unit in [*named, *" ".join(_FAMILIES).split()]:
        for system, changed in _SYSTEMS.items():
            for target in _senses(unit, system):
                if target.dimension in dimensions and _bears_on(changed, target):
                    words = f"the measure in {unit.replace('_', ' ').replace('**', '^')}{system}"
                    bits = (1.5 if unit in named else 2.5) + 2 * ("imperial" in system)
                    term = Term(partial(_converted, target, system), words, bits, "arithmetic")
                    term = term.risking(UNUSUAL, partial(_unusual, shown, target.dimension))
                    several = partial(_several, target.dimension)
                    yield term if any(map(several, rows)) else term.risking(SEVERAL, several)


def _bears_on(changed: dict[str, str], target: Scale) -> bool:
    return all(scale.dimension == target.dimension for name in changed for scale in _senses(name, ""))
