"""The Python API, on pandas frames. It never prompts and never changes a frame."""

from wrangler.api.functions import estimate, fit, preview, transform
from wrangler.api.recipes import Recipe, load

__all__ = ["Recipe", "estimate", "fit", "load", "preview", "transform"]
