"""Models that run in this process, through transformers and torch. Both load at the first call."""

from wrangler.lms.local.model import LocalModel, default_models, installed

__all__ = ["LocalModel", "default_models", "installed"]
