"""The unit of crawling: one page's way through DNS, robots.txt and redirects."""

from msgspec import Struct

from zfse.crawl.net import robots
from zfse.crawl.net.rests import BOTH_SCHEMES
from zfse.crawl.net.urls import Url
from zfse.model import Fetch
from zfse.names import is_within, without_www
from zfse.outcomes import Outcome, Rejected
from zfse.reports import Failure, Job, JobKind, Report, Unchanged

Result = Fetch | Failure | Unchanged

# What `www` has to say for itself, as opposed to being as dead as the bare name.
_WORD_OF_WWW = {
    Outcome.ROBOTS_DENIED,
    Outcome.ROBOTS_UNAVAILABLE,
    Outcome.RATE_LIMITED,
    Outcome.BOT_CHECK,
    Outcome.SERVER_ERROR,
    Outcome.REDIRECTED,
}


class Unreachable(Rejected):
    """No connection came about, so another address may do better."""


class NotFound(Rejected):
    """Status 404, which a server also gives for a name that it does not know."""


class Postponed(Rejected):
    """The site was not tried, so this says nothing about it."""

    def __init__(self, outcome: str, detail: str, retry_after: float = 0.0) -> None:
        super().__init__(outcome, detail)
        self.retry_after = retry_after


class Visit(Struct):
    """All that is known about a job under way. It is picklable, so another machine can take it further."""

    job: Job
    url: Url  # of the page
    guessed: bool  # the scheme and the www are ours to choose
    address: str = ""  # of `target`'s host
    spare_addresses: list[str] = []
    located_at: float = 0.0
    robots_urls: list[Url] = []  # where the robots.txt that is being read has led so far
    rules: dict[str, robots.Rules] = {}  # by origin
    redirects: list[tuple[Url, str]] = []  # each page passed, with the cookies sent to it
    cookies: dict[str, str] = {}
    waited: float = 0.0  # seconds, as redirects asked
    cut_short: bool = False  # the page's body broke off
    attempts: int = 0  # that came to nothing through trouble of our own
    without_www: Failure | None = None  # how the bare name failed, if this is the second try

    @property
    def target(self) -> Url:
        """The URL to request next."""
        return self.robots_urls[-1] if self.robots_urls else self.url

    @property
    def schemes(self) -> frozenset[str]:
        """Those that the next request may use."""
        return BOTH_SCHEMES if self.guessed and not self.job.scheme else frozenset([self.target.scheme])

    def is_on_site(self, host: str) -> bool:
        return is_within(host, without_www(self.job.domain.name))

    def failure(self, rejection: Rejected) -> Failure:
        if isinstance(rejection, Postponed):
            return Failure(rejection.outcome, rejection.detail, rejection.retry_after, postponed=True)
        # Trouble on the way to a robots.txt means "not now", whichever host it was at.
        elsewhere = self.target.host != self.url.host
        final = rejection.outcome in (Outcome.PRIVATE_ADDRESS, Outcome.PARKED_ADDRESS, Outcome.BOT_CHECK)
        if self.robots_urls and (rejection.outcome == Outcome.BAD_RESPONSE or (elsewhere and not final)):
            return Failure(Outcome.ROBOTS_UNAVAILABLE, rejection.detail)
        return Failure(rejection.outcome, rejection.detail)

    def at_www(self, failure: Failure, scheme: str) -> "Visit | None":
        """The same job at `www`, if it is for a home page and the bare name has failed so."""
        name, first = self.job.domain.name, begin(self.job, scheme)
        if self.without_www or name.startswith("www.") or not first.guessed:
            return None
        if not first.url.host == self.target.host == name:
            return None
        first.url = first.url._replace(host=f"www.{name}")
        first.attempts, first.without_www = self.attempts, failure
        return first

    def report(self, result: Result) -> Report:
        if self.without_www and isinstance(result, Failure):
            telling = result.postponed or result.outcome in _WORD_OF_WWW or result.outcome == Outcome.BLOCKED
            result = result if telling else self.without_www
        report = Report(self.job, result, address=self.address)
        for origin, rules in self.rules.items():
            report.crawl_delay = max(report.crawl_delay, rules.crawl_delay)
            if rules.sitemaps and self.is_on_site(Url.parse(f"{origin}/").host):
                report.sitemaps = rules.sitemaps
            if rules.page_bytes and isinstance(result, Fetch):  # The two may differ by the path that they quote.
                report.catch_all = abs(rules.page_bytes - len(result.body)) <= len(result.body) // 50 + 32
        return report


def begin(job: Job, scheme: str) -> Visit:
    if job.kind is JobKind.HOME:
        return Visit(job, Url(job.scheme or scheme, job.domain.name), guessed=True)
    url = Url.parse(job.url)
    url = url._replace(scheme=job.scheme or url.scheme)
    return Visit(job, url, guessed=job.kind.is_page and url.path == "/" and not url.port)
