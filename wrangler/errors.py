"""Errors that a user can act on."""


class WranglerError(Exception):
    """The job cannot go on. `cause` says why and `remedy` says what to do about it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class UsageError(WranglerError, ValueError):
    """The call itself is wrong: an unknown column, or options that exclude each other."""
