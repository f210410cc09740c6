"""What one report may say about our own connection, in a form that can be compared with the others."""

from typing import NamedTuple

from zfse.names import host_of, without_www
from zfse.outcomes import WHOLE_HOST, Outcome, meaning, rules_of
from zfse.reports import Capture, Failure, Report
from zfse.store.copies import Copy

ANY = ""  # as a scheme: the visit failed before one was chosen, or on both

_NO_CONNECTION = {Outcome.REFUSED, Outcome.TIMEOUT, Outcome.CONNECTION_ERROR, Outcome.TLS_ERROR}
_OF_DNS = {Outcome.NXDOMAIN, Outcome.NO_ADDRESS, Outcome.DNS_ERROR, Outcome.DNS_TIMEOUT, Outcome.PARKED_ADDRESS}
# The user's word, the site's own request and the user's settings are the same on any network.
_NEVER_OURS = {Outcome.BLOCKED, Outcome.RATE_LIMITED, Outcome.IPV6_ONLY, Outcome.TOO_SHORT, Outcome.TOO_LONG}


class Symptom(NamedTuple):
    scheme: str  # over which it was seen
    kind: str  # equal for sites that fail or change alike
    outcome: str  # for a page, `indexed`
    detail: str

    @property
    def is_answer(self) -> bool:
        """Some server spoke HTTP."""
        return not rules_of(self.outcome) & WHOLE_HOST

    @property
    def is_final(self) -> bool:
        """Once believed, it takes a good page's place at once."""
        return self.outcome in (Outcome.INDEXED, Outcome.REDIRECTED, Outcome.ROBOTS_DENIED)

    @property
    def is_common(self) -> bool:
        """Among names that never gave a page, any number in a row may meet it."""
        return self.outcome in _OF_DNS

    @property
    def cause(self) -> str:
        if self.outcome == Outcome.INDEXED:
            return f'each now shows the same page, "{self.detail:.80}". A captive portal or proxy may answer for them'
        seen = f"{meaning(self.outcome)} ({self.outcome}: {self.detail:.200})"
        if self.outcome == Outcome.TLS_ERROR:
            return f"{seen}. Check this machine's clock and certificates, and look for a captive portal or proxy"
        if self.outcome in _NO_CONNECTION:
            return f"{seen}. A firewall may be in the way, or the network is down"
        if self.outcome in _OF_DNS or self.outcome == Outcome.PRIVATE_ADDRESS:
            return f"{seen}. Check the DNS resolver, and look for a captive portal"
        return f"{seen}. A captive portal or proxy may answer for them"


def without_name(title: str, site: str) -> str:
    """A portal may name the site that was asked for, though not with nothing else."""
    return title.lower().replace(f"www.{site}", "").replace(without_www(site), "") or title.lower()


def is_recognised(capture: Capture, copy: Copy, stored_title: str) -> bool:
    """Whether it is still the site's own page."""
    if stored_title:
        return capture.verdict.title == stored_title
    return capture.verdict.mirror == copy.mirror


def scheme_of(report: Report, copy: Copy | None) -> str:
    if report.job.scheme:
        return report.job.scheme
    if isinstance(report.result, Capture):
        return report.result.fetch.url.partition(":")[0]
    return copy.scheme if copy else ANY


def of_page(report: Report, scheme: str, title: str, stored_title: str | None) -> Symptom:
    site = report.job.domain.name
    # Sites that had their names in their titles before may share a template, rather than a portal.
    named = stored_title is None or without_www(site) in stored_title.lower()
    kind = title.lower() if named else without_name(title, site)
    return Symptom(scheme, page_kind(kind), Outcome.INDEXED, title)


def page_kind(title: str) -> str:
    return f"page {title}"


def of_failure(report: Report, failure: Failure, copy: Copy | None) -> Symptom | None:
    """None if the failure cannot be ours."""
    outcome, scheme = failure.outcome, scheme_of(report, copy)
    # The fetcher gives up on an address that has stopped answering, but cannot tell whether all others have too.
    cut_off = failure.postponed and copy is not None and outcome in _NO_CONNECTION
    if outcome in _NEVER_OURS or ((failure.postponed or failure.retry_after) and not cut_off):
        return None
    kind = "no connection" if outcome in _NO_CONNECTION else outcome
    if outcome == Outcome.ROBOTS_DENIED:
        if not failure.detail.startswith("http://"):  # A certificate vouches for the ban.
            return None
        scheme = "http"
    elif outcome == Outcome.REDIRECTED:
        kind, scheme = f"redirect {host_of(failure.detail)}", scheme or "http"
    elif outcome in _OF_DNS or outcome == Outcome.PRIVATE_ADDRESS:
        scheme = ANY
    return Symptom(scheme, kind, outcome, failure.detail)
