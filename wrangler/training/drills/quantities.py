"""Drills on numbers and units."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from wrangler.training.drills.family import Family, Pair, Pattern, mix, one_of

_CONVERSIONS = [("km", "m", "1000"), ("g", "kg", "0.001"), ("in", "cm", "2.54"), ("h", "min", "60")]
_CONVERSIONS += [
    ("l", "ml", "1000"),
    ("mi", "km", "1.609344"),
    ("lb", "kg", "0.45359237"),
    ("cm", "m", "0.01"),
]
_UNITS = {
    "kg": "mass",
    "mg": "mass",
    "oz": "mass",
    "ml": "volume",
    "L": "volume",
    "km": "length",
    "ft": "length",
}
_UNITS |= {"mm": "length", "min": "time", "s": "time", "kW": "power"}


def _numbers(rng: Random) -> Callable[[], Decimal]:
    size, places, sign = mix(rng, [1, 2, 3, 4, 6]), mix(rng, [1, 2, 3]), rng.choice([[1], [1], [1, 1, 1, -1]])

    def number() -> Decimal:
        decimals = places()
        return Decimal(rng.choice(sign) * rng.randrange(1, 10 ** (size() + decimals))).scaleb(-decimals)

    return number


def _round(number: Decimal, step: str) -> Decimal:
    return (number / Decimal(step)).quantize(Decimal(1), ROUND_HALF_UP) * Decimal(step) + 0


def _short(number: Decimal) -> str:
    return f"{number.normalize():f}"


def rounding(rng: Random) -> Pattern:
    step = rng.choice(["1", "0.1", "0.01", "10", "5", "0.5", "100"])
    return one_of(rng, _numbers(rng), str, **{f"number_to_the_nearest_{step}": lambda n: _round(n, step)})


def number_format(rng: Random) -> Pattern:
    return one_of(
        rng,
        _numbers(rng),
        str,
        number_with_thousands_separators=lambda n: f"{n:,}",
        amount_in_dollars_and_cents=lambda n: (
            f"${_round(abs(n), '0.01'):,}" if n >= 0 else f"(${_round(-n, '0.01'):,})"
        ),
        number_with_a_decimal_comma=lambda n: str(n).replace(".", ","),
        percentage=lambda n: _short(n * 100) + "%",
        scientific_form=lambda n: f"{float(n):.2E}",
        whole_part=int,
    )


def amount(rng: Random) -> Pattern:
    form, marks = (
        mix(rng, ["${}", "{} EUR", "£ {}", "Total: {} kr", "{}", "only {}!"]),
        rng.choice([",.", ".,", " ,"]),
    )
    swap = str.maketrans(",.", marks)
    return one_of(
        rng,
        lambda: Decimal(rng.randrange(100, 10 ** rng.randint(3, 8))).scaleb(-2),
        lambda n: form().format(f"{n:,}".translate(swap)),
        plain_number=str,
        number_without_trailing_zeros=_short,
    )


def band(rng: Random) -> Pattern:
    width, limit = rng.choice([5, 10, 25]), rng.randrange(30, 70)
    asks = {
        f"range_of_{width}": lambda n: f"{n // width * width}-{n // width * width + width - 1}",
        f"result:_pass_from_{limit},_else_fail": lambda n: "pass" if n >= limit else "fail",
        "parity": lambda n: "odd" if n % 2 else "even",
    }
    return one_of(rng, lambda: rng.randrange(100), str, **asks)


def other_notation(rng: Random) -> Pattern:
    top = rng.choice([40, 256, 5000])
    return one_of(
        rng,
        lambda: rng.randrange(1, top),
        str,
        hexadecimal=lambda n: f"{n:X}",
        binary=lambda n: f"{n:b}",
        seconds_as_minutes_and_seconds=lambda n: f"{n // 60}:{n % 60:02}",
        inches_as_feet_and_inches=lambda n: f"{n // 12} ft {n % 12} in",
        square=lambda n: n * n,
    )


def abbreviated(rng: Random) -> Pattern:
    return one_of(
        rng,
        lambda: (Decimal(rng.randrange(10, 999)) / 10, rng.choice("KKMB")),
        lambda n: f"{n[0]}{n[1]}",
        full_number=lambda n: int(n[0] * 1000 ** " KMB".index(n[1])),
    )


def arithmetic(rng: Random) -> Pattern:
    top = rng.choice([12, 100, 2000])
    operations: dict[str, Callable[[int, int], int]] = {"sum": int.__add__, "difference": int.__sub__}
    operations |= {"product": int.__mul__, "larger": max}
    name, operation = rng.choice(list(operations.items()))

    def row() -> Pair:
        left, right = rng.randrange(1, top), rng.randrange(1, top)
        return (str(left), str(right)), str(operation(left, right))

    return Pattern(f"Give the {name} of the two.", row)


def unit_conversion(rng: Random) -> Pattern:
    (source, target, factor), number, gap = rng.choice(_CONVERSIONS), _numbers(rng), rng.choice(["", " "])
    asks = {f"amount_in_{target}": lambda n: f"{_short(_round(n * Decimal(factor), '0.01'))}{gap}{target}"}
    return one_of(rng, lambda: abs(number()), lambda n: f"{n}{gap}{source}", **asks)


def mixed_units(rng: Random) -> Pattern:
    scales = rng.choice(
        [{"g": 1, "kg": 1000}, {"mm": 1, "cm": 10, "m": 1000}, {"s": 1, "min": 60, "h": 3600}]
    )
    asks = {f"amount_in_{next(iter(scales))}": lambda size: size[0] * scales[size[1]]}
    return one_of(
        rng,
        lambda: (rng.randint(1, 90), rng.choice(list(scales))),
        lambda size: "{} {}".format(*size),
        **asks,
    )


def unit_part(rng: Random) -> Pattern:
    number, form = _numbers(rng), mix(rng, ["{}{}", "{} {}", "approx. {} {}", "{} {} (net)"])
    return one_of(
        rng,
        lambda: (abs(number()), rng.choice(list(_UNITS))),
        lambda size: form().format(*size),
        value=lambda size: size[0],
        unit=lambda size: size[1],
        quantity_measured=lambda size: _UNITS[size[1]],
    )


def temperature(rng: Random) -> Pattern:
    return one_of(
        rng,
        lambda: Decimal(rng.randint(-15, 45)),
        "{} °C".format,
        degrees_Fahrenheit=lambda degrees: f"{_short(degrees * 9 / 5 + 32)} °F",
        kelvins=lambda degrees: degrees + Decimal("273.15"),
    )


FAMILIES: dict[str, list[Family]] = {
    "numbers": [rounding, number_format, amount, band, other_notation, abbreviated, arithmetic],
    "units": [unit_conversion, mixed_units, unit_part, temperature],
}
