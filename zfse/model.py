"""What flows through the pipeline, from a name in a zone to a document in an index."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from zfse.quoting import excerpt

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser


class Domain(Struct, gc=False):
    """A site, as pre-crawl filters see it."""

    name: str
    zone: str = ""  # empty for a site found by a link, a redirect or an import
    nameservers: tuple[str, ...] = ()
    signed: bool = False
    root: bool = False  # the user chose it as a root of the spider
    unblocked: bool = False  # the user overrode the filters' verdicts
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


class Link(Struct, array_like=True, gc=False):
    url: str  # absolute, http or https, without a fragment
    text: str = ""
    nofollow: bool = False
    boilerplate: bool = False  # stands in a footer


class Facts(Struct, kw_only=True, omit_defaults=True):
    """What reading a page finds out about it."""

    url: str = ""
    title: str = ""
    heading: str = ""  # the page's own main heading
    description: str = ""  # the meta description, empty if there is none
    summary: str = ""  # stands in for a missing description
    published: str | None = None  # YYYY-MM-DD
    lang: str = ""
    declared_lang: str = ""
    traits: tuple[str, ...] = ()
    generator: str = ""
    js_bytes: int = 0  # in the page itself
    css_bytes: int = 0
    scripts: int = 0  # external ones
    stylesheets: int = 0
    nosnippet: bool = False
    noarchive: bool = False  # no stored copy may be shown
    max_snippet: int = 0  # characters; 0 for no limit
    unquotable: tuple[str, ...] = ()  # passages of the text that no snippet may show
    unavailable_after: int = 0  # when it must leave the results; 0 for never
    canonical: str = ""  # its rel=canonical, if that is on the same site
    feeds: tuple[str, ...] = ()  # those that it announces, in its order
    linked_sites: tuple[str, ...] = ()  # other sites, without nofollow links
    fields: dict[str, Any] = {}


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
    noindex: bool = False
    clues: dict[str, str] = {}  # what rule files look at, by place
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

    @cached_property
    def text(self) -> str:
        # Unpacked on demand, since ranking looks at many documents and shows few.
        from zstandard import decompress

        return decompress(self.packed_text).decode() if self.packed_text else ""

    @property
    def content(self) -> str:
        """The main content, with which `text` begins."""
        return self.text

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
        }
        return own | {name: value for name, value in self.fields.items() if name not in own}
