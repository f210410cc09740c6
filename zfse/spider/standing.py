"""Standing queries: the indexed sites that match `[Spider] follow` are followed from then on."""

from contextlib import closing
from itertools import islice

from zfse.config import Config
from zfse.errors import ConfigError, UsageError
from zfse.spider.settings import Spider
from zfse.store import Store, listings

_BATCH = 5_000


def has_spidered(store: Store) -> bool:
    return store.recall("spider_plan") is not None


def check_queries(config: Config) -> None:
    for query in config.table(Spider).follow:
        from zfse.search.query import parse

        try:
            parse(query)
        except UsageError as error:
            raise ConfigError(f'{config.paths.config.name}: [Spider] follow has "{query:.80}": {error}') from None


def follow_matches(config: Config, store: Store) -> None:
    from zfse.search.engine import Engine

    with closing(Engine(config)) as engine:
        for query in config.table(Spider).follow:
            found = engine.matching_sites(query)
            while batch := list(islice(found, _BATCH)):
                with store.write():
                    listings.follow(store, query, batch)
