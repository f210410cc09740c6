"""Packs the stored bodies more tightly than a crawl has time for, whole or lean."""

from collections.abc import Iterator

from zfse.compression import Damaged
from zfse.filters.judge import Judge
from zfse.model import Fetch, Page
from zfse.outcomes import Rejected
from zfse.pages.lean import Whole, lean, whole_of
from zfse.progress import Stage
from zfse.store import Store, bodies, pages, upkeep
from zfse.store.damage import DamageNotes
from zfse.store.packing import facts_of, pack

_BATCH = 200
_FEWEST_TO_TRAIN, _MOST_TO_TRAIN = 100, 600  # pages
_TRAINED_BYTES = 128 << 10  # of each


def repack(store: Store, reader: Judge | None) -> int:
    """With a `reader`, bodies become lean. Gives their number. It goes on where it was interrupted."""
    is_lean = reader is not None
    total = bodies.count_waiting(store, lean=is_lean)
    if not total:
        return 0
    with Stage("Packing pages", total) as stage:
        if min(total, _MOST_TO_TRAIN) >= max(_FEWEST_TO_TRAIN, 2 * bodies.trained_on(store, lean=is_lean)):
            sample = _fetches(store, bodies.sample(store, _MOST_TO_TRAIN, lean=is_lean), reader)
            bodies.train(store, [fetch.body[:_TRAINED_BYTES] for _, fetch in sample], lean=is_lean)
        pack_body, last = bodies.packer(store, lean=is_lean), 0
        while batch := bodies.waiting(store, _BATCH, last, lean=is_lean):
            packed = [(page, pack(f.headers), pack_body(f.body)) for page, f in _fetches(store, batch, reader)]
            bodies.replace(store, packed, lean=is_lean)
            upkeep.shrink(store)
            last = batch[-1]
            stage.advance(len(batch))
    return total


def _fetches(store: Store, ids: list[int], reader: Judge | None) -> Iterator[tuple[int, Fetch]]:
    for page in ids:
        try:
            fetch = pages.fetch_of(store, page)
        except Damaged:
            DamageNotes(store.path)(page)
            continue
        yield page, _leanest(store, page, fetch, reader) if reader else fetch


def _leanest(store: Store, page: int, fetch: Fetch, reader: Judge) -> Fetch:
    """Only as lean as still reads the same: a style sheet may be what sets two words apart."""
    if whole_of(dict(fetch.headers)):
        return fetch
    domain, home = pages.place_of(store, page)
    try:
        read = reader.read(domain, fetch, home)
        whole = Whole(len(read.source), read.js_bytes, read.css_bytes, read.published)
        candidates = (lean(fetch, whole, with_styles=with_styles) for with_styles in (False, True))
        return next((each for each in candidates if _reads_alike(reader.read(domain, each, home), read)), fetch)
    except Rejected:
        return fetch


def _reads_alike(one: Page, other: Page) -> bool:
    def found(page: Page) -> tuple[object, ...]:
        junk = [list(findings.junk) for findings in page.findings.values()]
        return facts_of(page), page.text, page.content, page.links, junk

    return found(one) == found(other)
