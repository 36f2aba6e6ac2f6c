"""Drills whose answers are not in the row."""

from collections.abc import Sequence
from random import Random

from wrangler.training.drills import vocabulary as words
from wrangler.training.drills.family import Family, Pair, Pattern, capitals, digits


def _look_up(rng: Random, table: Sequence[Sequence[str]], *columns: str, keys: int = 1) -> Pattern:
    """Ask for one column of `table`, given one of its first `keys` columns."""
    given = rng.randrange(keys)
    wanted = rng.choice([n for n in range(len(columns)) if n != given])

    def row() -> Pair:
        entry = rng.choice(table)
        return entry[given], entry[wanted]

    return Pattern(f"Give the {columns[wanted]} for each {columns[given]}.", row)


def us_city(rng: Random) -> Pattern:
    return _look_up(rng, words.US_CITIES, "city", "state code", "state")


def us_state(rng: Random) -> Pattern:
    return _look_up(rng, [city[1:] for city in words.US_CITIES], "state code", "state", keys=2)


def world_city(rng: Random) -> Pattern:
    return _look_up(rng, words.WORLD_CITIES, "city", "country", "continent")


def country(rng: Random) -> Pattern:
    import pycountry

    table = sorted((c.name, c.alpha_2, c.alpha_3, c.numeric) for c in pycountry.countries)
    return _look_up(rng, table, "country", "two-letter code", "three-letter code", "ISO number", keys=3)


def language(rng: Random) -> Pattern:
    from babel import Locale

    codes = "ar cs da de el es fi fr he hi hu it ja ko nl pl pt ro ru sv th tr uk vi zh"
    table = [(code, Locale("en").languages[code], Locale("fr").languages[code]) for code in codes.split()]
    return _look_up(rng, table, "language code", "language", "French name", keys=3)


def element(rng: Random) -> Pattern:
    return _look_up(rng, words.ELEMENTS, "element", "symbol", "atomic number", keys=2)


def verb(rng: Random) -> Pattern:
    return _look_up(rng, words.VERBS, "verb", "past tense", "-ing form", keys=2)


def noun(rng: Random) -> Pattern:
    return _look_up(rng, words.NOUNS, "noun", "plural", "Spanish word", "kind of thing")


def private_table(rng: Random) -> Pattern:
    """Nothing can know these answers, and the assessor has to learn what that looks like."""
    keys = rng.choice([words.COMPANIES, words.PRODUCTS, words.FAMILY])
    table = [
        (key, capitals(rng, 1) + digits(rng, 3), rng.choice(words.GIVEN), digits(rng, 2)) for key in keys
    ]
    return _look_up(rng, table, "entry", "account", "owner", "shelf")


FAMILIES: dict[str, list[Family]] = {
    "knowledge": [us_city, us_state, world_city, country, language, element, verb, noun, private_table]
}
