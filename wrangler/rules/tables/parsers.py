"""The parts of texts that a library knows how to read: web addresses, phone numbers and street addresses."""

import ipaddress
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from operator import methodcaller
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from wrangler.rules.tables.catalogue import Record
from wrangler.rules.tables.fields import fields_in
from wrangler.rules.terms import Term, values
from wrangler.task import Input

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


class Parser(NamedTuple):
    parse: Callable[[str], Record | None]
    form: str
    """A pattern that every example must hold before the library is loaded."""
    bits: float
    kind: str = "text"
    wide: bool = True


@cache
def _suffixes() -> PublicSuffixList:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=True)


@lru_cache(maxsize=256)
def _web_address(text: str) -> Record | None:
    try:
        url = urlsplit(text if "//" in text else "//" + text)
    except ValueError:
        return None
    host = url.hostname or ""
    domain = _suffixes().privatesuffix(host) if "." in host else None
    if not domain:
        return None
    name, _, suffix = domain.partition(".")
    return {
        "host": host,
        "host without www": host.removeprefix("www."),
        "registered domain": domain,
        "site name": name,
        "domain suffix": suffix,
        "subdomain": host.removesuffix(domain).rstrip("."),
        "path": url.path,
        "query": url.query,
        "file name": url.path.rpartition("/")[2],
    }


def _network(text: str) -> Record | None:
    try:
        address = ipaddress.ip_interface(text)
    except ValueError:
        return None
    return {
        "first address": str(address.network.network_address),
        "last address": str(address.network.broadcast_address),
        "network mask": str(address.netmask),
        "short form": address.ip.compressed,
        "long form": address.ip.exploded,
    }


@lru_cache(maxsize=256)
def _phone(home: str, text: str) -> Record | None:
    import phonenumbers
    from babel import Locale

    try:
        number = phonenumbers.parse(text, home)
    except phonenumbers.NumberParseException:
        return None
    if not phonenumbers.is_possible_number(number):
        return None
    forms = phonenumbers.PhoneNumberFormat
    region = phonenumbers.region_code_for_number(number) or phonenumbers.region_code_for_country_code(
        number.country_code or 0
    )
    return {
        "E.164 form": phonenumbers.format_number(number, forms.E164),
        "international form": phonenumbers.format_number(number, forms.INTERNATIONAL),
        "national form": phonenumbers.format_number(number, forms.NATIONAL),
        "link form": phonenumbers.format_number(number, forms.RFC3966),
        "calling code": str(number.country_code),
        "national number": phonenumbers.national_significant_number(number),
        "country code": region,
        "country": Locale("en").territories.get(region, ""),
    }


def _phone_in_region(row: Input) -> Record | None:
    """Read a phone number whose country is given by a code in another cell."""
    codes = [cell.strip().upper() for cell in row if re.fullmatch(r"\s*[A-Za-z]{2}\s*", cell)]
    return _phone(codes[0], max(row, key=len)) if codes else None


_ADDRESS_PARTS = {
    "house number": ("AddressNumber",),
    "street": ("StreetName",),
    "bare street name": ("StreetName ",),
    "street type": ("StreetNamePostType",),
    "street line": ("AddressNumber", "StreetName", "USPSBox"),
    "street line and unit": ("AddressNumber", "StreetName", "USPSBox", "Occupancy", "Subaddress"),
    "unit": ("Occupancy",),
    "unit number": ("OccupancyIdentifier",),
    "city": ("PlaceName",),
    "state": ("StateName",),
    "ZIP code": ("ZipCode",),
    "addressee": ("Recipient",),
}


@lru_cache(maxsize=256)
def _street_address(text: str) -> Record | None:
    import usaddress  # type: ignore[import-untyped]

    tagged = usaddress.parse(text[:300])
    return {
        part: " ".join(word for word, label in tagged if f"{label} ".startswith(labels)).strip(" ,;\n")
        for part, labels in _ADDRESS_PARTS.items()
    }


_PHONE = r"^\D{0,8}(?:\d\D{0,3}){7,17}$"
_HOMES = ("US", "GB", "DE", "FR", "IN", "AU", "ES", "IT", "NL", "BR")
_PARSERS = (
    Parser(_web_address, r"^(?:\w+://|[\w.+-]+@)?(?:[\w-]+\.)+[a-z]{2,}(?:[:/?#]\S*)?$", 4.5, wide=False),
    Parser(_network, r"^[\da-f]*[.:][\da-f.:]+(?:/\d+)?$", 5),
    Parser(_street_address, r"(?i)^(?=.{10,200}$).*?(?:\b\d+\w? +[\w.]+ +[a-z]|\bbox \d)", 5.5),
    *(Parser(partial(_phone, home), _PHONE, 5 + 2 * bool(n), "table") for n, home in enumerate(_HOMES)),
)


def parsed_parts(
    cells: Sequence[Term[str]], rows: Sequence[Input], outputs: Sequence[str], wide: bool
) -> Iterator[Term[str]]:
    """Yield the parts that every output holds."""
    readers: list[Term[Record]] = []
    for cell in cells:
        yield from fields_in(cell, rows, outputs)
        texts = [(cell.run(row) or "")[:300].replace("\n", " ") for row in rows]
        for parser in _PARSERS:
            # Real columns have odd rows, so most examples having the form is enough.
            if (wide or not parser.wide) and 2 * sum(bool(re.search(parser.form, t)) for t in texts) > len(
                texts
            ):
                readers.append(
                    cell.then(parser.parse, "{}", 0, parser.kind, [","]).sharing(parser.form, parser.bits)
                )
    if wide and any(re.search(_PHONE, cell) for cell in rows[0]):
        readers.append(Term(_phone_in_region, "the phone number", 3, "table"))
    for reader in readers:
        records = values(reader, rows)
        for part in records[0] if records else ():
            if all(
                record[part].lower() in out.lower()
                for record, out in zip(records or (), outputs, strict=True)
            ):
                yield reader.then(methodcaller("get", part), f"the {part} of {{}}", 1)
