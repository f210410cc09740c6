"""The fates that a site or a page can meet, each with all that follows from it."""

from enum import Flag, StrEnum, auto

# The stages at which a site's way can end.
USER, ZONE, PRE_CRAWL, CRAWL, POST_CRAWL, INDEX = "user", "zone", "pre-crawl", "crawl", "post-crawl", "index"


class Rule(Flag):
    """How an outcome is treated."""

    NONE = 0
    TRANSIENT = auto()  # it may pass, so it is tried again soon; as junk, it is a failed visit to a good page
    DELIBERATE = auto()  # the owner's word, which takes a page out of the results at once
    WHOLE_HOST = auto()  # the host is out of reach, whichever page is asked for
    WHOLE_SITE = auto()  # met by the home page, it holds for the subdomains too
    ONE_PAGE = auto()  # it says nothing about the host's other pages
    JUNK = auto()  # the page is visited less and less often, and `compact` frees its body


TRANSIENT, DELIBERATE, WHOLE_HOST, WHOLE_SITE, ONE_PAGE, JUNK = Rule


class Outcome(StrEnum):
    """The built-in outcomes, in the order of the pipeline. A filter may name others."""

    meaning: str
    stage: str
    rules: Rule

    def __new__(cls, name: str, meaning: str, stage: str, rules: Rule = Rule.NONE) -> "Outcome":
        outcome = str.__new__(cls, name)
        outcome._value_, outcome.meaning, outcome.stage, outcome.rules = name, meaning, stage, rules
        return outcome

    LAPSED = "lapsed", "no longer in any zone", ZONE
    BLOCKED = "blocked", "blocked by you", USER
    EXCLUDED = "excluded", "on the block list", PRE_CRAWL
    PARKED_NAMESERVER = "parked_nameserver", "on a parking service's nameservers", PRE_CRAWL
    FILTERED = "filtered", "dropped by a filter", PRE_CRAWL
    PLUGIN_ERROR = "plugin_error", "a filter raised an exception", PRE_CRAWL
    PENDING = "pending", "not visited yet", CRAWL

    NXDOMAIN = "nxdomain", "the name does not exist", CRAWL, WHOLE_HOST | WHOLE_SITE
    NO_ADDRESS = "no_address", "the name has no address", CRAWL, WHOLE_HOST
    DNS_ERROR = "dns_error", "its nameservers failed", CRAWL, TRANSIENT | WHOLE_HOST | WHOLE_SITE
    DNS_TIMEOUT = "dns_timeout", "its nameservers did not answer", CRAWL, TRANSIENT | WHOLE_HOST | WHOLE_SITE
    PRIVATE_ADDRESS = "private_address", "its address is not public", CRAWL, WHOLE_HOST
    IPV6_ONLY = "ipv6_only", "it has only IPv6, and this machine has none", CRAWL, WHOLE_HOST
    PARKED_ADDRESS = "parked_address", "at a parking service's address", CRAWL, DELIBERATE | WHOLE_HOST | WHOLE_SITE

    REFUSED = "refused", "the connection was refused", CRAWL, TRANSIENT | WHOLE_HOST
    TIMEOUT = "timeout", "the server did not answer in time", CRAWL, TRANSIENT | WHOLE_HOST
    CONNECTION_ERROR = "connection_error", "the connection broke", CRAWL, TRANSIENT | WHOLE_HOST
    TLS_ERROR = "tls_error", "HTTPS could not be set up", CRAWL, TRANSIENT | WHOLE_HOST
    BAD_RESPONSE = "bad_response", "the answer was not readable HTTP", CRAWL, TRANSIENT
    ROBOTS_DENIED = "robots_denied", "robots.txt forbids the page", CRAWL, DELIBERATE
    ROBOTS_UNAVAILABLE = "robots_unavailable", "robots.txt could not be read", CRAWL, TRANSIENT | WHOLE_HOST
    RATE_LIMITED = "rate_limited", "the server asked us to come back later", CRAWL, TRANSIENT | WHOLE_HOST
    BOT_CHECK = "bot_check", "a bot check stood in the way", CRAWL, TRANSIENT | WHOLE_HOST
    SERVER_ERROR = "server_error", "HTTP status 5xx", CRAWL, TRANSIENT
    HTTP_ERROR = "http_error", "HTTP status 4xx, or another without a page", CRAWL, ONE_PAGE
    REDIRECTED = "redirected", "redirects to another site", CRAWL, DELIBERATE
    BAD_REDIRECT = "bad_redirect", "redirects in a loop or to nowhere", CRAWL, ONE_PAGE
    NOT_HTML = "not_html", "not a web page", CRAWL, ONE_PAGE
    TOO_SHORT = "too_short", "below min_content_length_in_bytes", CRAWL, ONE_PAGE
    TOO_LONG = "too_long", "above max_content_length_in_bytes", CRAWL, ONE_PAGE

    CRASHED = "crashed", "reading the page failed", POST_CRAWL
    NOINDEX = "noindex", "the page asks not to be indexed", POST_CRAWL
    PARKED = "parked", "a parking or for-sale page", POST_CRAWL, JUNK
    DEFAULT_PAGE = "default_page", "a server's or host's default page", POST_CRAWL, JUNK
    FRESH_INSTALL = "fresh_install", "an untouched install", POST_CRAWL, JUNK
    COMING_SOON = "coming_soon", "a placeholder", POST_CRAWL, JUNK | TRANSIENT
    ERROR_PAGE = "error_page", "an error, suspension or bot check", POST_CRAWL, JUNK | TRANSIENT
    EMPTY_PAGE = "empty_page", "no title and no text", POST_CRAWL, JUNK | TRANSIENT
    TEMPLATE = "template", "the same page as on unrelated domains", POST_CRAWL, JUNK
    ALIAS = "alias", "the same site as under another name", POST_CRAWL
    SITE_BUILDER = "site_builder", "made with an unwanted generator", POST_CRAWL
    INDEXED = "indexed", "searchable", INDEX


_BY_NAME = {outcome.value: outcome for outcome in Outcome}


def meaning(outcome: str) -> str:
    return _BY_NAME.get(outcome, Outcome.FILTERED).meaning


def stage_of(outcome: str) -> str:
    return _BY_NAME.get(outcome, Outcome.FILTERED).stage


def rules_of(outcome: str | None) -> Rule:
    """A filter's own outcome has none. Whether it is junk is stored with each verdict."""
    return _BY_NAME.get(outcome or "", Outcome.FILTERED).rules


def outcomes_with(rule: Rule) -> frozenset[Outcome]:
    return frozenset(outcome for outcome in Outcome if rule in outcome.rules)


class Rejected(Exception):
    """Ends the work on one site or page, and keeps the reason. `junk` has the page treated like a parked one."""

    def __init__(self, outcome: str, detail: str = "", *, junk: bool = False) -> None:
        self.outcome, self.detail, self.junk = outcome, detail, junk
