"""Takes the names of a TLD from Common Crawl's domain graph: those that some crawled page links to."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import IO, Annotated
from urllib.request import Request, build_opener

import msgspec

from zfse.errors import ZfseError
from zfse.files import replacing
from zfse.progress import Stage
from zfse.version import __version__
from zfse.zones.archives import DAMAGE, open_gzip
from zfse.zones.downloads import Draft, Memo
from zfse.zones.resuming import Broken, Refused, ask, fetch

log = logging.getLogger(__name__)

_PLACE = "Common Crawl"
_RELEASES = "https://index.commoncrawl.org/graphinfo.json"
_DATA = "https://data.commoncrawl.org"
_ADVICE = {404: "it has no such file. Try again later, and upgrade zfse if it stays so."}
_BUSY = (403, 429, 500, 502, 503, 504)  # It limits the rate with 403 and 503 too.
_VERTEX = re.compile(rb"\d+\t[^\s.]+\.\S+")  # its number, and its name from the right: com.example
_BLOCK = 1 << 20


class _Release(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*\Z")]


def download_names(folder: Path, suffixes: list[str], *, force: bool = False) -> list[str]:
    """Write a list for each suffix, from the newest release. Gives a message for each that has no names."""
    release = _newest_release()
    lists = [_List(folder, suffix) for suffix in dict.fromkeys(suffixes)]
    wanted = [one for one in lists if force or not one.is_of(release)]
    for one in lists:
        if one not in wanted:
            log.info(f"{one.target.name} is of Common Crawl's newest release already.")
    if not wanted:
        return []
    graph = _fetch_graph(folder, release)
    _extract(graph, wanted, release)
    graph.path.unlink()
    problems = []
    for one in wanted:
        if one.count:
            one.remember(release)
            log.info(f"Saved {one.target.name}, with {one.count:,} names.")
        else:
            problems.append(f"Common Crawl's release {release} has no names under .{one.suffix}. Check the spelling.")
    return problems


def _get(url: str, headers: dict[str, str]) -> HTTPResponse:
    request = Request(url, headers={"User-Agent": f"zfse/{__version__}", **headers})
    try:
        return ask(build_opener(), request, _PLACE, _ADVICE)
    except Refused as error:
        if error.status in _BUSY:
            raise Broken(_PLACE, f"HTTP {error.status}, as when it is busy or limits the rate") from None
        raise


def _newest_release() -> str:
    with _get(os.environ.get("ZFSE_COMMON_CRAWL_RELEASES_URL") or _RELEASES, {}) as response:
        try:
            return msgspec.json.decode(response.read(16 * _BLOCK), type=list[_Release])[0].id
        except (msgspec.DecodeError, IndexError):
            raise ZfseError(f"{_PLACE}: its list of releases is not the JSON expected. Try again later.") from None
        except (OSError, HTTPException) as error:
            raise Broken(_PLACE, error) from None


def _fetch_graph(folder: Path, release: str) -> Draft:
    """The whole file, since only its end shows that none of it is damaged."""
    graph = Draft(folder, "common-crawl")
    if graph.memo.release != release:
        graph.path.unlink(missing_ok=True)
        graph.memo = Memo(release=release)
    if graph.received != graph.memo.length:
        base = (os.environ.get("ZFSE_COMMON_CRAWL_DATA_URL") or _DATA).rstrip("/")
        url = f"{base}/projects/hyperlinkgraph/{release}/domain/{release}-domain-vertices.txt.gz"
        fetch(partial(_get, url), graph)
    return graph


class _List:
    """The names under one suffix."""

    def __init__(self, folder: Path, suffix: str) -> None:
        self.suffix, self.count = suffix, 0
        # Not de.txt.gz, which may be the zone itself.
        self.target = folder / f"{suffix}.common-crawl.txt.gz"
        self._last = Draft(folder, f"{suffix}.common-crawl")
        self._start = ".".join(reversed(suffix.split("."))).encode() + b"."
        self._name = re.compile(b"\t(" + re.escape(self._start) + rb"\S+)")

    def is_of(self, release: str) -> bool:
        return self.target.exists() and self._last.memo.release == release

    def remember(self, release: str) -> None:
        self._last.memo = Memo(release=release)
        self._last.remember()

    def lines(self, vertices: bytes) -> bytes:
        names = [b".".join(name.split(b".")[::-1]) for name in self._name.findall(vertices)]
        self.count += len(names)
        return b"\n".join([*names, b""])


def _extract(graph: Draft, lists: list[_List], release: str) -> None:
    """No list is replaced before the graph has been read to its end."""
    with ExitStack() as stack:
        files: dict[_List, IO[bytes]] = {}
        for vertices in _blocks(graph):
            for one in lists:
                lines = one.lines(vertices)
                if lines and one not in files:
                    packed = stack.enter_context(replacing(one.target, durable=True))
                    files[one] = stack.enter_context(open_gzip(packed, "wb"))
                    files[one].write(f"# From Common Crawl's domain graph, release {release}.\n".encode())
                if lines:
                    files[one].write(lines)


def _blocks(graph: Draft) -> Iterator[bytes]:
    """The graph's text, in whole lines."""
    try:
        with (
            graph.path.open("rb") as packed,
            open_gzip(packed) as text,
            Stage("Picking names", graph.received, "bytes") as stage,
        ):
            block = text.read(_BLOCK)
            if not _VERTEX.search(block):
                raise ValueError("it lists no domains")
            while block:
                yield block + text.readline(_BLOCK)
                stage.advance(packed.tell() - stage.done)
                block = text.read(_BLOCK)
    except DAMAGE as error:
        graph.path.unlink()
        raise ZfseError(
            f"{_PLACE}: the download is not a whole domain graph ({error}), so it was thrown away. Try again later."
        ) from None
