"""`zfse run --dry-run`: what the present filters would change, found offline and without writing."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct

from zfse.config import Config
from zfse.filters.chain import announce_plugins
from zfse.filters.crashes import CrashGuard
from zfse.filters.refilter import judged_again, stale_pages
from zfse.filters.trial import Trial
from zfse.session import Session
from zfse.store import open_store, sites
from zfse.templates.settling import foreseen
from zfse.zones.loading import unloaded_domains

_EXAMPLES = 3
_Move = tuple[str, str, str, str]  # the unit, before, after, and a name
Limit = Callable[[Iterator[Any]], Iterator[Any]]


class Change(Struct):
    """Sites or pages that would go from one outcome to another."""

    unit: str
    before: str  # "new" for a name that is not loaded yet; "kept" for one that passes the pre-crawl filters
    after: str
    count: int
    examples: list[str]


def dry_run(config: Config, limit: Limit = iter) -> list[Change]:
    """`limit` may cut each pass over names or pages short."""
    announce_plugins(config)
    counts: dict[tuple[str, str, str], int] = defaultdict(int)
    examples: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    with ExitStack() as stack:
        path = config.paths.store
        if not path.exists():
            path = Path(stack.enter_context(TemporaryDirectory()), path.name)
        session = Session(config, stack.enter_context(open_store(path)), CrashGuard(None))
        for moves in (_site_moves(session, limit), _page_moves(session, limit)):
            for unit, before, after, name in moves:
                kind = unit, before, after
                counts[kind] += 1
                if counts[kind] <= _EXAMPLES:
                    examples[kind].append(name)
    return [Change(*kind, count, examples[kind]) for kind, count in counts.items()]


def _site_moves(session: Session, limit: Limit) -> Iterator[_Move]:
    for batch in limit(sites.screened_batches(session.store, 5_000)):
        for (domain, old), new in zip(batch, session.screen([domain for domain, _ in batch]), strict=True):
            if old.outcome != new.outcome:
                yield "sites", old.outcome or "kept", new.outcome or "kept", domain.name
    for domains in limit(unloaded_domains(session.config, session.store)):
        for domain, new in zip(domains, session.screen(domains), strict=True):
            yield "sites", "new", new.outcome or "pending", domain.name


def _page_moves(session: Session, limit: Limit) -> Iterator[_Move]:
    trial = Trial(session.config.post_crawl_filters)
    for page in limit(stale_pages(session.store, session.judge)):
        page.domain.fields = {}
        if not session.screen([page.domain])[0].outcome:
            verdict = judged_again(session.store, session.judge, page)
            if verdict is None:
                continue
            trial.observe(verdict.outcome, verdict.detail, verdict.passed)
            outcome = foreseen(session.store, page.id, verdict)
            if outcome != page.outcome:
                yield "pages", page.outcome, outcome, page.domain.name if page.home else page.url
    trial.close()
