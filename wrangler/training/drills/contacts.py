"""Drills on names, e-mails, phones and addresses."""

import unicodedata
from collections.abc import Callable
from random import Random

from wrangler.training.drills import vocabulary as words
from wrangler.training.drills.family import Family, Pair, Pattern, digits, mix, one_of

Fields = dict[str, str]
_CASES: list[Callable[[str], str]] = [str, str.upper, str.lower]
_NAMES = [
    "{given} {family}",
    "{family}, {given}",
    "{given} {middle[0]}. {family}",
    "{title} {given} {family}",
]
_NAMES += ["{given} {middle} {family}", "{given} {family}, {suffix}", "{given} {family} {suffix}"]
_PHONES = ["({area}) {mid}-{end}", "{area}-{mid}-{end}", "{area}.{mid}.{end}", "{area}{mid}{end}"]
_PHONES += ["+1 {area} {mid} {end}", "1-{area}-{mid}-{end}", "+1{area}{mid}{end}"]
_ADDRESSES = [
    "{number} {street} {kind}, {city}, {state} {zip}",
    "{number} {street} {kind} {city} {state} {zip}",
    "{number} {street} {kind}, Apt {flat}, {city}, {state} {zip}",
    "{company}, {number} {street} {kind}, {city} {state}, {zip}",
]


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if c.isascii() and c.isalpha())


def _contacts(rng: Random) -> Callable[[], Fields]:
    odd_share = rng.choice([0, 0.1, 0.3])

    def contact() -> Fields:
        given, middle = rng.sample(words.GIVEN, 2)
        family = rng.choice(words.ODD_FAMILY if rng.random() < odd_share else words.FAMILY)
        company, (city, state, state_name) = rng.choice(words.COMPANIES), rng.choice(words.US_CITIES)
        kind, long_kind = rng.choice(list(words.STREET_KINDS.items()))
        return {
            **{"given": given, "middle": middle, "family": family, "FAMILY": family.upper()},
            **{
                "title": rng.choice(["Dr.", "Mr", "Ms.", "Prof."]),
                "suffix": rng.choice(["Jr.", "III", "PhD"]),
            },
            **{"first": _plain(given), "last": _plain(family), "company": company, "host": _plain(company)},
            **{"tld": rng.choice(["com", "com", "org", "io", "co.uk"]), "flat": str(rng.randint(1, 40))},
            **{"area": rng.choice(["212", "303", "415", "512", "617", "702", "808"]), "end": digits(rng, 4)},
            **{"mid": str(rng.randint(220, 899)), "zip": digits(rng, 5), "number": str(rng.randint(1, 9000))},
            **{"street": rng.choice(words.STREETS), "kind": kind, "long_kind": long_kind},
            **{"city": city, "state": state, "state_name": state_name},
        }

    return contact


def _rewrite(rng: Random, inputs: list[str], outputs: dict[str, str], cases: bool = False) -> Pattern:
    """Show a contact through one of `inputs`, where a tab parts the cells, and ask for one of `outputs`."""
    contact, form = _contacts(rng), mix(rng, inputs)
    case = mix(rng, _CASES if cases else _CASES[:1])
    what, output = rng.choice(list(outputs.items()))

    def row() -> Pair:
        fields = contact()
        return tuple(case()(form().format_map(fields)).split("\t")), output.format_map(fields)

    return Pattern(f"Give the {what}.", row)


def name_part(rng: Random) -> Pattern:
    return _rewrite(
        rng, _NAMES, {"first name": "{given}", "last name": "{family}", "surname in capitals": "{FAMILY}"}
    )


def name_format(rng: Random) -> Pattern:
    outputs = {"name as Last, First": "{family}, {given}", "initial and last name": "{given[0]}. {family}"}
    outputs |= {
        "first name and last initial": "{given} {family[0]}.",
        "two initials": "{given[0]}{FAMILY[0]}",
    }
    return _rewrite(rng, _NAMES, outputs)


def name_case(rng: Random) -> Pattern:
    return _rewrite(rng, _NAMES[:2], {"first and last name, capitalised": "{given} {family}"}, cases=True)


def name_join(rng: Random) -> Pattern:
    outputs = {"full name": "{given} {family}", "greeting": "Dear {given[0]}. {family} of {company},"}
    return _rewrite(
        rng, ["{given}\t{family}\t{company}"], outputs | {"badge": "{FAMILY}, {given} ({company})"}
    )


def email_part(rng: Random) -> Pattern:
    inputs = ["{first}.{last}@{host}.{tld}", "{first[0]}{last}{flat}@{host}.{tld}", "{first}@{host}.{tld}"]
    inputs += ["{given} {family} <{last}@{host}.{tld}>", "mailto:{first}_{last}@{host}.{tld}"]
    return _rewrite(
        rng, inputs, {"domain": "{host}.{tld}", "company in the address": "{host}", "ending": ".{tld}"}
    )


def email_make(rng: Random) -> Pattern:
    outputs = {
        "e-mail as first.last at example.com": "{first}.{last}@example.com",
        "login": "{first[0]}{last}",
    }
    return _rewrite(
        rng, _NAMES[:3], outputs | {"e-mail as last_f at example.org": "{last}_{first[0]}@example.org"}
    )


def email_in_text(rng: Random) -> Pattern:
    frames = ["write to {} for a quote", "{{given}} ({})", "Contact: {}, {{area}}-{{mid}}-{{end}}", "cc {}."]
    email = "{first}@{host}.{tld}"
    return _rewrite(rng, [frame.format(email) for frame in frames], {"e-mail address": email})


def phone_format(rng: Random) -> Pattern:
    outputs = {f"number as {form.format(area='AAA', mid='BBB', end='CCCC')}": form for form in _PHONES}
    return _rewrite(rng, _PHONES, outputs)


def phone_part(rng: Random) -> Pattern:
    inputs = [*_PHONES, "{given}: {area}-{mid}-{end} ext. {flat}", "call ({area}) {mid} {end} after 5"]
    outputs = {"area code": "{area}", "local number": "{mid}-{end}", "number, masked": "XXX-XXX-{end}"}
    return _rewrite(rng, inputs, outputs)


def address_part(rng: Random) -> Pattern:
    outputs = {"city": "{city}", "state code": "{state}", "ZIP code": "{zip}", "house number": "{number}"}
    return _rewrite(rng, _ADDRESSES, outputs | {"street address": "{number} {street} {kind}"})


def address_spelt_out(rng: Random) -> Pattern:
    outputs = {"street, spelt out": "{street} {long_kind}", "city and state name": "{city}, {state_name}"}
    return _rewrite(rng, _ADDRESSES, outputs, cases=True)


def company_name(rng: Random) -> Pattern:
    ending = mix(rng, [" Inc.", ", LLC", " Ltd", " GmbH", "", " Corp"])
    return one_of(
        rng, lambda: rng.choice(words.COMPANIES), lambda name: name + ending(), name_without_legal_form=str
    )


FAMILIES: dict[str, list[Family]] = {
    "names": [name_part, name_format, name_case, name_join, company_name],
    "emails": [email_part, email_make, email_in_text],
    "phones": [phone_format, phone_part],
    "addresses": [address_part, address_spelt_out],
}
