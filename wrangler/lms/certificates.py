"""The check that comes before any client of another machine is built."""

import os
import ssl

from wrangler.errors import WranglerError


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
