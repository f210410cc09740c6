"""The fates that a site or a page can meet."""

from enum import StrEnum


class Outcome(StrEnum):
    """The built-in outcomes, in the order of the pipeline. A filter may name others."""

    meaning: str

    def __new__(cls, name: str, meaning: str) -> "Outcome":
        outcome = str.__new__(cls, name)
        outcome._value_, outcome.meaning = name, meaning
        return outcome

    LAPSED = "lapsed", "no longer in any zone"
    BLOCKED = "blocked", "blocked by you"
    EXCLUDED = "excluded", "on the block list"
    PARKED_NAMESERVER = "parked_nameserver", "on a parking service's nameservers"
    FILTERED = "filtered", "dropped by a filter"
    PLUGIN_ERROR = "plugin_error", "a filter raised an exception"
    PENDING = "pending", "not visited yet"

    NXDOMAIN = "nxdomain", "the name does not exist"
    NO_ADDRESS = "no_address", "the name has no address"
    DNS_ERROR = "dns_error", "its nameservers failed"
    DNS_TIMEOUT = "dns_timeout", "its nameservers did not answer"
    PRIVATE_ADDRESS = "private_address", "its address is not public"
    IPV6_ONLY = "ipv6_only", "it has only IPv6, and this machine has none"
    PARKED_ADDRESS = "parked_address", "at a parking service's address"

    REFUSED = "refused", "the connection was refused"
    TIMEOUT = "timeout", "the server did not answer in time"
    CONNECTION_ERROR = "connection_error", "the connection broke"
    TLS_ERROR = "tls_error", "HTTPS could not be set up"
    BAD_RESPONSE = "bad_response", "the answer was not readable HTTP"
    ROBOTS_DENIED = "robots_denied", "robots.txt forbids the page"
    ROBOTS_UNAVAILABLE = "robots_unavailable", "robots.txt could not be read"
    RATE_LIMITED = "rate_limited", "the server asked us to come back later"
    BOT_CHECK = "bot_check", "a bot check stood in the way"
    SERVER_ERROR = "server_error", "HTTP status 5xx"
    HTTP_ERROR = "http_error", "HTTP status 4xx, or another without a page"
    REDIRECTED = "redirected", "redirects to another site"
    BAD_REDIRECT = "bad_redirect", "redirects in a loop or to nowhere"
    NOT_HTML = "not_html", "not a web page"
    TOO_SHORT = "too_short", "below min_content_length_in_bytes"
    TOO_LONG = "too_long", "above max_content_length_in_bytes"

    CRASHED = "crashed", "reading the page failed"
    NOINDEX = "noindex", "the page asks not to be indexed"
    PARKED = "parked", "a parking or for-sale page"
    DEFAULT_PAGE = "default_page", "a server's or host's default page"
    FRESH_INSTALL = "fresh_install", "an untouched install"
    COMING_SOON = "coming_soon", "a placeholder"
    ERROR_PAGE = "error_page", "an error, suspension or bot check"
    EMPTY_PAGE = "empty_page", "no title and no text"
    SITE_BUILDER = "site_builder", "made with an unwanted generator"
    INDEXED = "indexed", "searchable"


# Trouble that may be ours or may pass, so it is tried again soon.
TRANSIENT = frozenset(
    {
        Outcome.DNS_ERROR,
        Outcome.DNS_TIMEOUT,
        Outcome.REFUSED,
        Outcome.TIMEOUT,
        Outcome.CONNECTION_ERROR,
        Outcome.TLS_ERROR,
        Outcome.BAD_RESPONSE,
        Outcome.ROBOTS_UNAVAILABLE,
        Outcome.RATE_LIMITED,
        Outcome.BOT_CHECK,
        Outcome.SERVER_ERROR,
    }
)

JUNK = frozenset(
    {
        Outcome.PARKED,
        Outcome.DEFAULT_PAGE,
        Outcome.FRESH_INSTALL,
        Outcome.COMING_SOON,
        Outcome.ERROR_PAGE,
        Outcome.EMPTY_PAGE,
    }
)

_MEANINGS = {outcome.value: outcome.meaning for outcome in Outcome}


def meaning(outcome: str) -> str:
    return _MEANINGS.get(outcome, Outcome.FILTERED.meaning)


class Rejected(Exception):
    """Ends the work on one site or page, and keeps the reason."""

    def __init__(self, outcome: str, detail: str = "") -> None:
        self.outcome, self.detail = outcome, detail
