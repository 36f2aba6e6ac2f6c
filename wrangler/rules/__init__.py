"""Programs learned from the examples, with evidence of where they can be trusted."""

from wrangler.rules.column import telling
from wrangler.rules.evidence import DIRECTIONS, VETOES
from wrangler.rules.phrases import PHRASES
from wrangler.rules.rule import Rule, fit, learn

__all__ = ["DIRECTIONS", "PHRASES", "VETOES", "Rule", "fit", "learn", "telling"]
