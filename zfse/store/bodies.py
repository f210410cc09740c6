"""Bodies that are packed tightly, with a dictionary of what the stored pages have in common."""

from collections.abc import Callable
from contextlib import suppress

import zstandard

from zfse.compression import Damaged, compress, decompress
from zfse.store.connection import LISTED, Store, as_json

_LEVEL = 9  # The next ones take several times as long, for 2% more.
_FIRST_ID = 1 << 15  # zstd reserves those below.
_LARGEST_DICTIONARY, _SAMPLE_PIECE = 1 << 20, 1 << 16  # bytes
_TAKE_OUT = f"""
    DELETE FROM fetches WHERE page IN {LISTED} RETURNING page, status, fetched_at, cut_at, etag, last_modified
"""
_WAITING = """
    FROM fetches LEFT JOIN repacked USING (page) WHERE length(body) AND (lean IS NULL OR lean < :lean) AND page > :after
"""


def unpack_body(store: Store, packed: bytes) -> bytes:
    try:
        number = zstandard.get_frame_parameters(packed).dict_id
    except zstandard.ZstdError:  # gzip, or damage that unpacking will name
        number = 0
    return decompress(packed, _dictionary(store, number) if number else None)


def packer(store: Store, *, lean: bool) -> Callable[[bytes], bytes]:
    dictionary = None
    if number := store.value("SELECT max(id) FROM dictionaries WHERE lean = ?", lean):
        with suppress(Damaged):
            dictionary = _dictionary(store, number)
    return zstandard.ZstdCompressor(_LEVEL, dictionary, write_checksum=True).compress


def trained_on(store: Store, *, lean: bool) -> int:
    """How many pages the present dictionary has seen."""
    return store.value("SELECT max(pages) FROM dictionaries WHERE lean = ?", lean) or 0


def train(store: Store, bodies: list[bytes], *, lean: bool) -> None:
    pieces = [body[start : start + _SAMPLE_PIECE] for body in bodies for start in range(0, len(body), _SAMPLE_PIECE)]
    size = min(sum(map(len, bodies)) // 50, _LARGEST_DICTIONARY)
    number = (store.value("SELECT max(id) FROM dictionaries") or _FIRST_ID) + 1
    with suppress(zstandard.ZstdError):  # There is too little to learn from.
        trained = zstandard.train_dictionary(size, list(pieces), k=1_000, d=8, steps=1, dict_id=number)
        row = number, lean, len(bodies), compress(trained.as_bytes())
        store.execute("INSERT INTO dictionaries VALUES (?, ?, ?, ?)", row)


def count_waiting(store: Store, *, lean: bool) -> int:
    return int(store.execute(f"SELECT count(*) {_WAITING}", {"lean": lean, "after": 0}).fetchone()[0])


def waiting(store: Store, count: int, after: int, *, lean: bool) -> list[int]:
    sql = f"SELECT page {_WAITING} ORDER BY page LIMIT :count"
    return [page for (page,) in store.execute(sql, {"lean": lean, "after": after, "count": count})]


def sample(store: Store, count: int, *, lean: bool) -> list[int]:
    sql = f"SELECT page {_WAITING} ORDER BY random() LIMIT :count"
    return [page for (page,) in store.execute(sql, {"lean": lean, "after": 0, "count": count})]


def replace(store: Store, packed: list[tuple[int, bytes, bytes]], *, lean: bool) -> None:
    """Gives pages new headers and bodies. Rows that only shrank in place would leave their room unused."""
    ids = as_json([page for page, _, _ in packed])
    with store.write():
        heads = {head[0]: head for head in store.execute(_TAKE_OUT, (ids,))}
        rows = [(*heads[page], headers, body) for page, headers, body in packed]
        store.executemany("INSERT INTO fetches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        store.execute("INSERT INTO repacked SELECT value, ? FROM json_each(?)", (lean, ids))


def _dictionary(store: Store, number: int) -> zstandard.ZstdCompressionDict:
    if number not in store.dictionaries:
        packed = store.value("SELECT packed FROM dictionaries WHERE id = ?", number)
        store.dictionaries[number] = zstandard.ZstdCompressionDict(decompress(packed or b""))
    return store.dictionaries[number]
