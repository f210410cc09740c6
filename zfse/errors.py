"""Errors that are meant for the user: one line that names the place, the cause and the way out."""

from collections.abc import Iterable


class ZfseError(Exception):
    """The work failed."""

    exit_code = 1


class UsageError(ZfseError):
    """A command, a query or a file that the user wrote is wrong."""

    exit_code = 2


class ConfigError(UsageError):
    """The configuration or a plugin file is wrong."""


def did_you_mean(wrong: str, known: Iterable[str]) -> str:
    """A sentence to append to a message: the nearest right spelling, or else the choices."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    if nearest := get_close_matches(wrong.lower(), spellings, n=1, cutoff=0.5):
        return f' Did you mean "{spellings[nearest[0]]}"?'
    return f" Choose from: {', '.join(spellings.values())}." if spellings else ""
