"""The tables that rules can look things up in, each built from a library on first use."""

import gettext
import mimetypes
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from http import HTTPStatus
from typing import Any, NamedTuple

from wrangler.rules.dates.vocabulary import LANGUAGES, MONTHS, WEEKDAYS, names

Record = dict[str, str]
"""One thing's facts by column. Columns that start with "~" are other spellings, for finding it only."""


class Table(NamedTuple):
    thing: str
    load: Callable[[], Iterator[Record]]
    keys: tuple[tuple[str, ...], ...]
    """Groups of columns that identify a record. A name matches the columns that start with it."""
    form: str
    """A pattern that a key must match, so that other texts never load the table."""
    bits: float
    wide: bool = True
    """Whether to leave it out of the first, quick search."""


def _countries() -> Iterator[Record]:
    import pycountry
    from babel import Locale

    english = Locale("en").territories
    for country in pycountry.countries:
        code = country.alpha_2
        yield {
            "2-letter code": code,
            "3-letter code": country.alpha_3,
            "numeric code": country.numeric,
            "name": english.get(code, country.name).replace("&", "and").replace("St.", "Saint"),
            "name in ISO 3166": country.name,
            "name in common use": getattr(country, "common_name", country.name),
            "name in full": getattr(country, "official_name", country.name),
            "flag": country.flag,
            "~": {"GB": "UK", "AE": "UAE", "NL": "Holland", "TR": "Turkey"}.get(code, ""),
        }


def _country_facts() -> Iterator[Record]:
    import countryinfo
    import phonenumbers
    import pycountry
    from babel import Locale
    from babel.numbers import get_territory_currencies

    infos: list[Any] = [country.info() for country in countryinfo.all_countries()]
    by_code = {info.get("ISO", {}).get("alpha2"): info for info in infos}
    locales = [Locale(language) for language in LANGUAGES]
    official = [
        gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [code], fallback=True) for code in LANGUAGES
    ]
    english = Locale("en")
    for record in _countries():
        code = record["2-letter code"]
        info = by_code.get(code, {})
        currency = "".join(get_territory_currencies(code)[:1])
        region = info.get("region") or ""
        southern = "South America" in (info.get("subregion"), info.get("intermediateregion"))
        record |= {
            "capital": info.get("capital") or "",
            "region": region,
            "subregion": info.get("subregion") or "",
            "continent": region if region != "Americas" else "South America" if southern else "North America",
            "nationality": info.get("demonym") or "",
            "internet domain": "".join((info.get("tld") or [])[:1]),
            "calling code": str(phonenumbers.country_code_for_region(code) or ""),
            "currency code": currency,
            "currency": english.currencies.get(currency, ""),
            "name in brief": info.get("name", record["name"]),
        }
        record["continent code"] = {"North America": "NA", "South America": "SA"}.get(
            record["continent"], region[:2].upper()
        )
        for locale, translation in zip(locales, official, strict=True):
            record[f"name ({locale})"] = locale.territories.get(code, "")
            record[f"name in ISO 3166 ({locale})"] = translation.gettext(record["name in ISO 3166"])
            record[f"~{locale}"] = translation.gettext(record["name in full"])
        yield record | {f"~{n}": spelling for n, spelling in enumerate(info.get("altSpellings") or [])}


def _regions(country: str | None = None) -> Iterator[Record]:
    import pycountry

    regions = [region for region in pycountry.subdivisions if country in (None, region.country_code)]
    for region in sorted(regions, key=lambda region: region.code):
        yield {
            "name": region.name,
            "short code": region.code[3:],
            "ISO code": region.code,
            "country": _country_names().get(region.country_code, ""),
            "country code": region.country_code,
        }


@cache
def _country_names() -> dict[str, str]:
    return {record["2-letter code"]: record["name"] for record in _countries()}


_DIVISIONS = {
    ("Northeast", "New England"): "CT ME MA NH RI VT",
    ("Northeast", "Middle Atlantic"): "NJ NY PA",
    ("Midwest", "East North Central"): "IL IN MI OH WI",
    ("Midwest", "West North Central"): "IA KS MN MO NE ND SD",
    ("South", "South Atlantic"): "DE DC FL GA MD NC SC VA WV",
    ("South", "East South Central"): "AL KY MS TN",
    ("South", "West South Central"): "AR LA OK TX",
    ("West", "Mountain"): "AZ CO ID MT NV NM UT WY",
    ("West", "Pacific"): "AK CA HI OR WA",
}


@cache
def _us_states() -> dict[str, Record]:
    states = {record["short code"]: record for record in _regions("US")}
    for (region, division), codes in _DIVISIONS.items():
        for code in codes.split():
            states[code] |= {"census region": region, "census division": division}
    # FIPS codes follow the alphabet, and skip five that were kept for territories.
    numbers = (number for number in range(1, 57) if number not in (3, 7, 14, 43, 52))
    for code in sorted(" ".join(_DIVISIONS.values()).split(), key=lambda code: states[code]["name"]):
        number = next(numbers)
        states[code] |= {"FIPS code": f"{number:02}", "FIPS code in short": str(number)}
    return states


