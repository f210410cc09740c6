"""When pages were last fetched."""

from zfse.store.connection import LISTED, Store, as_json


def fetched_before(store: Store, pages: list[int], moment: float) -> list[int]:
    sql = f"SELECT page FROM fetches WHERE page IN {LISTED} AND fetched_at < ?"
    return [page for (page,) in store.execute(sql, (as_json(pages), moment))]
