"""What a filter takes out of a page's text must not live on in whatever was drawn from that text."""

import re
from itertools import islice

from zfse.model import Page
from zfse.quoting import quotable

_WORD = re.compile(r"\w+")
_SUMMARY = 300  # characters
_LANDMARK = 32  # characters that are looked for in the edited text
_LANDMARKS_TRIED = 40
_MOST_FOLLOWED = 50  # places of unquotable passages that were edited


def follow_edits(page: Page, old: str, old_summary: str) -> None:
    """Bring the summary, the heading, the unquotable passages and the links' texts in line with `page.text`."""
    lost = _words(old) - _words(page.text)
    _follow_unquotable(page, old)
    if page.summary == old_summary and _quotes_what_is_gone(page.summary, old, page.text, lost):
        page.summary = " ".join(quotable(page, page.content or page.text)[:_SUMMARY].split())
    if _quotes_what_is_gone(page.heading, old, page.text, lost):
        page.heading = ""
    for link in page.links:
        if not lost.isdisjoint(_words(link.text)):
            link.text = ""


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _quotes_what_is_gone(quote: str, old: str, new: str, lost: set[str]) -> bool:
    if not lost.isdisjoint(_words(quote)):
        return True
    quote = _unspaced(quote)
    return bool(quote) and quote in _unspaced(old) and quote not in _unspaced(new)


def _unspaced(text: str) -> str:
    return "".join(text.casefold().split())


def _follow_unquotable(page: Page, old: str) -> None:
    """What is left of such a passage stays unquotable."""
    new = page.text
    whole = [passage for passage in page.unquotable if new.count(passage) >= old.count(passage) and passage in new]
    edited = [passage for passage in page.unquotable if passage not in whole]
    lines = [line for passage in edited for line in passage.splitlines() if line]
    places = list(islice((found for line in lines for found in re.finditer(re.escape(line), old)), _MOST_FOLLOWED + 1))
    if len(places) > _MOST_FOLLOWED:
        page.nosnippet, page.unquotable = True, ()
        return
    for place in places:
        start, end = moved(old, new, place.start(), onward=False), moved(old, new, place.end(), onward=True)
        page.nosnippet |= start > end + _LANDMARK  # The text was put in another order.
        whole.append(new[start:end].strip())
    page.unquotable = tuple(dict.fromkeys(filter(None, whole)))


def moved(old: str, new: str, position: int, *, onward: bool) -> int:
    """Where a position of the old text lies in the new one. In doubt, further onward or further back."""
    if onward and new.endswith(old[position:]):
        return len(new) - len(old) + position
    if new.startswith(old[:position]) and (not onward or position < len(old)):
        return position
    for distance in range(0, _LANDMARK * _LANDMARKS_TRIED, _LANDMARK // 4):
        start = position + distance if onward else position - distance - _LANDMARK
        landmark = old[max(start, 0) : max(start + _LANDMARK, 0)]
        if not landmark:
            break
        if old.count(landmark) == 1 and new.count(landmark) == 1:
            return new.index(landmark) + (0 if onward else len(landmark))
    return len(new) if onward else 0
