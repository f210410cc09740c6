"""The lists of sites that the user keeps: blocked.txt, kept.txt and roots.txt."""

from collections import defaultdict
from pathlib import Path

from zfse.config import Paths
from zfse.errors import UsageError
from zfse.files import entries, lines_of, write_lines
from zfse.lists.roots import root_targets
from zfse.names import ascii_name
from zfse.outcomes import Outcome
from zfse.store import Store, sites
from zfse.store.fates import Fate
from zfse.store.sites import Mark


def site_named(store: Store, typed: str, place: str = "") -> str:
    """The site that a typed domain or URL belongs to."""
    if not (name := ascii_name(typed)):
        raise UsageError(f'{place}"{typed:.80}" is not a domain name or URL.')
    return sites.owner(store, name)


def read_list(path: Path, store: Store) -> dict[int, str]:
    """The site on each line."""
    return {number: site_named(store, entry, f"{path.name}, line {number}: ") for number, entry in entries(path)}


def read_marks(paths: Paths, store: Store) -> dict[str, int]:
    marks: dict[str, int] = defaultdict(int)
    for path, mark in ((paths.blocked, Mark.BLOCKED), (paths.kept, Mark.KEPT)):
        for site in read_list(path, store).values():
            marks[site] |= mark.value
    for root in root_targets(paths.roots):
        marks[sites.owner(store, root.host)] |= Mark.ROOT.value
    return dict(marks)


def set_listed(path: Path, store: Store, site: str, listed: bool) -> None:
    """Add or remove one site, and leave every other line as the user wrote it."""
    found = {number for number, name in read_list(path, store).items() if name == site}
    if listed != bool(found):
        kept = [line for number, line in enumerate(lines_of(path), 1) if number not in found]
        write_lines(path, [*kept, site] if listed else kept)


def dropped_by_a_filter(fate: Fate) -> bool:
    """Whether keeping the site would help. It overrides neither the page's own wish nor a failure."""
    if fate.stage in ("pre-crawl", "post-crawl"):
        return fate.outcome not in (Outcome.NOINDEX, Outcome.CRASHED)
    return fate.outcome == Outcome.PARKED_ADDRESS


def rename_unblocked(paths: Paths) -> str | None:
    """The upgrade from a release whose `unblock` also overrode the filters."""
    old = paths.root / "unblocked.txt"
    if not old.exists():
        return None
    kept = lines_of(paths.kept)
    known = set(kept)
    write_lines(paths.kept, [*kept, *(line for line in lines_of(old) if line not in known)])
    old.unlink()
    return "unblocked.txt is now kept.txt. Its sites still override the filters, until `zfse keep --undo DOMAIN`."
