"""The messages between the store and the crawl. All are picklable, so they can cross machines."""

from enum import Enum

from msgspec import Struct

from zfse.model import Domain, Fetch, Imprint


class JobKind(Enum):
    HOME = "home"  # a site's home page, wherever it turns out to be
    PAGE = "page"
    FEED = "feed"
    SITEMAP = "sitemap"

    @property
    def is_page(self) -> bool:
        """The others are neither judged nor stored: their `Fetch` is handed back as it came."""
        return self in (JobKind.HOME, JobKind.PAGE)


class Job(Struct, gc=False):
    """One page to fetch."""

    domain: Domain
    kind: JobKind = JobKind.HOME
    url: str = ""  # a home page has none
    etag: str = ""  # of the stored copy, for a conditional request
    last_modified: str = ""
    stored_url: str = ""  # where that copy came from, if not from `url`
    scheme: str = ""  # if set, the first request uses this one, with no falling back to the other
    control: bool = False  # it only checks whether a healthy site still answers as it did
    issued: float = 0.0  # when it was handed out, on that process's monotonic clock
    feed_day: str | None = None  # passed on to the `Fetch`


class Failure(Struct, gc=False):
    """A visit that brought no page."""

    outcome: str
    detail: str = ""  # for `redirected`, the target's URL
    retry_after: float = 0.0  # seconds that the server asked us to stay away
    postponed: bool = False  # the site was not tried, so this says nothing about it


class Unchanged(Struct, gc=False):
    """The server says that the stored copy is still current."""

    headers: list[tuple[str, str]] = []  # as they are now


class Reading(Struct, gc=False):
    """What the reader and the rules found on a page, packed for the store."""

    version: str
    expires_at: int
    facts: bytes
    findings: bytes
    text: bytes
    links: bytes


class Verdict(Struct, gc=False):
    """What the post-crawl filters made of a page, packed for the store."""

    fingerprint: str
    outcome: str
    detail: str = ""
    passed: int = 0  # how many filters let it through; -1 if none saw it
    lang: str = ""
    generator: str = ""
    facts: bytes = b""  # these three only if they differ from the reading's
    text: bytes = b""
    links: bytes = b""
    mirror: int = 0
    digest: int = 0  # of all that indexers see
    junk: bool = False  # the filter that dropped it said so
    title: str = ""
    reading: Reading | None = None  # unless the stored one holds
    imprint: Imprint | None = None


class PackedFetch(Struct, gc=False):
    url: str
    status: int
    headers: bytes
    body: bytes
    fetched_at: float
    cut_at: int | None  # the bytes read, if the read limit ended it
    etag: str
    last_modified: str


class Capture(Struct, gc=False):
    """A visit that brought a page."""

    fetch: PackedFetch
    verdict: Verdict


class Report(Struct, gc=False):
    job: Job
    result: Capture | Failure | Unchanged | Fetch
    crawl_delay: float = 0.0  # seconds that the site's robots.txt asks for between pages
    address: str = ""  # the last one that the visit went to
    address_rest: float = 0.0  # seconds for which that address has asked to be left alone, whatever the site
    sitemaps: tuple[str, ...] = ()  # the URLs that the site's robots.txt names
    catch_all: bool = False  # the page also came in place of robots.txt
