"""The URLs that are not worth following."""

import re
import time
from collections import Counter
from functools import lru_cache
from itertools import pairwise

_MAX_LENGTH, _MAX_SEGMENTS, _MAX_PARAMETERS = 1_000, 12, 5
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
