"""Text on its way to a terminal."""

import re

# Control characters drive a terminal, and direction marks reorder what it shows.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Text from the web or a file, made safe for one line of a terminal."""
    return _CONTROL.sub(" ", text)
