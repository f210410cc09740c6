"""`run --sample`: crawls a uniform sample of the pending sites, and forecasts the rest from it."""

import math
import time
from contextlib import closing

from msgspec import Struct

from zfse.crawl.fetcher import LocalFetcher
from zfse.crawl.recorder import Recorded
from zfse.crawl.stage import Jobs, follow_settings, run_jobs
from zfse.progress import Stage, duration, size
from zfse.search.indexes import Indexes
from zfse.session import Session
from zfse.store import fates, gauges, hosts, schedule

_Z = 1.96  # for 95% confidence
_FAILURE_BYTES = 150  # its outcome and detail in the site's row


class Forecast(Struct, frozen=True):
    sampled: int
    useful: int  # of those
    pending: int  # sites that are left; the figures below are for crawling them
    seconds: float = 0.0
    bottleneck: str = ""
    traffic: float = 0.0  # bytes received
    disk: float = 0.0
    last: int = 0  # pending sites on nameservers whose sites are nearly all junk

    def useful_range(self) -> tuple[float, float]:
        """Wilson's interval, which stays honest for small samples and rare finds."""
        count, share = self.sampled, self.useful / self.sampled
        centre = share + _Z**2 / (2 * count)
        spread = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
        scale = self.pending / (1 + _Z**2 / count)
        return max(centre - spread, 0) * scale, (centre + spread) * scale

    def __str__(self) -> str:
        if not self.sampled:
            return "No site is pending, so there is nothing to forecast."
        found = f"{self.useful:,} of {self.sampled:,} sampled sites were useful."
        if not self.pending:
            return f"{found} No site is left to crawl."
        low, high = self.useful_range()
        rows = {
            "useful sites": f"{self.useful / self.sampled * self.pending:,.0f} (95% sure: {low:,.0f} to {high:,.0f})",
            "time": f"{duration(self.seconds)}, limited by {self.bottleneck}",
            "traffic": size(self.traffic),
            "disk": size(self.disk),
        }
        if self.last:
            rows["visited last"] = f"{self.last:,} sites on nameservers whose sites are nearly all junk"
        lines = [f"  {name:14}{value}" for name, value in rows.items()]
        return "\n".join([f"{found} Forecast for the other {self.pending:,}:", *lines])


class _Sample(Jobs):
    count = stored = 0

    def recorded(self, batch: list[Recorded]) -> None:
        self.count += len(batch)
        self.stored += _FAILURE_BYTES * len(batch)


def crawl_sample(session: Session, count: int) -> tuple[Forecast, list[str]]:
    """Also gives the troubles on our own side that it met."""
    follow_settings(session)
    store, config = session.store, session.config
    pending = schedule.count_due(store, now=0)
    if not (jobs := schedule.sample_jobs(store, count)):
        return Forecast(0, 0, 0), []
    sample = _Sample(iter(jobs))
    with closing(Indexes(config, store)) as indexes, closing(LocalFetcher(config, session.judge)) as fetcher:
        indexes.catch_up()
        disk, cpu, began = _disk_in_use(session), time.process_time(), time.monotonic()
        with Stage("Crawling a sample", len(jobs), "sites") as stage:
            problems = run_jobs(session, sample, stage, fetcher)
        indexes.catch_up()
        cpu, seconds = time.process_time() - cpu, time.monotonic() - began
    scale = (pending - len(jobs)) / len(jobs)
    # The sample's own duration is mostly the wait for its slowest site, so the forecast adds up what each one used.
    limits = {"the CPU": cpu} | fetcher.crawler.usage.least_seconds(config.general.connections_per_address)
    bottleneck = max(limits, key=limits.__getitem__)
    forecast = Forecast(
        len(jobs),
        fates.count_indexed(store, [job.domain.name for job in jobs]),
        pending - len(jobs),
        limits[bottleneck] * scale + max(seconds - limits[bottleneck], 0),
        bottleneck,
        fetcher.crawler.client.received * scale,
        max(_disk_in_use(session) - disk, sample.stored) * scale,
        hosts.count_pending(store),
    )
    return forecast, problems


def _disk_in_use(session: Session) -> int:
    files = [session.config.paths.store, *session.config.paths.index_files()]
    return sum(map(gauges.bytes_in_use, files))
