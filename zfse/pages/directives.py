"""What a page asks of crawlers, in robots meta tags and X-Robots-Tag headers."""

import re
from collections.abc import Iterable

_AGENT = "zfse"
META_NAMES = ("robots", _AGENT)

_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_ADDRESSED = re.compile(r"\s*([a-z][\w.-]*)\s*:(.*)", re.S)
_WORD = re.compile(r"[a-z_-]+\s*:\s*[\w-]*|[a-z_-]+")


def directives(values: Iterable[str]) -> set[str]:
    """Those that bind zfse. `none` and `max-snippet:0` are given as noindex, nofollow and nosnippet."""
    found: set[str] = set()
    for value in values:
        ours = True
        for part in value.lower().split(","):
            if (addressed := _ADDRESSED.match(part)) and addressed[1] not in _WITH_VALUES:
                ours, part = addressed[1] in META_NAMES, addressed[2]
            if ours:
                found.update(_WORD.findall(part))
    if "none" in found:
        found |= {"noindex", "nofollow"}
    if any(word.replace(" ", "") == "max-snippet:0" for word in found):
        found.add("nosnippet")
    return found
