"""One spelling for each URL, and the links that are not worth following."""

import re
import time
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from zfse.files import entries
from zfse.model import Link
from zfse.names import ascii_name, host_of, page_key, site_of

MAX_TARGETS = 500  # of one page
_MAX_LENGTH, _MAX_SEGMENTS, _MAX_PARAMETERS = 1_000, 12, 5

_TRACKING = re.compile(
    r"(?:utm_\w*|[pm][kt]m?_(?:campaign|source|medium|kwd|content)|mc_[ce]id|_hs\w+|_g[al]|(?:fb|g|d|ms|y|tw|tt)cli?d"
    r"|msclkid|[gw]braid|gad_source|srsltid|igshid|mkt_tok|ref|ref_src|referrer|phpsessid|jsessionid|sessionid)(?:=|$)",
    re.I,
)
_USER_OR_SESSION = re.compile(r"(?<=://)[^/]*@|;jsessionid=[^/]*", re.I)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")

_NOT_HTML = frozenset(
    """7z aac ai apk atom avi avif bib bin bmp bz2 css csv deb dmg doc docx dvi eot eps epub exe flac flv gif gpg gpx gz
    heic ico ics ipynb iso jar jpeg jpg js json m4a m4v mid mkv mobi mov mp3 mp4 mpeg mpg msi odp ods odt ogg ogv opml
    opus otf pdf png ppt pptx ps psd rar rdf rpm rss rtf sig stl svg swf tar tex tgz tif tiff torrent ttf txt vcf wasm
    wav webm webp whl wmv woff woff2 xls xlsx xml xz zip zst""".split()  # noqa: SIM905
)
_MACHINERY = re.compile(
    r"/(?:feed|rss|atom|trackback|log-?(?:in|out)|sign-?(?:in|out|up))/?$|/(?:wp-(?:admin|json|login)|xmlrpc|cdn-cgi)\b"
    r"|[?&](?:replytocom|share|oldid|diff|add-to-cart|redirect_to|returnto|feed|ical|printable)="
    r"|[?&](?:action|do)=(?:edit|history|login|diff|revisions)\b"
)
_CALENDAR = re.compile(
    r"[?&](?:\w*[_-])?(?:date|day|week|month|year|ym)=\d"
    r"|(?:cal[ea]nd[ae]r|calendrier|kalender|agenda|\bevents?\b).*(?:\d{4}[/-]\d\d?(?:[/-]\d\d?)?/?(?:$|[?&])|[?&]\w+=\d)"
)
_YEAR_AND_MONTH = re.compile(r"[/=](\d{4})[/-]\d\d?(?:[/-]\d\d?)?/?(?:$|[?&])")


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


@lru_cache(maxsize=10_000)
def is_trap(key: str) -> bool:
    """Whether a URL is plainly no page to read, or one of an endless series."""
    if len(key) > _MAX_LENGTH:
        return True
    rest = key[key.index("/") :].lower()
    path, _, query = rest.partition("?")
    segments = path.split("/")[1:]
    _, dot, extension = segments[-1].rpartition(".")
    return bool(
        (dot and extension in _NOT_HTML)
        or len(segments) > _MAX_SEGMENTS
        or query.count("&") >= _MAX_PARAMETERS
        or _repeats(segments)
        or _MACHINERY.search(rest)
        or _CALENDAR.search(rest)
        # A blog's archive by month ends at today; a calendar's runs on both ways.
        or ((month := _YEAR_AND_MONTH.search(rest)) and not 1990 <= int(month[1]) <= time.gmtime().tm_year)
    )


def _repeats(segments: list[str]) -> bool:
    """As in /a/a/a and /a/b/a/b, which a relative link on a server that answers every path brings about."""
    if len(set(segments)) > len(segments) - 2:
        return False
    words = [segment for segment in segments if not segment.isdigit()]
    return any(count > 1 for count in Counter(pairwise(words)).values()) or any(
        count > 2 for count in Counter(filter(None, words)).values()
    )
