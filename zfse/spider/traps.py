"""The URLs that are plainly no pages to read. Endless series of pages are told by what they yield, in `yields.py`."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

_MAX_LENGTH, _MAX_SEGMENTS, _MAX_PARAMETERS = 1_000, 12, 5
# Not among them are endings such as .js and .ai, which also end the names of things that pages are about.
_NOT_HTML = frozenset(
    """7z aac apk atom avi avif bib bin bmp bz2 css csv deb dmg doc docx dvi eot eps epub exe flac flv gif gpg gpx gz
    heic ico ics ipynb iso jar jpeg jpg json m4a m4v mid mkv mobi mov mp3 mp4 mpeg mpg msi odp ods odt ogg ogv opml
    opus otf pdf png ppt pptx ps psd rar rdf rpm rss rtf sig stl svg swf tar tex tgz tif tiff torrent ttf txt vcf wasm
    wav webm webp whl wmv woff woff2 xls xlsx xml xz zip zst""".split()  # noqa: SIM905
)
_MACHINERY = re.compile(
    r"/(?:feed|rss|atom|trackback|log-?(?:in|out)|sign-?(?:in|out|up))/?$|/(?:wp-(?:admin|json|login)|xmlrpc|cdn-cgi)\b"
    r"|[?&](?:replytocom|share|oldid|diff|add-to-cart|redirect_to|returnto|feed|ical|printable)="
    r"|[?&](?:action|do)=(?:edit|history|login|diff|revisions)\b|\.min\.js$"
)


@lru_cache(maxsize=10_000)
def skip_rule(key: str) -> str | None:
    """Why a link is not followed, if there is a reason."""
    if len(key) > _MAX_LENGTH:
        return f"its URL has over {_MAX_LENGTH:,} characters"
    rest = key[key.index("/") :].lower()
    path, _, query = rest.partition("?")
    segments = path.split("/")[1:]
    _, dot, extension = segments[-1].rpartition(".")
    if dot and extension in _NOT_HTML:
        return f"it is a .{extension} file"
    if len(segments) > _MAX_SEGMENTS:
        return f"its path has over {_MAX_SEGMENTS} parts"
    if query.count("&") >= _MAX_PARAMETERS:
        return f"its URL has over {_MAX_PARAMETERS} parameters"
    if _repeats(segments):
        return "its path repeats itself"
    return "it is a feed, a script, or a page to log in, share or edit" if _MACHINERY.search(rest) else None


def _repeats(segments: list[str]) -> bool:
    """As in /a/a/a and /a/b/a/b, which a relative link on a server that answers every path brings about."""
    if len(set(segments)) > len(segments) - 2:
        return False
    words = [segment for segment in segments if not segment.isdigit()]
    pairs, singles = Counter(pairwise(words)), Counter(filter(None, words))
    return max(pairs.values(), default=0) > 1 or max(singles.values(), default=0) > 2
