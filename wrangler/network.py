"""What comes before any client of another machine is built."""

import os
import ssl

from wrangler.errors import WranglerError

_DAY = 86_400


def prepare_hub() -> None:
    from huggingface_hub import constants

    check_certificates()
    # A huge number is how "no limit" is set, and the hub's HTTP client overflows past 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _DAY)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _DAY)


def check_certificates() -> None:
    """HTTP libraries read SSL_CERT_FILE, and their error names neither the variable nor the file."""
    if path := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.create_default_context(cafile=path)
        except OSError as error:
            reason = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise WranglerError(
                f"SSL_CERT_FILE names {path}, which cannot be used ({reason}).",
                "Set it to a file of certificates, or unset it.",
            ) from None
