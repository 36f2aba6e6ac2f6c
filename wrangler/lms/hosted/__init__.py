"""Models behind an OpenAI-compatible endpoint, whether a paid service or the user's own server."""

from wrangler.lms.hosted.model import HostedModel

__all__ = ["HostedModel"]
