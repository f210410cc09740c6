"""What may be shown of a page's text. Snippets, stored copies, feeds, exports and the API take it from here."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zfse.model import Document, Facts

ELLIPSIS = "…"
_SHORT = 20  # characters; so few may stand inside other words by chance


def excerpt(page: "Facts", text: str) -> str:
    """As much of one of the page's texts as it lets others show."""
    return shortened(page, quotable(page, text))


def stored_copy(page: "Document") -> tuple[str, str]:
    """What may be shown of its main content, and of the rest of its text."""
    if page.noarchive:
        return "", ""
    # Cut from the whole, since a limit holds for both together, and a withheld passage may span them.
    whole, content = excerpt(page, page.text), quotable(page, page.content)
    if not whole.startswith(f"{content} "):
        return whole, ""
    return content, whole[len(content) + 1 :]


def quotable(page: "Facts", text: str) -> str:
    """What an excerpt may be chosen from: the text without the passages that the page withholds."""
    if page.nosnippet:
        return ""
    if not page.unquotable:
        return text
    lines = {line.strip() for passage in page.unquotable for line in passage.splitlines()}
    for line in sorted(filter(None, lines), key=lambda line: (-len(line), line)):
        text = _without(text, line)
    return text if text.strip(f"{ELLIPSIS} \n") else ""


def shortened(page: "Facts", text: str) -> str:
    """Within the page's `max-snippet`, ellipsis included."""
    if not page.max_snippet or len(text) <= page.max_snippet:
        return text
    kept = text[: page.max_snippet]
    whole_words = kept.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(kept) // 2 else kept[:-1]).rstrip(f" {ELLIPSIS}") + ELLIPSIS


def _without(text: str, line: str) -> str:
    if line[:_SHORT] not in text:
        return text
    if len(line) < _SHORT:
        without, count = re.subn(rf"(?<![A-Za-z0-9]){re.escape(line)}(?![A-Za-z0-9])", ELLIPSIS, text)
        return without if count else text.replace(line, ELLIPSIS)
    text = text.replace(line, ELLIPSIS)
    # A description or a summary may break off within the passage.
    before, start, rest = text.rpartition(line[:_SHORT])
    return before + ELLIPSIS if start and line.startswith(start + rest.rstrip(f" .{ELLIPSIS}")) else text
