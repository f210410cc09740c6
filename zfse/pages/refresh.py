"""Finds a <meta refresh> that acts as a redirect."""

from zfse.model import Fetch


def refresh_target(fetch: Fetch) -> str | None:
    return None
