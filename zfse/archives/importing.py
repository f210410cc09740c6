"""`zfse import`: pages from web archives take the place of a crawl."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zfse.archives.wacz import ZIP_DAMAGE, Archive, archives_in
from zfse.archives.warc import DamagedArchive, Record, read_warc
from zfse.crawl.net.encodings import decoded
from zfse.crawl.recorder import Recorder
from zfse.errors import ZfseError
from zfse.files import printable
from zfse.model import Fetch
from zfse.names import ascii_name, home_key, host_of, is_within, page_key, without_www
from zfse.outcomes import Rejected
from zfse.pages.decoding import is_html
from zfse.pages.links import absolute
from zfse.pages.refresh import refresh_target
from zfse.progress import Stage
from zfse.reports import Job, JobKind, Report
from zfse.session import Session
from zfse.store import pages, sites

log = logging.getLogger(__name__)

_BATCH_PAGES = 1_000
_BATCH_BYTES = 8 << 20
_MOVES_REMEMBERED = 10_000
_FRAMING = 1 << 16  # room for chunk sizes and the like, beyond the read limit


class _Capture(NamedTuple):
    site: str
    home: bool
    fetch: Fetch


def import_archives(session: Session, files: Sequence[Path]) -> int:
    """Gives the number of pages taken. A faulty file is reported after the others have been read."""
    importer, faults = _Importer(session), []
    for file in files:
        before = importer.taken
        try:
            with archives_in(file) as archives:
                for archive in archives:
                    importer.read(archive)
        except DamagedArchive as error:
            kept = f" Pages kept from before the fault: {importer.taken - before:,}." * (importer.taken > before)
            faults.append(f"{printable(file.name)} {error}. Import a whole .warc, .warc.gz or .wacz file.{kept}")
    importer.finish()
    if faults:
        raise ZfseError(" ".join(faults))
    return importer.taken


class _Importer:
    def __init__(self, session: Session) -> None:
        self._session, self._recorder = session, Recorder(session)
        self._limit = session.config.general.read_limit
        self._batch: dict[str, _Capture] = {}  # by page key
        self._batch_bytes = 0
        self._moved_homes: OrderedDict[str, str] = OrderedDict()  # the site whose home page redirects to each key
        self._skipped: Counter[str] = Counter()
        self.taken = 0

    def read(self, archive: Archive) -> None:
        with Stage(f"Importing {printable(archive.name)}", archive.size, "bytes") as stage:
            raw, seekable = archive.file, archive.file.seekable()
            try:
                for record in read_warc(raw, self._limit + _FRAMING):
                    self._add(record)
                    if len(self._batch) >= _BATCH_PAGES or self._batch_bytes >= _BATCH_BYTES:
                        self._flush()
                    stage.advance(raw.tell() - stage.done if seekable else len(record.fetch.body))
            except (DamagedArchive, *ZIP_DAMAGE):
                self._flush()
                raise
            self._flush()

    def finish(self) -> None:
        self._recorder.record([], last=True)
        if skipped := +self._skipped:
            log.info("Skipped: %s.", ", ".join(f"{count:,} {why}" for why, count in skipped.most_common()))

    def _add(self, record: Record) -> None:
        fetch = record.fetch
        url = absolute(fetch.url, "")
        host = url and ascii_name(host_of(url))
        if not (url and host):
            self._skipped["without a usable URL"] += 1
            return
        fetch.url, key, headers = url, page_key(url), dict(fetch.headers)
        site, home = self._owner(record, host, key)
        if 300 <= fetch.status < 400 and home:
            self._note_move(site, absolute(url, headers.get("location", "")))
        if fetch.status not in (200, 203):
            self._skipped["redirects and errors"] += 1
        elif key.endswith("/robots.txt") or not self._unpack(fetch, headers):
            self._skipped["not HTML"] += 1
        else:
            if home:
                key = home_key(site)
                self._note_move(site, refresh_target(fetch))
            self._skipped["older copies"] += key in self._batch
            if key not in self._batch or self._batch[key].fetch.fetched_at <= fetch.fetched_at:
                self._batch[key] = _Capture(site, home, fetch)
                self._batch_bytes += len(fetch.body)

    def _owner(self, record: Record, host: str, key: str) -> tuple[str, bool]:
        """The page's site, and whether it is the home page."""
        if "." in record.site and is_within(host, without_www(record.site)):
            return record.site, record.home
        if site := self._moved_homes.get(key):
            return site, True
        site = sites.owner(self._session.store, host)
        return site, key == home_key(without_www(site))

    def _note_move(self, site: str, target: str | None) -> None:
        if target and is_within(host_of(target), site):
            self._moved_homes[page_key(target)] = site
            if len(self._moved_homes) > _MOVES_REMEMBERED:
                self._moved_homes.popitem(last=False)

    def _unpack(self, fetch: Fetch, headers: dict[str, str]) -> bool:
        """Leave the body as a crawl would have, and tell whether it is a page."""
        try:
            body = decoded(fetch.body, headers.get("content-encoding", ""), self._limit + 1)
        except Rejected:
            return False
        fetch.body, fetch.truncated = body[: self._limit], fetch.truncated or len(body) > self._limit
        return is_html(headers.get("content-type", ""), body)

    def _flush(self) -> None:
        session, batch, reports = self._session, self._batch, []
        self._batch, self._batch_bytes = {}, 0
        domains = session.screen.admit(capture.site for capture in batch.values())
        stored_at = pages.fetch_times(session.store, list(batch))
        for key, (site, home, fetch) in batch.items():
            domain = domains.get(site)
            if not domain:
                self._skipped["of sites that are blocked or filtered out"] += 1
            elif fetch.fetched_at < stored_at.get(key, 0) - 0.001:  # An archive rounds its times.
                self._skipped["older copies"] += 1
            else:
                job = Job(domain) if home else Job(domain, JobKind.PAGE, fetch.url)
                reports.append(Report(job, session.judge.capture(domain, fetch, home=home)))
        self._recorder.record(reports)
        self.taken += len(reports)
