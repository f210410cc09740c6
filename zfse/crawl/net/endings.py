"""Remembers where each requested URL ended, so that redirects make a spider ask for none of them twice."""

from collections import OrderedDict

from zfse.crawl.net.visit import Result, Visit
from zfse.names import page_key
from zfse.outcomes import TRANSIENT, Outcome, rules_of
from zfse.reports import Failure, JobKind, Unchanged

_MOST_URLS = 100_000


class Endings:
    def __init__(self) -> None:
        self._by_hash: OrderedDict[int, tuple[str, Failure | None]] = OrderedDict()  # the last URL, and its failure

    def note(self, visit: Visit, result: Result) -> None:
        failure = result if isinstance(result, Failure) else None
        may_pass = failure and (failure.postponed or TRANSIENT in rules_of(failure.outcome))
        if may_pass or not visit.job.kind.is_page:
            return
        urls = [url for url, _ in visit.redirects] + [visit.url]
        ending = self._by_hash.get(hash(visit.url)) or (str(visit.url), failure)
        for url in urls:
            self._by_hash.setdefault(hash(url), ending)
        while len(self._by_hash) > _MOST_URLS:
            self._by_hash.popitem(last=False)

    def recall(self, visit: Visit) -> Failure | Unchanged | None:
        """How an inner page's visit ends, if it has come to a URL that was asked for before."""
        ending = self._by_hash.get(hash(visit.url)) if visit.job.kind is JobKind.PAGE else None
        if not ending:
            return None
        last_url, failure = ending
        if page_key(last_url) == page_key(visit.job.url):
            return failure or Unchanged()
        leaves = failure and failure.outcome == Outcome.REDIRECTED
        return failure if leaves else Failure(Outcome.REDIRECTED, last_url)
