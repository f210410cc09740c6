"""The likely meaning of syntax that is nearly right: `lang:jp`, `language:de`, a dash in place of a minus."""

import re
from difflib import get_close_matches

from zfse.errors import UsageError
from zfse.languages import likely_code
from zfse.search.filters import FILTERS, QUOTES
from zfse.search.query import parse

_OTHER_NAMES = {
    "language": "lang", "lng": "lang", "locale": "lang", "hl": "lang", "lr": "lang",
    "domain": "site", "host": "site", "url": "site", "inurl": "site", "website": "site",
    "zone": "tld", "link": "links", "linkto": "links", "related": "similar", "like": "similar",
    "allintitle": "title", "nameserver": "ns", "cms": "generator", "trait": "is", "since": "after", "until": "before",
}  # fmt: skip
_FOR_SITES = ("site", "links", "similar", "ns")
_PHRASE = re.compile(f"([{QUOTES}][^{QUOTES}]*[{QUOTES}])")
# Word processors and phones put these in place of a hyphen.
_DASH = re.compile(r"(?<![^\s(])[\u2010-\u2015\ufe63\uff0d](?=[\w(]|$)")
_FILTER = re.compile(r"(?<![^\s(−-])([A-Za-z]+)([:=：]) ?([^\s()]+)")


def likely_meaning(query: str) -> str | None:
    """The query as it was probably meant, if that is another one."""
    pieces = _PHRASE.split(query)
    for position in range(0, len(pieces), 2):  # The others are phrases.
        before_phrase = position + 1 < len(pieces)
        pieces[position] = _FILTER.sub(_mended_filter, _mended_dashes(pieces[position], before_phrase))
    meant = "".join(pieces)
    return meant if meant != query and _is_valid(meant) else None


def _mended_dashes(text: str, before_phrase: bool) -> str:
    return _DASH.sub(lambda dash: "-" if dash.end() < len(text) or before_phrase else dash[0], text)


def _mended_filter(found: re.Match[str]) -> str:
    typed, sign, value = found[1].lower(), found[2], found[3]
    name = _filter_name(typed)
    if name == "lang":
        code = likely_code(value)
        is_right = (typed, sign) == ("lang", ":") and " " not in found[0] and re.split("[-_]", value.lower())[0] == code
        return f"lang:{code}" if code and not is_right else found[0]
    # With a space after it, "like: this" is more likely a sentence.
    if not name or (typed, sign) == (name, ":") or " " in found[0] or value.startswith((":", "/")):
        return found[0]
    if name in _FOR_SITES and "." not in value:
        return found[0]
    mended = f"{name}:{value}"
    return mended if _is_valid(mended) else found[0]


def _filter_name(typed: str) -> str | None:
    known = [*FILTERS, "title"]
    if typed == "intitle":
        return None
    if typed in known or typed in _OTHER_NAMES:
        name = _OTHER_NAMES.get(typed, typed)
        return name if name in known else None
    return next(iter(get_close_matches(typed, known, n=1, cutoff=0.75)), None)


def _is_valid(query: str) -> bool:
    try:
        parse(query)
    except UsageError:
        return False
    return True
