"""The links to one page."""

from collections.abc import Iterable

from zfse.store.connection import LISTED, Store, as_json


def to_keys(store: Store, site: str, keys: Iterable[str]) -> list[int]:
    """The searchable pages of other sites that link to one of a site's keys, the best ranked site first."""
    sql = f"""
        SELECT page FROM citations CROSS JOIN indexed_pages AS pages ON pages.id = page
        LEFT JOIN ranks ON level = 'site' AND node = source
        WHERE target = (SELECT id FROM site_nodes WHERE name = ?) AND citations.key IN {LISTED} AND NOT blocked
        GROUP BY page ORDER BY rank DESC, pages.site, page
    """
    return [page for (page,) in store.execute(sql, (site, as_json(sorted(keys))))]
