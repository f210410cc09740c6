"""`why --live`: one fresh visit of one site or page, told step by step."""

from collections.abc import Callable
from contextlib import closing

from zfse.crawl.dispatcher import Dispatcher
from zfse.crawl.fetcher import LocalFetcher
from zfse.crawl.recorder import Recorder
from zfse.outcomes import meaning
from zfse.reports import Capture, Failure, Job, JobKind
from zfse.session import Session
from zfse.store import fates


def visit_now(session: Session, site: str, on_step: Callable[[str], None], url: str = "") -> None:
    if not (domain := session.screen.admit([site], due=0).get(site)):
        fate = fates.fate(session.store, site)
        on_step(f"Not fetched: {meaning(fate.outcome) if fate else 'unknown'}.")
        return
    on_step("Pre-crawl filters: passed")
    with closing(LocalFetcher(session.config, session.judge, on_step)) as fetcher:
        dispatcher, reports = Dispatcher(session, fetcher), []
        dispatcher.submit([Job(domain, JobKind.PAGE if url else JobKind.HOME, url)])
        while dispatcher.busy:
            reports += dispatcher.work(1)
    match next(report.result for report in reports if not report.job.control):
        case Capture(_, verdict):
            on_step(f"Post-crawl filters: {f'{verdict.outcome}, {verdict.detail}' if verdict.detail else 'passed'}")
        case Failure(outcome, detail):
            on_step(f"No page: {outcome}, {detail}")
    for problem in dispatcher.doubts.problems.values():
        on_step(problem)
    Recorder(session).record(reports, last=True)
