"""What flows through the pipeline, from a name in a zone to a document in an index."""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import Struct, to_builtins

from zfse.quoting import excerpt

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

LEAN_HEADER = "zfse-lean"  # among the headers of a page that `compact --lean` has cut down; see pages/lean.py


class Domain(Struct, gc=False):
    """A site, as pre-crawl filters see it."""

    name: str
    zone: str = ""  # empty for a site found by a link, a redirect or an import
    nameservers: tuple[str, ...] = ()
    signed: bool = False
    root: bool = False  # the user chose it as a root of the spider
    kept: bool = False  # the user overrode the filters' verdicts
    fields: dict[str, Any] = {}


class Fetch(Struct, gc=False):
    """One answer from a server."""

    url: str  # after redirects
    status: int
    headers: list[tuple[str, str]]  # names in lower case
    body: bytes  # with its content encoding undone
    fetched_at: float
    truncated: bool = False  # by the read limit
    gzipped: bytes = b""  # the body as one whole gzip stream, if the server sent it so
    feed_day: str | None = None  # on which its site's feed says that it was published


def merged_headers(headers: list[tuple[str, str]]) -> dict[str, str]:
    """Repeated values are joined by commas."""
    merged: dict[str, str] = {}
    for name, value in headers:
        merged[name] = f"{merged[name]}, {value}" if name in merged else value
    return merged


class Link(Struct, array_like=True, gc=False):
    url: str  # absolute, http or https, without a fragment
    text: str = ""
    nofollow: bool = False
    boilerplate: bool = False  # stands in a footer


class Findings(Struct, array_like=True, gc=False):
    """What one set of rules finds on a page. Each trait and kind of junk comes with its evidence in words."""

    generator: str
    traits: dict[str, str]
    junk: dict[str, str]


class Sign(IntEnum):
    """The bits of an imprint's `signs`."""

    SHORT = 1
    SUBSTANTIAL = 2
    NAMES_DOMAIN = 4  # it mentions the domain that it is served on
    NAMED = 8  # it mentions that domain's first label, as a name
    CANONICAL = 16  # its canonical address is on that domain
    INNER_PAGES = 32
    CATCH_ALL = 64  # it also came in place of robots.txt
    CHOSEN_SITE = 128  # a root, or kept with `zfse keep`
    LET_THROUGH = 256  # the junk filter is off, or keeps its kind
    KEPT_GROUP = 512  # a rule calls it junk, but the owner keeps its group


class Imprint(Struct, array_like=True, gc=False):
    """What tells a home page's copies on other domains; see templates/."""

    shape: int  # equal for pages that differ at most in names, numbers and dates
    wording: int  # equal for pages that differ at most in dates
    family: str  # equal for alike domains
    signs: int


class Basics(Struct, kw_only=True, omit_defaults=True):
    """The facts that results, snippets and queries each use in a way of their own, or not at all."""

    url: str = ""
    title: str = ""
    heading: str = ""  # the page's own main heading
    description: str = ""  # the meta description, empty if there is none
    summary: str = ""  # stands in for a missing description
    lang: str = ""
    declared_lang: str = ""
    traits: tuple[str, ...] = ()
    generator: str = ""
    js_bytes: int = 0  # in the page itself
    css_bytes: int = 0
    scripts: int = 0  # external ones
    stylesheets: int = 0
    content_end: int | None = None  # where the main content ends in the text
    noindex: bool = False
    nosnippet: bool = False
    noarchive: bool = False  # no stored copy may be shown
    max_snippet: int = 0  # characters; 0 for no limit
    unquotable: tuple[str, ...] = ()  # passages of the text that no snippet may show
    unavailable_after: int = 0  # when it must leave the results; 0 for never
    canonical: str = ""  # its rel=canonical, if that is on the same site
    feeds: tuple[str, ...] = ()  # those that it announces, in its order
    imprint: Imprint | None = None  # only a home page has one
    linked_sites: tuple[str, ...] = ()  # other sites, without nofollow links
    fields: dict[str, Any] = {}

    def has_expired(self, now: float) -> bool:
        return 0 < self.unavailable_after <= now


class Facts(Basics, kw_only=True):
    """What reading a page finds out about it.

    To add a fact, declare it here and set it in pages/reader.py. Stored pages are then read again, `Page` and
    `Document` have it, results and `export` show it, `where:` finds it, and a test asks for its line in the docs.
    """

    published: str | None = None  # YYYY-MM-DD
    flaws: tuple[str, ...] = ()  # what counts against its quality; see filters/flaws.py

    def plain_facts(self) -> dict[str, Any]:
        """Those that are declared here, as JSON has them."""
        return {name: to_builtins(getattr(self, name)) for name in _PLAIN_FACTS}


_PLAIN_FACTS = Facts.__struct_fields__[len(Basics.__struct_fields__) :]


class Page(Facts, kw_only=True, dict=True):
    """A parsed page, as post-crawl filters see it."""

    domain: Domain
    home: bool
    status: int
    headers: dict[str, str]  # names in lower case; repeated values joined by ", "
    source: str
    text: str
    content: str  # the main content alone
    links: list[Link]
    clues: dict[str, str] = {}  # what rule files look at, by place
    findings: dict[str, Findings] = {}  # by the fingerprint of the rules, those of the workspace first
    parse: Callable[[], "LexborHTMLParser"]

    @cached_property
    def html(self) -> "LexborHTMLParser":
        # Reading takes its own tree apart, and most workspaces have no filter that asks for one.
        return self.parse()


class Document(Facts, kw_only=True, dict=True):
    """A stored page, as indexers and rankers see it."""

    id: int = 0
    site: str = ""
    home: bool = False
    mirror: int = 0  # equal for pages with the same title, description and text
    nameservers: tuple[str, ...] = ()
    new_at: int = 0  # when its site was first indexed; 0 if by its zone's first crawl
    anchors: str = ""  # what other sites' links call it
    in_links: int = 0  # sites that link to its site
    pagerank: float = 0.0  # of its site, as a multiple of the mean
    root_distance: int | None = None  # links from the nearest root
    is_join: bool = False
    packed_text: bytes = b""
    on_damage: Any = None  # called with the id if the text turns out to be damaged

    @cached_property
    def text(self) -> str:
        # Unpacked on demand, since ranking looks at many documents and shows few.
        from zfse.compression import Damaged, decompress_text

        try:
            return decompress_text(self.packed_text) if self.packed_text else ""
        except Damaged:
            if self.on_damage:
                self.on_damage(self.id)
            return ""

    @property
    def content(self) -> str:
        """The main content, with which `text` begins."""
        return self.text[: self.content_end]

    @property
    def blurb(self) -> str:
        """Its description or summary, as far as it lets that be shown."""
        return excerpt(self, self.description) or excerpt(self, self.summary)

    def as_json(self) -> dict[str, Any]:
        """The flat object of `export`, which search results extend."""
        own = {
            "domainName": self.site,
            "url": self.url,
            "title": self.title,
            "description": self.blurb,
            "lang": self.lang,
            "traits": list(self.traits),
            "generator": self.generator,
            **self.plain_facts(),
        }
        return own | {name: value for name, value in self.fields.items() if name not in own}
