"""The title and description that a site puts on all its pages."""

from zfse.store.connection import LISTED, Store, as_json


def sites_of_inner_pages(store: Store, pages: list[int]) -> list[str]:
    sql = f"SELECT DISTINCT site FROM pages WHERE id IN {LISTED} AND NOT home"
    return [site for (site,) in store.execute(sql, (as_json(pages),))]


def first_pages(store: Store, site: str, limit: int) -> list[int]:
    sql = "SELECT id FROM indexed_pages WHERE site = ? ORDER BY id LIMIT ?"
    return [page for (page,) in store.execute(sql, (site, limit))]


def save(store: Store, site: str, title: str, description: str) -> None:
    stored = store.execute("SELECT title, description FROM repeats WHERE site = ?", (site,)).fetchone()
    if (stored or ("", "")) != (title, description):
        store.execute("REPLACE INTO repeats VALUES (?, ?, ?)", (site, title, description))
        store.execute("INSERT INTO changed SELECT id FROM indexed_pages WHERE site = ? AND NOT home", (site,))
