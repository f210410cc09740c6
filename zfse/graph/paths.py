"""Distances from the roots, and the pages where paths from several of them meet."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

Links = Callable[[int], Iterable[int]]  # from a page to those that it links to
Path = list[int]


def _walk(starts: Iterable[int], links: Links, via: dict[int, int | None]) -> Iterator[tuple[int, int]]:
    """Each link from a reachable page, nearest first. `via` gets the page from which each was first reached."""
    via.update(dict.fromkeys(starts))
    waiting = deque(via)
    while waiting:
        page = waiting.popleft()
        for target in links(page):
            if target not in via:
                via[target] = page
                waiting.append(target)
            yield page, target


def _back(page: int | None, via: Mapping[int, int | None]) -> Path:
    """From a page back to where the walk started."""
    path = []
    while page is not None:
        path.append(page)
        page = via[page]
    return path


def distances(roots: Sequence[int], links: Links) -> dict[int, int]:
    """The fewest links from any root to each page."""
    found = dict.fromkeys(roots, 0)
    for page, target in _walk(roots, links, {}):
        if target not in found:
            found[target] = found[page] + 1
    return found


def paths_to(goal: int, roots: Sequence[int], links: Links) -> list[Path]:
    """A shortest path from each root that has one, shortest first."""
    inbound = defaultdict(list)
    for page, target in _walk(roots, links, {}):
        inbound[target].append(page)
    onward: dict[int, int | None] = {}
    deque(_walk([goal], inbound.__getitem__, onward), maxlen=0)
    return sorted((_back(root, onward) for root in roots if root in onward), key=len)


def joins(roots: Sequence[int], links: Links, site: Callable[[int], str]) -> list[list[Path]]:
    """For each site where roots first meet, the paths to its nearest such page; nearest first.

    Each page passes on only the wave of the root that reached it first. So what lies behind a join is not one
    on that account, and the work does not grow with the number of roots.
    """
    root_sites = {site(root) for root in roots}
    via: dict[int, int | None] = {}
    origin = {root: root for root in roots}
    latecomers: dict[int, dict[int, int]] = defaultdict(dict)

    def outward(page: int) -> list[int]:
        # What lies behind another root is that root's interest.
        home = site(origin[page])
        return [target for target in links(page) if site(target) == home or site(target) not in root_sites]

    for page, target in _walk(roots, outward, via):
        if origin.setdefault(target, origin[page]) != origin[page] and site(target) not in root_sites:
            latecomers[target].setdefault(origin[page], page)

    nearest: dict[str, list[Path]] = {}
    for page, arrivals in latecomers.items():
        paths = _apart([[*reversed(_back(last, via)), page] for last in (via[page], *arrivals.values())], site)
        if len(paths) > 1:
            nearest[site(page)] = min(nearest.get(site(page), paths), paths, key=_nearness)
    return sorted(nearest.values(), key=_nearness)


def _apart(paths: list[Path], site: Callable[[int], str]) -> list[Path]:
    """Those that have not met before, on different pages of some site along the way."""
    kept, crossed = [], set[str]()
    for path in paths:
        between = {site(page) for page in path} - {site(path[0]), site(path[-1])}
        if crossed.isdisjoint(between):
            kept.append(path)
            crossed |= between
    return kept


def _nearness(paths: list[Path]) -> tuple[int, int]:
    return len(paths[0]) + len(paths[1]), -len(paths)
