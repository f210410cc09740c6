"""Nameservers and addresses whose sites are nearly all junk. The schema's `hosts` says when that is sure."""

from zfse.store.connection import Store

# A condition on `sites`. Only a site that has given a page has a known address.
ON_JUNK_HOST = """(NOT sites.marks & 6 AND sites.verdict IS NOT 'indexed' AND EXISTS (
    SELECT 1 FROM hosts WHERE is_junk AND host = +sites.nameservers
    UNION ALL
    SELECT 1 FROM pages AS home CROSS JOIN hosts ON host = home.address
    WHERE sites.verdict IS NOT NULL AND home.key = sites.name || '/' AND is_junk
))"""


def any_junk(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM hosts WHERE is_junk LIMIT 1"))


def count_pending(store: Store) -> int:
    """How many sites that were never visited stand on such nameservers."""
    if not any_junk(store):
        return 0
    return int(store.value(f"SELECT count(*) FROM sites WHERE due = 0 AND active AND {ON_JUNK_HOST}"))
