"""Which domains are alike, and so may belong to one owner."""

import re
from collections.abc import Iterable

from zfse.names import site_of

_NOT_LETTERS = re.compile(r"[\d_-]+")
_STEM = 5  # letters that alike names have in common at their start or their end
_SHORTEST_PART = 4


def family_of(site: str) -> str:
    """The same for acme.com, acme.co.uk, ac-me.org, acme24.net and shop.acme.com."""
    label = site_of(site).partition(".")[0]
    return _NOT_LETTERS.sub("", label) or label


def count_unrelated(families: Iterable[str]) -> int:
    """Counts acme, acmetools and myacme as one."""
    unrelated: list[str] = []
    for family in sorted(families, key=lambda family: (len(family), family)):
        if not any(_are_alike(earlier, family) for earlier in unrelated):
            unrelated.append(family)
    return len(unrelated)


def _are_alike(shorter: str, longer: str) -> bool:
    if len(shorter) < _SHORTEST_PART:
        return False
    return shorter in longer or shorter[:_STEM] == longer[:_STEM] or shorter[-_STEM:] == longer[-_STEM:]
