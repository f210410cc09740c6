"""Why stored pages leave the results, and how they return. All writes are inside the caller's transaction."""

from collections.abc import Iterable, Iterator
from enum import IntEnum

from zfse.outcomes import Outcome
from zfse.store.connection import Store, as_json


class Loss(IntEnum):
    """The bits of `pages.gone`."""

    OWN = 1  # only a fetch of the page itself brings it back
    HOST = 2  # it returns with its host
    SITE = 4  # it returns with its site's home page
    EXCLUDED = 8  # it returns when its host leaves the block list


_ON_HOST = "key >= :host || '/' AND key < :host || '0'"


def lose_page(store: Store, key: str, loss: Loss = Loss.OWN) -> None:
    store.execute("UPDATE pages SET gone = gone | ? WHERE key = ?", (loss, key))


def lose_host(store: Store, host: str, loss: Loss, unseen_since: float) -> None:
    """Spares the pages that were fetched after that time."""
    _lose(store, _ON_HOST, {"host": host, "loss": loss, "since": unseen_since})


def has_answered(store: Store, host: str, since: float) -> bool:
    sql = f"SELECT 1 FROM pages JOIN fetches ON page = id WHERE {_ON_HOST} AND fetched_at > :since LIMIT 1"
    return bool(store.execute(sql, {"host": host, "since": since}).fetchall())


def lose_site(store: Store, site: str, unseen_since: float) -> None:
    _lose(store, "site = :site", {"site": site, "loss": Loss.SITE, "since": unseen_since})


def lose_imported(store: Store, host: str) -> None:
    """The pages that no visit will ever check against robots.txt."""
    spidered = "SELECT 1 FROM frontier WHERE frontier.key = pages.key AND outcome IS NOT NULL"
    unvisited = f"address IS NULL AND NOT EXISTS ({spidered})"
    store.execute(f"UPDATE pages SET gone = gone | {Loss.OWN} WHERE {_ON_HOST} AND {unvisited}", {"host": host})


def _lose(store: Store, which: str, parameters: dict[str, object]) -> None:
    sql = f"""
        UPDATE pages SET gone = gone | :loss
        WHERE {which} AND (SELECT fetched_at FROM fetches WHERE page = id) <= :since
    """
    store.execute(sql, parameters)


def regain_host(store: Store, host: str) -> None:
    sql = f"UPDATE pages SET gone = gone & ~{Loss.HOST}, tries = 0 WHERE {_ON_HOST} AND gone & {Loss.HOST}"
    store.execute(sql, {"host": host})


def regain_site(store: Store, site: str) -> None:
    """Its subdomains that were lost by themselves stay so."""
    if store.value("SELECT 1 FROM pages WHERE site = ? AND gone LIMIT 1", site):
        regain_host(store, site)
        store.execute(f"UPDATE pages SET gone = gone & ~{Loss.SITE} WHERE site = ? AND gone & {Loss.SITE}", (site,))


def sum_up_inner(store: Store, site: str, otherwise: str) -> None:
    """Note whether the site still has a searchable inner page."""
    sql = """
        UPDATE sites SET inner_verdict = coalesce((
            SELECT verdicts.outcome FROM pages JOIN verdicts ON verdicts.page = pages.id
            WHERE site = ?1 AND NOT home AND NOT gone AND verdicts.outcome = 'indexed' LIMIT 1
        ), ?2) WHERE name = ?1
    """
    store.execute(sql, (site, otherwise))


def on_subdomains(store: Store, site: str | None = None) -> Iterator[list[tuple[int, str, str]]]:
    """In batches, the id, site and URL of each page that may stand on another host than its site's own."""
    sql = f"""
        SELECT id, site, url FROM pages WHERE id > :after {"AND site = :site" if site else ""}
        AND NOT instr(url, '://' || site || '/') BETWEEN 5 AND 6
        AND NOT instr(url, '://www.' || site || '/') BETWEEN 5 AND 6 ORDER BY id LIMIT 2000
    """
    after = 0
    while rows := store.execute(sql, {"after": after, "site": site}).fetchall():
        yield rows
        after = rows[-1][0]


def set_excluded(store: Store, pages: Iterable[tuple[int, bool]]) -> None:
    wanted = {page: Loss.EXCLUDED * excluded for page, excluded in pages}
    sql = f"""
        UPDATE pages SET gone = gone & ~{Loss.EXCLUDED} | wanted.value FROM json_each(?) AS wanted
        WHERE pages.id = CAST(wanted.key AS INTEGER) AND gone & {Loss.EXCLUDED} != wanted.value RETURNING site
    """
    changed = {site for (site,) in store.execute(sql, (as_json(wanted),))} if wanted else ()
    for site in changed:
        sum_up_inner(store, site, Outcome.EXCLUDED)
