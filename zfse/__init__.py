"""A self-hosted search engine for the web that big engines bury."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zfse.version import __version__

if TYPE_CHECKING:
    from zfse.errors import ConfigError, UsageError, ZfseError
    from zfse.handlers import indexer, page_ranker, post_crawl_filter, pre_crawl_filter, ranker
    from zfse.model import Document, Domain, Link, Page
    from zfse.outcomes import Outcome, Rejected
    from zfse.search.api import Candidate, Indexer, Query, Result, Results
    from zfse.search.pages import Pages
    from zfse.workspace import Workspace

__all__ = [
    "Candidate",
    "ConfigError",
    "Document",
    "Domain",
    "Indexer",
    "Link",
    "Outcome",
    "Page",
    "Pages",
    "Query",
    "Rejected",
    "Result",
    "Results",
    "UsageError",
    "Workspace",
    "ZfseError",
    "__version__",
    "indexer",
    "page_ranker",
    "post_crawl_filter",
    "pre_crawl_filter",
    "ranker",
]
_MODULES = "errors", "handlers", "model", "outcomes", "search.api", "workspace", "search.pages"  # the lightest first


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that each command imports only the layers that it needs.
    if name not in __all__:
        raise AttributeError(f"module 'zfse' has no attribute {name!r}")
    modules = (import_module(f"zfse.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
