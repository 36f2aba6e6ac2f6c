"""Extracting: the answer is a part of the row, picked out by its surroundings, look and kind."""

from wrangler.learners.spans.extractor import DIRECTIONS, Extractor, fit

__all__ = ["DIRECTIONS", "Extractor", "fit"]
