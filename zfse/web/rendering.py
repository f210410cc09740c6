"""Templates, and the ways in which they show values. Whatever they print is escaped."""

import re
import time
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from unicodedata import bidirectional
from urllib.parse import unquote
from zlib import crc32

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from zfse.languages import language_name
from zfse.names import host_of, page_key, unicode_name, without_www
from zfse.outcomes import meaning
from zfse.progress import duration, size
from zfse.version import __version__
from zfse.web import assets
from zfse.web.refining import about
from zfse.wording import counted

# XML forbids most of these, and direction overrides make one name read as another.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WEB_URL = re.compile(r"https?://[^\x00-\x1f\x7f]+", re.I)
_TINTS = 8  # as in base.css
_SHARES = {
    "builtin.basic_indexer": "Matching words",
    "builtin.semantic_indexer": "Similar meaning",
    "builtin.pagerank_ranker": "Links to the site",
    "builtin.quality_ranker": "Quality of the page",
    "builtin.root_distance_ranker": "Near your roots",
}


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def web_url(url: str) -> str:
    """The URL if it is http or https, else nothing."""
    return url if _WEB_URL.fullmatch(url) else ""


def _printable(value: Any) -> Any:
    doubtful = isinstance(value, str) and not (isinstance(value, Markup) or value.isprintable())
    return _UNPRINTABLE.sub("", value) if doubtful else value


def _with_code(text: str) -> Markup:
    """Messages and docstrings put commands in backticks."""
    pieces = [escape(piece) for piece in _printable(text).split("`")]
    return Markup().join(Markup("<code>%s</code>") % piece if odd % 2 else piece for odd, piece in enumerate(pieces))


def _path(url: str) -> str:
    return unquote(page_key(url).partition("/")[2]).rstrip("/")


def _day(published: str) -> str:
    try:
        day = date.fromisoformat(published)
    except ValueError:  # A plugin has set it.
        return published
    return f"{day.day} {day:%b %Y}"


def _when(moment: float) -> str:
    ahead = moment - time.time()
    if abs(ahead) < 120:
        return "just now" if ahead < 0 else "in a moment"
    return f"in {duration(ahead)}" if ahead > 0 else f"{duration(-ahead)} ago"


def _share_name(handler: str) -> str:
    return _SHARES.get(handler) or handler.rpartition(".")[2].replace("_", " ").capitalize()


def _direction(text: str) -> str:
    """By most of its letters. The browser's own guess goes by the first, which is often a Latin brand's."""
    kinds = [] if text.isascii() else [bidirectional(character) for character in text]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    finalize=_printable,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals |= {"version": __version__, "asset": assets.path}
_environment.filters |= {
    "about": about,
    "counted": counted,
    "day": _day,
    "direction": _direction,
    "duration": duration,
    "host": lambda url: unicode_name(without_www(host_of(url))),
    "language": language_name,
    "meaning": meaning,
    "number": "{:,.0f}".format,
    "path": _path,
    "percent": _percent,
    "share_name": _share_name,
    "size": size,
    "timestamp": lambda moment: datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    "tint": lambda name: f"tint-{crc32(name.encode()) % _TINTS}",
    "unicode_name": unicode_name,
    "web_url": web_url,
    "when": _when,
    "with_code": _with_code,
    "words": lambda name: name.replace("_", " "),
}
