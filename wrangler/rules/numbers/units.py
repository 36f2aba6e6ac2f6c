"""Conversions between units of measure, by Pint."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache, partial
from itertools import permutations
from typing import Any, NamedTuple

from wrangler.rules.numbers.reading import amount
from wrangler.rules.terms import Term
from wrangler.task import Input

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
    "watt kilowatt horsepower",
    "byte bit kilobyte megabyte gigabyte kibibyte mebibyte gibibyte",
    "degree radian",
)
_EVERYDAY = {
    "'": "ft",
    "′": "ft",
    '"': "in",
    "″": "in",
    "c": "degC",
    "f": "degF",
    "kph": "km/h",
    "st": "stone",
}
_UNIT = r"""[°º]?[^\W\d]+(?:/[a-z]+)?[23²³]?(?!\d)|['"′″]"""
_MEASURE = re.compile(rf"(-?\d[\d.,]*)\s*({_UNIT})")
_MEASURES = re.compile(rf"(?:-?\d[\d.,]*\s*(?:{_UNIT})(?![^\W\d])\W*){{1,3}}(?:(?:to|in) )?({_UNIT})?")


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
def _scale(unit: str) -> Scale | None:
    import pint

    bare = unit.lstrip("°º")
    for name in (_EVERYDAY.get(bare.lower(), bare), bare.lower(), bare.upper()):
        try:
            powered = re.sub(r"(?<=[a-z])([23])$", r"**\1", name)
            zero, one = (_registry().Quantity(size, powered).to_base_units() for size in (0.0, 1.0))
        except (pint.PintError, ValueError, TypeError, AttributeError):
            continue
        factor = Decimal(f"{one.magnitude - zero.magnitude:.13g}")
        return Scale(str(one.units), factor, Decimal(f"{zero.magnitude:.13g}"))
    return None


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


def _measure(row: Input, unit: str | None) -> Decimal | None:
    """Add up a row's measures, such as 5 ft 3 in, in `unit` or else in the unit that the row ends with."""
    text = " ".join(row).strip()
    whole = _MEASURES.fullmatch(text)
    target = _scale(unit or whole[1]) if whole and (unit or whole[1]) else None
    if target is None:
        return None
    total = Decimal(0)
    for digits, name in _MEASURE.findall(text):
        size, source = amount(digits), _scale(name)
        if size is None or source is None or source.dimension != target.dimension:
            return None
        total += size * source.factor + source.zero
    return Decimal(f"{(total - target.zero) / target.factor:.11g}")


def measures(rows: Sequence[Input], outputs: Sequence[str]) -> Iterator[Term[Decimal]]:
    """Yield the rows' measures in other units, if the rows are measures and the outputs hold new numbers."""
    texts = [" ".join(row).strip() for row in rows]
    if not all(len(text) < 60 and _MEASURES.fullmatch(text) for text in texts):
        return
    if all(
        amount(text) == amount(output) or amount(output) is None
        for text, output in zip(texts, outputs, strict=True)
    ):
        return
    source = _scale(_MEASURE.findall(texts[0])[0][1])
    if source is None:
        return
    yield Term(partial(_measure, unit=None), "the measure in the unit that the row names", 2, "arithmetic")
    named = [unit for _, unit in _MEASURE.findall(outputs[0])]
    for unit in [*named, *" ".join(_FAMILIES).split()]:
        if (target := _scale(unit)) and target.dimension == source.dimension:
            words = f"the measure in {unit.replace('_', ' ')}"
            yield Term(partial(_measure, unit=unit), words, 2 if unit in named else 5, "arithmetic")
