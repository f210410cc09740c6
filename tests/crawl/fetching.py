"""Runs jobs through the fetcher alone, to see its reports."""

from contextlib import closing, contextmanager

from zfse.crawl.fetcher import LocalFetcher
from zfse.filters.judge import Judge
from zfse.model import Domain
from zfse.reports import Capture, Job


@contextmanager
def fetcher_of(workspace):
    with closing(LocalFetcher(workspace.config, Judge(workspace.config))) as fetcher:
        yield fetcher


def fetch_with(fetcher, jobs):
    """The reports in the order of the jobs. A name stands for its home page."""
    jobs = [Job(Domain(job, "test")) if isinstance(job, str) else job for job in jobs]
    fetcher.submit(jobs)
    reports = {}
    while len(reports) < len(jobs):
        fetcher.work(1)
        reports |= {repr(report.job): report for report in fetcher.reports()}
    return [reports[repr(job)] for job in jobs]


def fetch(workspace, jobs):
    with fetcher_of(workspace) as fetcher:
        return fetch_with(fetcher, jobs)


def ending(report):
    if isinstance(report.result, Capture):
        return report.result.verdict.outcome
    return "postponed" if report.result.postponed else report.result.outcome
