"""Crawls on the workers of a Dask cluster. The coordinator keeps the store and leases each address to one worker."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from zfse.config import Config
from zfse.errors import UsageError
from zfse.files import read_text

if TYPE_CHECKING:
    from zfse.crawl.fetcher import Fetcher


def cluster_fetcher(config: Config, *, workers: int | None, scheduler: str | None) -> "Callable[[], Fetcher]":
    """Checks now what it can, since the crawl may begin only after hours of loading zones."""
    if not find_spec("distributed"):
        raise UsageError('--workers and --scheduler need Dask. In your clone of zfse, run: pip install ".[cluster]"')
    if not scheduler and (workers or 0) < 1:
        raise UsageError("The number of workers must be at least 1.")
    from zfse.cluster.coordinator import ClusterFetcher

    cluster = _url(scheduler) if scheduler else workers or 1
    return partial(ClusterFetcher, config, read_text(config.paths.config), cluster)


def _url(typed: str) -> str:
    try:
        url = urlsplit(typed.strip() if "://" in typed else f"//{typed.strip()}")
        if url.scheme in ("", "tcp", "tls") and url.hostname and url.path in ("", "/"):
            # Without a scheme, Dask's own settings choose between tcp and tls.
            place = url.netloc if url.port else f"{url.netloc.removesuffix(':')}:8786"
            return f"{url.scheme}://{place}" if url.scheme else place
    except ValueError:
        pass
    raise UsageError(f'--scheduler: "{typed:.80}" is not an address such as tcp://10.0.0.5:8786 or tls://host:8786.')
