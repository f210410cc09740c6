"""What a page is within its site: its own heading, its date, and whether it is a post or a list."""

from typing import NamedTuple

from zfse.model import Fetch
from zfse.pages.anatomy import Anatomy
from zfse.pages.kinds import kind_of, kind_of_front_page, may_list_posts
from zfse.pages.lines import printable, shortened, text_of
from zfse.pages.links import Links
from zfse.pages.published import published, stated_days
from zfse.pages.teasers import LinkedHeadings
from zfse.pages.text import Text
from zfse.pages.tree import Tree

MAX_HEADING = 300

_ANCHOR_MARKS = " ¶§🔗"


class Role(NamedTuple):
    heading: str
    kind: str  # post, list or empty
    published: str | None = None


class Survey:
    """Begins before the text is taken out of the tree, and ends after."""

    def __init__(self, tree: Tree, fetch: Fetch, links: Links, *, home: bool) -> None:
        self._tree, self._fetch = tree, fetch
        self._first_heading = "".join([text_of(node, MAX_HEADING) for node in tree.outline["h1"][:1]])
        self._linked = LinkedHeadings()
        if not home or may_list_posts(tree):
            self._linked.find(tree.outline, links, fetch.url, links.resolve(tree.head.canonical) or "")
        self._stated = [] if home else stated_days(tree, fetch)
        self._home = home

    def role(self, text: Text, title: str, language: str) -> Role:
        tree = self._tree
        if self._home:
            return Role(self._first_heading, kind_of_front_page(self._linked))
        anatomy = Anatomy(text.blocks, text.chosen, self._linked, title, tree.head.first("og:site_name"))
        day = published(self._stated, tree, anatomy, self._fetch, language)
        kind = kind_of(self._fetch.url, tree, anatomy, day)
        heading = printable(anatomy.heading.text).rstrip(_ANCHOR_MARKS) if anatomy.heading else ""
        # The dates on a list are those of its posts.
        return Role(
            shortened(heading.removesuffix(" #"), MAX_HEADING), kind, day.day if day and kind != "list" else None
        )
