"""Reasons in words. Each names the fact and, where there is one, the remedy."""

from functools import lru_cache

from wrangler.display import short_name
from wrangler.routes.free import PHRASES as METHODS
from wrangler.task import BLANK, RULES, Outcome, Reason

_ROUTES = {RULES: "the rule", "lists": "matching", "spans": "extracting"}
_PHRASES = METHODS | {
    # Where an answer came from.
    "model": "by {0}",
    "taught": "by {route0}, taught by {1}",
    "copy of an example": "same input as an example",
    "repeated": "same answer as before, from {route0}",
    "awaited": "its answer will be checked, and may still be rejected",
    # Why a row is in doubt.
    "problem": "{0}",
    "disagreement": "{route1} gives '{2}' instead; type the right one",
    "poor record": "{route0} got only {1} of {2} typed rows right; type more rows, or add a stronger model",
    "short record": "only {1} typed rows test {route0}; confirm a few more rows",
    "no record": "no typed row tests {route0} yet; confirm a few rows",
    "hard row": "{route0} is unsure of this row; check it",
    "under threshold": "the confidence is too low for ok; check this row",
    "off the list": "'{0}' is not among the choices; pick one, or add it to the list",
    "new answer": "no example has the answer '{0}'; type it in one row, or list the answers with --choices",
    "new kind": "the recipe never saw a row laid out like this; type it, and apply with --save-recipe",
    "hidden digits": "the cell shows {0} and holds {1}, and the examples allow both; type one such row",
    "unlikely": "none of the models is likely to get this row right; type it, or add a stronger model",
    "no method": "nothing learned from the examples fits this row; type it, or add a model",
    "few examples": "there are too few examples to learn from; type more",
    "no examples": "there are no examples yet; type a few",
    "no model": "only a language model can follow an instruction; add one, or type a few answers",
    "failing": "{route0} gave few sure answers here; type a row like this, or name a stronger model",
    "over budget": "the budget does not reach this row; run again to go on",
    "stopped": "the run stopped before this row; run again to go on",
    "not run": "the model was not run; run it, or type this row",
    # What looks wrong among the examples.
    "typo": "Is '{0}' a typo? For '{1}' it breaks the rule of the other examples, which gives '{2}'.",
    "example off the list": "'{1}' for '{0}' is not among the choices, so nothing is learned from it.",
}


def note(outcome: Outcome) -> str:
    """The reason, and the best guess of a rejected row."""
    words = say(outcome.reason) if outcome.reason else ""
    if outcome.status != "rejected" or outcome.guess is None:
        return words
    return f"{words}; best guess: {outcome.guess or BLANK}"


def title(route: str) -> str:
    """A route as a heading. A model keeps its own spelling."""
    return _ROUTES[route].removeprefix("the ").capitalize() if route in _ROUTES else short_name(route)


@lru_cache(maxsize=4096)
def say(reason: Reason) -> str:
    routes = {f"route{n}": _ROUTES.get(fact) or short_name(fact) for n, fact in enumerate(reason.facts)}
    return _PHRASES[reason.code].format(*reason.facts, **routes)
