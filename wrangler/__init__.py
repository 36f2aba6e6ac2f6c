"""Fill a column from a few examples, and know which cells to trust."""

from typing import TYPE_CHECKING

from wrangler.errors import UsageError, WranglerError

if TYPE_CHECKING:
    from wrangler.api import Recipe, estimate, fit, load, preview, transform

__all__ = ["Recipe", "UsageError", "WranglerError", "estimate", "fit", "load", "preview", "transform"]


def __getattr__(name: str) -> object:
    """The API loads at first use, so that the command starts without pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'wrangler' has no attribute {name!r}")
    from wrangler import api

    return getattr(api, name)
