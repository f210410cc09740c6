"""Downloads a large file over HTTP, going on where an earlier try broke off."""

import logging
import re
import time
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.request import OpenerDirector, Request

from zfse.errors import ZfseError
from zfse.progress import Stage, duration
from zfse.zones.downloads import Draft

log = logging.getLogger(__name__)

_PATIENCE = 120  # seconds of silence; a whole download may take hours
_PAUSES = (60, 240)  # seconds, after each failure in a row that gets no further
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")

Get = Callable[[dict[str, str]], HTTPResponse]  # asks for the file, with these further headers


class Refused(ZfseError):
    def __init__(self, place: str, status: int, advice: dict[int, str]) -> None:
        super().__init__(f"{place}: HTTP {status}: {advice.get(status, 'an unexpected answer. Try again later.')}")
        self.status = status


class Broken(ZfseError):
    """The connection failed, and another try may not."""

    def __init__(self, place: str, cause: object) -> None:
        self.cause = getattr(cause, "reason", cause)
        super().__init__(f"{place}: the connection failed ({self.cause}). Try again later.")


def ask(opener: OpenerDirector, request: Request, place: str, advice: dict[int, str]) -> HTTPResponse:
    """`advice` says what each status means."""
    try:
        response: HTTPResponse = opener.open(request, timeout=_PATIENCE)
    except HTTPError as error:
        error.close()
        raise Refused(place, error.code, advice) from None
    except (OSError, HTTPException) as error:
        raise Broken(place, error) from None
    return response


def fetch(get: Get, draft: Draft) -> None:
    """Fill the draft. What has arrived stays there, should this give up."""
    failures, furthest, is_first = 0, 0, True
    while True:
        try:
            return _receive(get, draft)
        except Broken as error:
            got_further = draft.received > furthest
            furthest = max(furthest, draft.received)
            failures = 1 if got_further else failures + 1
            if failures > len(_PAUSES):
                raise
            if not (got_further and is_first):  # One break in a working download says nothing of the server's load.
                pause = _PAUSES[failures - 1]
                log.warning(f"{draft.name}: the download failed ({error.cause}). Trying again in {duration(pause)}.")
                time.sleep(pause)
            is_first = False


def _receive(get: Get, draft: Draft) -> None:
    response, start = _open(get, draft)
    length = draft.memo.length
    stage = Stage(f"Downloading {draft.name}", length and length - start, "bytes")
    with response, stage, draft.path.open("ab" if start else "wb") as file:
        while block := _read(response, draft.name):
            file.write(block)
            stage.advance(len(block))
    if length not in (None, draft.received):
        raise Broken(draft.name, f"{draft.received:,} of {length:,} bytes arrived")


def _read(response: HTTPResponse, place: str) -> bytes:
    try:
        return response.read1(1 << 20)
    except (OSError, HTTPException) as error:
        raise Broken(place, error) from None


def _open(get: Get, draft: Draft) -> tuple[HTTPResponse, int]:
    """The answer, and the position in the file at which it starts."""
    memo, have, response = draft.memo, draft.received, None
    if 0 < have < (memo.length or 0):
        asked = {"Range": f"bytes={have}-"} | ({"If-Range": memo.validator} if memo.validator else {})
        try:
            response = get(asked)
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
    response = response or get({})
    draft.path.unlink(missing_ok=True)
    memo.length, memo.validator = response.length, _validator(response)
    draft.remember()
    return response, 0


def _validator(response: HTTPResponse) -> str:
    return response.headers.get("ETag") or response.headers.get("Last-Modified") or ""
