"""What the next run would do, and why."""

from collections.abc import Iterator

from msgspec import Struct

from zfse.config import Config
from zfse.filters.crashes import CrashGuard
from zfse.lists.roots import root_targets
from zfse.search.indexes import Indexes
from zfse.session import Session
from zfse.store import Store, browse, documents, fates, frontier, schedule, stale
from zfse.zones.inbox import waiting_files

_NAMED_FILES = 3


class Due(Struct, frozen=True):
    action: str
    count: int
    noun: str
    reason: str


def due(config: Config, store: Store) -> Iterator[Due]:
    """In the order of the pipeline."""
    session = Session(config, store, CrashGuard(None))
    for stage in (_loading, _filtering, _visiting, _spidering, _indexing):
        yield from (work for work in stage(session) if work.count)


def _loading(session: Session) -> Iterator[Due]:
    files = waiting_files(session.config, session.store)
    named = ", ".join(files[:_NAMED_FILES]) + (" and others" if files[_NAMED_FILES:] else "")
    yield Due("Load", len(files), "file", f"New or changed in zone-files/: {named}.")


def _filtering(session: Session) -> Iterator[Due]:
    store = session.store
    if session.screen.outdated:
        yield Due("Filter", fates.status(store).domains, "name", "The pre-crawl filters have changed.")
    outdated = stale.count(store, session.judge.fingerprint)
    yield Due("Judge", outdated, "stored page", "The post-crawl filters have changed. Nothing is fetched for that.")


def _visiting(session: Session) -> Iterator[Due]:
    again = browse.count_revisits_due(session.store)
    first = schedule.estimate_due(session.store) - again if schedule.count_due(session.store, 1, now=0) else 0
    yield Due("Visit", first, "site", "Never visited so far.")
    yield Due("Revisit", again, "site", "The time for another try, or for a fresh copy, has come.")


def _spidering(session: Session) -> Iterator[Due]:
    roots = root_targets(session.config.paths.roots)
    if roots:
        unvisited = [root for root in roots if not frontier.last_visit(session.store, root.key)]
        yield Due("Start from", len(unvisited), "root", "No links have been followed from there yet.")


def _indexing(session: Session) -> Iterator[Due]:
    for index in Indexes(session.config, session.store).all:
        # Opening an index that is not there would make it.
        cursor = index.cursor if index.path.exists() else 0
        index.close()
        reason = f"They have changed since {index.step.type} saw them." if cursor else f"{index.step.type} is new."
        yield Due("Index", documents.count_changes_after(session.store, cursor), "page", reason)
