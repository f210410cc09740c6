"""What counts against the quality of a page that is not junk.

Flaws are stored with the page, so a change here needs a higher VERSION in rulebook.py.
"""

import re
from collections import Counter
from collections.abc import Callable

from zfse.filters.rules import length_of
from zfse.model import Page
from zfse.pages.measures import FIRST_PERSON

_THIN, _BRIEF = 150, 600  # characters of its own
_SAMPLE = 1_200  # characters
_KEYWORDS = 10
_CATALOGUE = 40  # links; the menus and listings of such a page repeat its subject in good faith
_WORD = re.compile(r"[^\W\d]{4,}|[\u3040-\ud7a3]{2,}")
_NAMED_FOR = {
    "gambling": re.compile("[ck]a[sz]+[iy]n|bet(?!t?e[rs]|[hw])|slot|poker|bingo|lott|gambl|vegas"),
    "adult": re.compile("porn|sex|xxx|adult|hentai|erot|escort|cams|nude"),
}
_LIST_OF_FRIENDS = re.compile("blogroll|webring|bookmarks|友链|友情链接|リンク集")
_LIST_TITLE = re.compile(r"(?m)^(?:the )?(?:top \d|best \w+ \w|(?:[3-9]|[1-9]\d) (?:\w+ )?(?:best|\w+s) \w)")
# They fill a page with advertisements, and take on only sites that live by them.
_AD_BROKERS = (
    "doubleclick.net/tag", "googletagservices", "adthrive", "mediavine", "ezoic", "ezojs", "taboola", "outbrain",
    "mgid.com", "revcontent", "popads", "adsterra", "prebid", "amazon-adsystem", "pub.network", "monumetric",
)  # fmt: skip


def flaws_of(page: Page) -> tuple[str, ...]:
    """For a page that has its traits."""
    own = _own_length(page)
    found = []
    if own < _BRIEF:
        found.append("thin" if own < _THIN and not is_personal(page) else "brief")
    found += [name for name, shows in _TESTS.items() if shows(page)]
    return tuple(found)


def is_personal(page: Page) -> bool:
    """Whether it is a blog, or one person speaks on it."""
    if "blog" in page.traits:
        return True
    return not FIRST_PERSON.isdisjoint(page.text[:_SAMPLE].split())


def _own_length(page: Page) -> int:
    """Of the main content, unless less text than that stands outside links."""
    linked = sum([len(link.text) for link in page.links])
    unlinked = max(len(page.text) - linked, 0)
    return length_of(page.content[: min(unlinked, _BRIEF)])


def _is_stuffed(page: Page) -> bool:
    """The words that it wants to be found by crowd out all others."""
    title = page.title.lower()
    if _repeats_a_word(title, times=5) or _repeats_a_word(page.description.lower(), times=7):
        return True
    if len(page.links) >= _CATALOGUE:
        return False
    content, keywords = page.content, set(_WORD.findall(title)[:_KEYWORDS])
    ends = [content] if len(content) < 2 * _SAMPLE else [content[:_SAMPLE], content[-_SAMPLE:]]
    return any(_is_crowded(end.lower(), keywords) for end in ends)


def _repeats_a_word(text: str, times: int) -> bool:
    words = text.replace(",", " ").split()
    if len(words) - len(set(words)) < times - 1:
        return False
    return any(count >= times and count * len(word) > 0.25 * len(text) for word, count in Counter(words).items())


def _is_crowded(text: str, keywords: set[str]) -> bool:
    uses = [(text.count(keyword), len(keyword)) for keyword in keywords]
    covered = sum([count * length for count, length in uses if count >= 8])
    if covered > 0.25 * len(text):
        return True
    words = text[:_SAMPLE].split()
    distinct = set(words)
    # Tables of figures repeat themselves too.
    return len(words) >= 80 and len(distinct) < 0.1 * len(words) and all(word[0].isalpha() for word in distinct)


def _is_link_farm(page: Page) -> bool:
    """Little but links to other sites, and no sign that a person chose them."""
    if len(page.linked_sites) < 20:
        return False
    outward = sum([len(link.text) + 1 for link in page.links if page.domain.name not in link.url])
    if outward < 0.6 * len(page.text):
        return False
    return not (is_personal(page) or _LIST_OF_FRIENDS.search(page.clues["headings"].lower()))


def _is_content_farm(page: Page) -> bool:
    """Written for what it earns. One advertisement, or one list among other posts, does not make it so."""
    has_ads, is_list = "ads" in page.traits, "listicle" in page.traits
    if not (has_ads or is_list):
        return False
    loaded = page.clues["resources"] + page.clues["scripts"]
    if has_ads and any(broker in loaded for broker in _AD_BROKERS):
        return True
    units = page.source.count("<ins ") + page.clues["classes"].count("div-gpt-ad") if has_ads else 0
    lists = len(_LIST_TITLE.findall(page.clues["labels"].lower()))
    weighty = [units >= 5, lists >= 4]
    slight = [units >= 3, is_list, "affiliate" in page.traits, page.scripts >= 10, not is_personal(page)]
    return 2 * sum(weighty) + sum(slight) >= 3


def _is_spam(page: Page) -> bool:
    """Gambling or adult pages on a name that was chosen for something else."""
    return any(trait in page.traits and not named.search(page.domain.name) for trait, named in _NAMED_FOR.items())


_TESTS: dict[str, Callable[[Page], bool]] = {
    "content_farm": _is_content_farm,
    "link_farm": _is_link_farm,
    "stuffed": _is_stuffed,
    "spam": _is_spam,
}
