"""Drills on notes in people's own words, where a rule can only fit by accident."""

from collections.abc import Sequence
from random import Random

from wrangler.training.drills import vocabulary as words
from wrangler.training.drills.family import Family, Pair, Pattern

_ASIDES = [
    *("urgent", "see the last e-mail", "no rush", "second request", "(not confirmed)", "paid in full"),
    *("call before 5", "left a message", "thanks", "ref 2207", "as agreed", "box was open", "FYI"),
]


def _note(rng: Random, instruction: str, things: Sequence[str], frames: str) -> Pattern:
    """A thing stands in one of several wordings, among asides. In some columns it may be missing."""
    wordings, missing, asides = frames.split("|"), rng.choice([0, 0, 0.2, 0.4]), rng.choice([1, 2, 3])

    def row() -> Pair:
        thing = "" if rng.random() < missing else rng.choice(things)
        parts = rng.sample(_ASIDES, rng.randint(not thing, asides))
        if thing:
            parts.insert(rng.randint(0, len(parts)), rng.choice(wordings).format(thing))
        text = rng.choice([", ", "; ", " - ", ". "]).join(parts)
        return text[0].upper() + text[1:], thing

    return Pattern(instruction, row)


def paint(rng: Random) -> Pattern:
    frames = (
        "paint the door {}|a {} van was outside|wants {} tiles this time|the walls ({}) need a coat|is it {}"
    )
    return _note(rng, "Give the colour.", words.COLOURS, frames)


def place(rng: Random) -> Pattern:
    frames = (
        "moved to {}|the {} office has it|flying from {} on Monday|held at the depot ({})|via {} and back"
    )
    return _note(rng, "Give the city.", [city[0] for city in words.WORLD_CITIES], frames)


def person(rng: Random) -> Pattern:
    frames = "ask {} about it|signed for by {}|we think {} has the key|owner: {}|{} will be in on Friday"
    return _note(rng, "Give the person's name.", words.GIVEN, frames)


def firm(rng: Random) -> Pattern:
    frames = "quote from {}|{} sent the wrong part|billed to {} in May|supplier ({}) is closed|try {} instead"
    return _note(rng, "Give the company.", words.COMPANIES, frames)


def item(rng: Random) -> Pattern:
    frames = "the {} arrived broken|wants a new {}|one {} is missing|refund ({})|is the {} back in stock"
    return _note(rng, "Give the product.", words.PRODUCTS, frames)


def head_count(rng: Random) -> Pattern:
    frames = "{} guests|room 12 for {} people|party of {}|table 4 needs {} chairs|at 7 we will be {} in all"
    return _note(rng, "Give the number of people.", [str(count) for count in range(2, 60)], frames)


FAMILIES: dict[str, list[Family]] = {"prose": [paint, place, person, firm, item, head_count]}
