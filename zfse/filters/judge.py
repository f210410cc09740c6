"""The post-crawl stage: reads a fetched page once, and lets the filters judge the reading. It needs no store."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import date
from pathlib import Path
from typing import Protocol

from zfse.config import Config
from zfse.config.steps import fingerprint
from zfse.filters.chain import Chain, Objection
from zfse.filters.crashes import CrashGuard
from zfse.filters.flaws import flaws_of
from zfse.filters.packed_page import Origin, PackedPage
from zfse.filters.rulebook import Rulebook
from zfse.filters.trial import OneTrial
from zfse.model import Domain, Facts, Fetch, Page
from zfse.outcomes import Outcome, Rejected
from zfse.pages import version
from zfse.reports import Capture, Reading, Verdict
from zfse.store import Store
from zfse.store.packing import pack_fetch, pack_reading
from zfse.templates import imprint
from zfse.templates.exemptions import Exemptions

log = logging.getLogger(__name__)

UNFILTERED = -1  # as `Verdict.passed`


class Judging(Protocol):
    """What a fetcher needs of a judge."""

    def capture(self, domain: Domain, fetch: Fetch, *, home: bool) -> Capture: ...


class Judge:
    def __init__(self, config: Config, guard: CrashGuard | None = None) -> None:
        self._steps, self._guard = config.post_crawl_filters, guard or CrashGuard(None)
        self._rulebook = Rulebook(config.paths.rules)
        self._chain = Chain(self._steps)
        self.exemptions = Exemptions(config)
        # With the names of the facts, so that a new one reaches the stored pages by itself.
        versions = f"{version.VERSION} {imprint.VERSION}"
        self.reading_version = fingerprint([versions, *Facts.__struct_fields__, self._rulebook.fingerprint])
        judging = sorted(Path(__file__).parent.glob("*.py"))
        self.fingerprint = fingerprint([self.reading_version, *judging, *(step.fingerprint() for step in self._steps)])
        self.on_page: Callable[[Page], object] | None = None  # sees each kept page before it is packed

    def trial(self, store: Store) -> OneTrial:
        return OneTrial(self._steps, store, "judge_tried", self.fingerprint)

    def capture(self, domain: Domain, fetch: Fetch, *, home: bool) -> Capture:
        return Capture(pack_fetch(fetch), self.verdict(domain, fetch, home=home))

    def verdict(self, domain: Domain, fetch: Fetch, *, home: bool) -> Verdict:
        """Read the page, and judge it."""
        try:
            with self._guard.watching(fetch.url, self.fingerprint):
                fresh = self.read(domain, fetch, home)
                with _strange_pages_rejected(fetch.url):
                    reading = pack_reading(fresh, self.reading_version)
                origin = Origin(domain, home, fetch.url, fetch.status, b"", lambda: fetch)
                page = PackedPage.of(reading, origin, self.read)
                page.take_from(fresh)
                verdict = self._judge(page)
        except Rejected as rejection:
            return Verdict(self.fingerprint, rejection.outcome, rejection.detail, UNFILTERED)
        verdict.reading = verdict.reading or reading
        return verdict

    def verdict_on(self, reading: Reading, origin: Origin) -> Verdict:
        """Judge a stored reading. Raises `Damaged` if the filters need something that is."""
        try:
            with self._guard.watching(origin.url, self.fingerprint):
                return self._judge(PackedPage.of(reading, origin, self.read))
        except Rejected as rejection:
            return Verdict(self.fingerprint, rejection.outcome, rejection.detail, UNFILTERED)

    def read(self, domain: Domain, fetch: Fetch, home: bool) -> Page:
        """The page as it is before any filter."""
        from zfse.pages.reader import read_page  # Judging stored pages seldom needs the parser.

        with _strange_pages_rejected(fetch.url):
            page = read_page(domain, fetch, home=home)
            self._rulebook.mark(page)
            page.flaws = flaws_of(page)
            page.imprint = imprint.imprint_of(page) if home else None
            if fetch.feed_day and not home:
                _take_feeds_word(page, fetch.feed_day)
        return page

    def _judge(self, page: PackedPage) -> Verdict:
        verdict = Verdict(self.fingerprint, Outcome.INDEXED, "", len(self._steps), page.lang, page.generator)
        verdict.title = page.title
        objection = _withdrawal(page) or self._filter(page)
        if page.imprint:
            is_junk_by_filter = bool(objection and objection.junk and objection.passed != UNFILTERED)
            let_in = is_junk_by_filter and self.exemptions.is_in_kept_group(page.imprint)
            verdict.imprint = self.exemptions.signed(page.imprint, page, let_in=let_in)
            if let_in:
                self._chain.override(page)
                objection = None
        if objection:
            verdict.outcome, verdict.detail, verdict.passed, verdict.junk = objection
        else:
            self._keep(page, verdict)
        verdict.reading = page.new_reading()
        return verdict

    def _filter(self, page: Page) -> Objection | None:
        page.fields = deepcopy(page.domain.fields) if page.domain.fields else {}
        if page.domain.kept:
            self._chain.override(page)
            return None
        return self._chain.objection(page)

    def _keep(self, page: PackedPage, verdict: Verdict) -> None:
        if self.on_page:
            self.on_page(page)
        try:
            page.keep_in(verdict)
            verdict.lang, verdict.generator = page.lang, page.generator
        except (TypeError, ValueError, AttributeError, RecursionError) as error:
            verdict.outcome = Outcome.PLUGIN_ERROR
            verdict.detail = f"a filter left something on the page that cannot be stored: {error}"
            verdict.passed = max((n for n, step in enumerate(self._steps) if not step.builtin), default=UNFILTERED)
            verdict.facts = verdict.text = verdict.links = b""


@contextmanager
def _strange_pages_rejected(url: str) -> Iterator[None]:
    try:
        yield
    except Rejected:
        raise
    except Exception as error:  # One strange page must not end a crawl of millions.
        log.debug("Reading %s failed", url, exc_info=True)
        raise Rejected(Outcome.CRASHED, f"{error!a:.200}") from error


def _take_feeds_word(page: Page, day: str) -> None:
    # Feeds are read in UTC, so a page's own date on the day before or after is the better one.
    if not page.published or abs((date.fromisoformat(day) - date.fromisoformat(page.published)).days) > 1:
        page.published = day
    page.traits = tuple(sorted({*page.traits, "post"} - {"list"}))


def _withdrawal(page: Page) -> Objection | None:
    """The page's own wish not to be found, which no filter or list overrides."""
    if page.noindex:
        # Error pages, bot checks and parking pages say noindex too, and that is not the word of the site's owner.
        for outcome, evidence in next(iter(page.findings.values())).junk.items():
            return Objection(outcome, evidence, UNFILTERED, junk=True)
        return Objection(Outcome.NOINDEX, "its robots meta tag or its headers ask not to be indexed", UNFILTERED)
    if page.has_expired(time.time()):
        return Objection(Outcome.NOINDEX, "the date of its unavailable_after has passed", UNFILTERED)
    return None
