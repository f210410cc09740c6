"""Roots from the files in which feed readers and browsers give away what their user likes."""

from html.parser import HTMLParser
from pathlib import Path

from zfse.errors import UsageError
from zfse.files import read_text
from zfse.lists.roots import root_targets
from zfse.urls import canonical

MOST_BYTES = 100 << 20
_ATTRIBUTES = {"outline": ("htmlurl", "xmlurl", "url"), "a": ("href", "feedurl")}


def roots_in(path: Path) -> list[str]:
    """The web addresses in OPML, a browser's bookmarks, or a list of sites or feeds."""
    if path.stat().st_size > MOST_BYTES:
        raise UsageError(f"{path.name} is over {MOST_BYTES >> 20} MiB, which is too large for a list of roots.")
    text = read_text(path)
    opening = text[:2_000].lstrip().lower()
    if opening.startswith("<") and not opening.startswith("<http"):
        found = [target.url for address in _addresses(text) if (target := canonical(address.strip()))]
    else:
        found = [target.url for target in root_targets(path)]
    if not found:
        raise UsageError(f"{path.name} holds no web address. Give OPML, exported bookmarks, or one URL a line.")
    return list(dict.fromkeys(found))


def _addresses(markup: str) -> list[str]:
    """Tag by tag, since these files are seldom well-formed, and their nesting says nothing that matters here."""
    found: list[str] = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            given = dict(attrs)
            found.extend(filter(None, map(given.get, _ATTRIBUTES.get(tag, ()))))

    Reader().feed(markup.replace("<![", "<!"))  # The parser gives up on a marked section that it does not know.
    return [address.replace("feed://", "https://", 1).removeprefix("feed:") for address in found]
