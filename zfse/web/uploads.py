"""Takes a file from a form into a nameless file in the cache, which vanishes when it is closed."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from zfse.progress import size
from zfse.web.request import MOST_FIELDS, Refusal, Upload

_CHUNK = 1 << 18
_QUIET_SECONDS = 60
_ENVELOPE = 10_000  # bytes of a form around its file
_LONGEST_FIELD = 1_000


@asynccontextmanager
async def receiving(raw: web.Request, folder: Path, limit: int) -> AsyncIterator[Upload]:
    announced = raw.content_length or 0
    if announced > limit + _ENVELOPE:
        raise _too_large(limit)
    if 2 * announced > shutil.disk_usage(folder).free:  # It is copied to its place.
        raise Refusal(507, f"The disk has no room for a file of {size(announced)}.")
    if raw.content_type != "multipart/form-data":
        raise Refusal(400, "Send the file as multipart/form-data.")
    with TemporaryFile(dir=folder) as file:
        try:
            upload = await _read_form(raw, file, limit)
        except (ValueError, HttpProcessingError, AssertionError):  # aiohttp asserts that a part ends
            raise Refusal(400, "The form is incomplete or malformed.") from None
        except TimeoutError:
            raise Refusal(408, f"Nothing of the file arrived for {_QUIET_SECONDS} s.") from None
        except OSError as error:
            raise Refusal(507, f"The file could not be stored: {error.strerror}.") from None
        file.seek(0)
        yield upload


async def _read_form(raw: web.Request, file: IO[bytes], limit: int) -> Upload:
    name, fields = "", {}
    parts = await raw.multipart()
    for _ in range(MOST_FIELDS):
        part = await asyncio.wait_for(parts.next(), _QUIET_SECONDS)
        if not isinstance(part, BodyPartReader):
            break
        if part.filename and not name:
            name = part.filename.encode(errors="replace").decode()
            async for chunk in _chunks(part, limit):
                await asyncio.to_thread(file.write, chunk)
        else:
            value = [chunk async for chunk in _chunks(part, _LONGEST_FIELD)]
            fields[part.name or ""] = b"".join(value).decode()
    if not name:
        raise Refusal(400, "Choose a file first.")
    return Upload(name, file, fields)


async def _chunks(part: BodyPartReader, limit: int) -> AsyncIterator[bytes]:
    received = 0
    while not part.at_eof():
        chunk = await asyncio.wait_for(part.read_chunk(_CHUNK), _QUIET_SECONDS)
        received += len(chunk)
        if received > limit:
            raise _too_large(limit)
        yield chunk


def _too_large(limit: int) -> Refusal:
    return Refusal(413, f"An upload may hold at most {size(limit)} here.")
