"""Downloads approved zones from CZDS: once a day each, going on where an earlier try broke off."""

import logging
import re
import time
from collections.abc import Collection, Sequence
from http.client import HTTPException, HTTPResponse
from pathlib import Path

from zfse.errors import UsageError, ZfseError, did_you_mean
from zfse.progress import Stage, duration
from zfse.zones.czds import AccountError, Broken, Czds, Refused
from zfse.zones.downloads import Download, Memo

log = logging.getLogger(__name__)

_DAY = 23 * 3_600  # A daily timer that fires a little early must not lose a day.
_TRIES = 3  # in a row that get no further
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


def download_zones(
    czds: Czds, folder: Path, apexes: Sequence[str], *, unwanted: Collection[str] = (), force: bool = False
) -> list[str]:
    """Fetch these zones, or with none named all approved ones but the unwanted. Gives a message for each failure."""
    links, problems = None if apexes else czds.links(), []
    if links == {}:
        raise ZfseError("CZDS has approved no zone for this account yet. Request some at https://czds.icann.org.")
    for apex in dict.fromkeys(apexes or [apex for apex in links or () if apex not in unwanted]):
        download = Download(folder, apex)
        if not force and download.memo.finished and (age := time.time() - download.memo.started_at) < _DAY:
            log.info(f"{apex} was downloaded {duration(age)} ago, and ICANN allows one download a day.")
            continue
        links = czds.links() if links is None else links
        if apex not in links:
            advice = did_you_mean(apex, links) if len(links) < 20 else ""
            problems.append(f"{apex} is not approved for you. Request it at https://czds.icann.org.{advice}")
            continue
        try:
            _fetch(czds, links[apex], download)
            log.info(f"Saved {download.target.name}.")
        except ZfseError as error:
            problems.append(str(error))
            if isinstance(error, AccountError | UsageError) or (
                isinstance(error, Refused) and error.status in (401, 429)
            ):
                break
    return problems


def _fetch(czds: Czds, url: str, download: Download) -> None:
    started_at, failures, furthest = time.time(), 0, 0
    while True:
        try:
            _receive(czds, url, download)
            break
        except Broken:
            failures = 1 if download.received > furthest else failures + 1
            furthest = max(furthest, download.received)
            if failures == _TRIES:
                raise
            time.sleep((failures - 1) * 1.0)
    download.install()
    download.memo = Memo(finished=True, started_at=started_at)
    download.remember()


def _receive(czds: Czds, url: str, download: Download) -> None:
    response, start = _open(czds, url, download)
    length = download.memo.length
    stage = Stage(f"Downloading {download.apex}", length and length - start, "bytes")
    with response, stage, download.draft.open("ab" if start else "wb") as draft:
        while block := _read(response, download.apex):
            draft.write(block)
            stage.advance(len(block))
    if length not in (None, download.received):
        raise Broken(download.apex, f"{download.received:,} of {length:,} bytes arrived")


def _read(response: HTTPResponse, place: str) -> bytes:
    try:
        return response.read1(1 << 20)
    except (OSError, HTTPException) as error:
        raise Broken(place, error) from None


def _open(czds: Czds, url: str, download: Download) -> tuple[HTTPResponse, int]:
    """The answer, and the position in the file at which it starts."""
    memo, have, response = download.memo, download.received, None
    if 0 < have < (memo.length or 0):
        asked = {"Range": f"bytes={have}-"} | ({"If-Range": memo.validator} if memo.validator else {})
        try:
            response = czds.get(url, download.apex, asked)
        except Refused as error:
            if error.status not in (400, 412, 416):
                raise
    if response and response.status == 206:
        # The server may know Range but not If-Range, and have another day's file by now.
        part = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
        if (
            part
            and (int(part[1]), int(part[2])) == (have, memo.length)
            and _validator(response) in ("", memo.validator)
        ):
            return response, have
        response.close()
        response = None
    response = response or czds.get(url, download.apex)
    download.draft.unlink(missing_ok=True)
    memo.length, memo.validator = response.length, _validator(response)
    download.remember()
    return response, 0


def _validator(response: HTTPResponse) -> str:
    return response.headers.get("ETag") or response.headers.get("Last-Modified") or ""
