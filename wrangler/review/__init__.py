"""The full-screen view, on Textual. It shows a `Sitting` and passes keys on to it."""

from wrangler.review.app import Files, ReviewApp
from wrangler.review.picker import pick_columns, pick_sheet

__all__ = ["Files", "ReviewApp", "pick_columns", "pick_sheet"]
