"""The post-crawl stage: reads a fetched page and lets the filters judge it. It needs no store."""

import logging
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import zfse.pages
from zfse.config import Config
from zfse.config.steps import fingerprint
from zfse.filters.chain import Chain
from zfse.filters.crashes import CrashGuard
from zfse.filters.traits import Traits
from zfse.filters.trial import OneTrial
from zfse.model import Domain, Fetch, Page
from zfse.outcomes import Outcome, Rejected
from zfse.pages.reader import read_page
from zfse.reports import Capture, Verdict
from zfse.store import Store
from zfse.store.packing import pack_fetch, pack_verdict

log = logging.getLogger(__name__)


class Judge:
    def __init__(self, config: Config, guard: CrashGuard | None = None) -> None:
        self._steps, self._guard = config.post_crawl_filters, guard or CrashGuard(None)
        self._traits = Traits(config.paths.rules)
        self._chain = Chain(self._steps)
        reading = Path(zfse.pages.__file__).parent
        self.fingerprint = fingerprint(
            [reading, Path(__file__).parent, config.paths.rules, *(step.fingerprint() for step in self._steps)]
        )
        self.on_page: Callable[[Page], object] | None = None  # sees each kept page before it is packed

    def trial(self, store: Store) -> OneTrial:
        return OneTrial(self._steps, store, "judge_tried", self.fingerprint)

    def capture(self, domain: Domain, fetch: Fetch, *, home: bool) -> Capture:
        return Capture(pack_fetch(fetch), self.verdict(domain, fetch, home=home))

    def verdict(self, domain: Domain, fetch: Fetch, *, home: bool) -> Verdict:
        try:
            with self._guard.watching(fetch.url, self.fingerprint):
                return self._filter(self._read(domain, fetch, home))
        except Rejected as rejection:
            return Verdict(self.fingerprint, rejection.outcome, rejection.detail, passed=-1)

    def _read(self, domain: Domain, fetch: Fetch, home: bool) -> Page:
        try:
            page = read_page(domain, fetch, home=home)
            self._traits.mark(page)
        except Rejected:
            raise
        except Exception as error:  # One strange page must not end a crawl of millions.
            log.debug("Reading %s failed", fetch.url, exc_info=True)
            raise Rejected(Outcome.CRASHED, f"{error!a:.200}") from error
        if page.noindex:
            raise Rejected(Outcome.NOINDEX, "noindex in its robots meta tag or X-Robots-Tag header")
        page.fields = deepcopy(domain.fields) if domain.fields else {}
        return page

    def _filter(self, page: Page) -> Verdict:
        objection = None
        if page.domain.unblocked:
            self._chain.override(page)
        else:
            objection = self._chain.objection(page)
        if self.on_page and not objection:
            self.on_page(page)
        try:
            return pack_verdict(page, self.fingerprint, *objection or (Outcome.INDEXED, "", len(self._steps)))
        except (TypeError, ValueError, RecursionError) as error:
            last_plugin = max((n for n, step in enumerate(self._steps) if not step.builtin), default=-1)
            detail = f"a filter left something on the page that cannot be stored: {error}"
            return Verdict(self.fingerprint, Outcome.PLUGIN_ERROR, detail, last_plugin)
