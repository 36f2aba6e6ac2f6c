"""The free route: a program learned from the examples, with evidence of where it can be trusted."""

from wrangler.rules.evidence import EVIDENCE
from wrangler.rules.rule import Guesses, Rule, learn
from wrangler.rules.suggest import worth_typing
from wrangler.rules.terms import KINDS
from wrangler.shapes import shape

__all__ = ["EVIDENCE", "KINDS", "Guesses", "Rule", "learn", "shape", "worth_typing"]
