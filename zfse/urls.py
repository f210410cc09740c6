"""One spelling for each URL, and the targets of a page's links."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from zfse.files import entries
from zfse.model import Link
from zfse.names import ascii_name, host_of, page_key, site_of

MAX_TARGETS = 500  # of one page


_TRACKING = re.compile(
    r"(?:utm_\w*|[pm][kt]m?_(?:campaign|source|medium|kwd|content)|mc_[ce]id|_hs\w+|_g[al]|(?:fb|g|d|ms|y|tw|tt)cli?d"
    r"|msclkid|[gw]braid|gad_source|srsltid|igshid|mkt_tok|ref_src|referrer|phpsessid|jsessionid|sessionid)(?:=|$)"
    r"|ref(?:=(?:\D*|.*\.[a-z].*))?$",  # With a number in it, `ref` names a page and not a referrer.
    re.I,
)
_USER_OR_SESSION = re.compile(r"(?<=://)[^/]*@|;jsessionid=[^/]*", re.I)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")


class Target(NamedTuple):
    """Where a link leads."""

    url: str
    key: str
    host: str


@lru_cache(maxsize=10_000)  # A site's pages repeat its menu.
def canonical(url: str) -> Target | None:
    """An absolute URL without what does not change the page; None if it is no web address."""
    from ada_url import normalize_url

    try:
        url = normalize_url(url)
    except ValueError:
        return None
    if not url.startswith(("https://", "http://")):
        return None
    if "%" in url:
        url = _ESCAPE.sub(_plain_escape, url)
    path, _, query = url.partition("#")[0].partition("?")
    if "@" in path or ";" in path:
        path = _USER_OR_SESSION.sub("", path)
    if query:
        query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    url = f"{path}?{query}" if query else path
    return Target(url, page_key(url), host) if (host := _checked_host(host_of(url))) else None


_checked_host = lru_cache(maxsize=10_000)(ascii_name)


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character.isascii() and (character.isalnum() or character in "-_~") else escape[0].upper()


def followed(links: list[Link]) -> dict[Target, list[Link]]:
    """A page's distinct targets, each with the links to it, but for those marked nofollow."""
    by_key: dict[str, Target] = {}
    found: dict[Target, list[Link]] = {}
    for link in links:
        if not link.nofollow and (target := canonical(link.url)):
            if target.key in by_key:
                found[by_key[target.key]].append(link)
            elif len(found) < MAX_TARGETS:
                by_key[target.key], found[target] = target, [link]
    return found


def is_boilerplate(target: Target, links: list[Link], on_site: str) -> bool:
    """Whether a page links to another site only as everyone does: in its footer, or to a licence or a generator."""
    site = site_of(target.host)
    return site != site_of(on_site) and (site in _habitual_sites() or all(link.boilerplate for link in links))


@cache
def _habitual_sites() -> frozenset[str]:
    return frozenset(site for _, site in entries(Path(__file__).with_name("boilerplate.txt")))