def _north_america() -> Iterator[Record]:
    yield from _us_states().values()
    yield from _regions("CA")


def _currencies() -> Iterator[Record]:
    import pycountry
    from babel import Locale

    english = Locale("en")
    for currency in pycountry.currencies:
        code = currency.alpha_3
        yield {
            "code": code,
            "numeric code": currency.numeric,
            "name": english.currencies.get(code, currency.name),
            "name in ISO 4217": currency.name,
            "symbol": english.currency_symbols.get(code, code),
        }


def _languages() -> Iterator[Record]:
    import pycountry
    from babel import Locale

    locales = [Locale(code) for code in ("en", *LANGUAGES)]
    for language in pycountry.languages:
        if code := getattr(language, "alpha_2", ""):
            yield {
                "2-letter code": code,
                "3-letter code": language.alpha_3,
                "library code": getattr(language, "bibliographic", language.alpha_3),
                "name in ISO 639": language.name,
                "name in itself": next((own.languages[code] for own in locales if own.language == code), ""),
            } | {f"name ({locale})": locale.languages.get(code, "") for locale in locales}


def _calendar(field: str, english: list[str]) -> Callable[[], Iterator[Record]]:
    def load() -> Iterator[Record]:
        for index, name in enumerate(english):
            record = {"name": name, "name in short": name[:3], "number": str(index + 1)}
            for language in LANGUAGES:
                forms = [listed[index] for kind, listed in names(language) if kind == field]
                record |= {f"name ({language})": forms[2], f"name in short ({language})": forms[3]}
            yield record

    return load


def _colours() -> Iterator[Record]:
    import webcolors

    for name in webcolors.names():
        red, green, blue = map(str, webcolors.name_to_rgb(name))
        yield {
            "name": name,
            "code": webcolors.name_to_hex(name)[1:],
            "red": red,
            "green": green,
            "blue": blue,
        }


@lru_cache(maxsize=1 << 16)
def zip_code(text: str) -> Record | None:
    """Look up one code, since listing them all takes over a second."""
    import zipcodes

    if not re.fullmatch(r"[0-9]{5}(?:-[0-9]{4})?", text):
        return None
    for place in zipcodes.matching(text[:5]):  # type: ignore[no-untyped-call]
        return {
            "city": place["city"],
            "state code": place["state"],
            "state": _us_states().get(place["state"], {}).get("name", ""),
            "county": place["county"] or "",
            "time zone": place["timezone"] or "",
        }
    return None


def _file_types() -> Iterator[Record]:
    for extension, media_type in mimetypes.MimeTypes().types_map[True].items():
        yield {"extension": extension[1:], "media type": media_type}


def _statuses() -> Iterator[Record]:
    return ({"code": str(status.value), "phrase": status.phrase} for status in HTTPStatus)


_TEXT = r"[^\d/:@_=|{}\[\]]{2,80}"
_FEDERAL = ("BR", "IN", "MX", "DE", "CH", "IT", "ES")
_COUNTRY = ("2-letter", "3-letter", "name", "~")
TABLES = (
    Table("country", _countries, (_COUNTRY,), _TEXT, 3, wide=False),
    Table("state", _north_america, (("name", "short", "ISO"),), _TEXT, 3, wide=False),
    Table("state", _north_america, (("FIPS",),), r"\d\d?", 5),
    Table("Australian state", partial(_regions, "AU"), (("name", "short", "ISO"),), _TEXT, 4, wide=False),
    Table("country", _country_facts, (_COUNTRY, ("capital",), ("nationality",), ("internet",)), _TEXT, 3.5),
    Table("country", _country_facts, (("numeric",), ("calling",)), r"\+?\d{1,3}", 5),
    # A table for each country, since they share short codes.
    *(Table("state", partial(_regions, code), (("name", "short"),), _TEXT, 5) for code in _FEDERAL),
    Table("region", _regions, (("name", "ISO"),), r"\D{2}[^/:@_=|{}]{2,60}", 5),
    Table("currency", _currencies, (("code", "name", "symbol"),), r"\D{1,60}", 3.5),
    Table("language", _languages, (("2-letter", "3-letter", "library", "name"),), _TEXT, 3.5),
    Table("month", _calendar("month", MONTHS), (("name",),), r"\D{2,15}", 3.5),
    Table("weekday", _calendar("weekday", WEEKDAYS), (("name", "number"),), r"\D{2,15}|[1-7]", 3.5),
    Table("colour", _colours, (("name", "code"),), r"#?[\w ]{3,24}", 5),
    Table("file type", _file_types, (("extension", "media"),), r"\.?[\w/+-]{1,30}", 5),
    Table("HTTP status", _statuses, (("code", "phrase"),), r"[1-5]\d\d|\D{2,30}", 5),
)
