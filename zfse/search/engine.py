"""The one search function, behind the command line, the web and Python."""

import math
import random
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from zfse.config import Config
from zfse.errors import UsageError, did_you_mean
from zfse.model import Document
from zfse.search import text
from zfse.search.answering import Answering
from zfse.search.api import Query, Results
from zfse.search.facets import NEW, PUBLISHED
from zfse.search.index import again_if_damaged, inode
from zfse.search.loading import TooSlow
from zfse.search.query import parse
from zfse.search.rankers import rankers_of
from zfse.search.search import Search
from zfse.search.tree import Compare, Filter, leaves
from zfse.store import browse, documents, open_store
from zfse.store.standing import sites_of

TIME_LIMIT = 5.0  # seconds, and a millisecond more for each result that is asked for
_FEW = 2  # matches, so that a word may be misspelled
_MOST_RESPELLED = 20  # words


class Engine:
    """For one thread at a time."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._rankers = rankers_of(config.rankers)
        self._open()

    def search(
        self, text: str, *, limit: int = 10, offset: int = 0, exact: bool = False, newest_first: bool = False
    ) -> Results:
        if limit < 0 or offset < 0:
            raise UsageError("The limit and the offset of a search cannot be negative.")
        query = parse(text)
        return again_if_damaged(lambda: self._search(query, limit, offset, exact, newest_first))

    def count(self, text: str) -> int:
        query = parse(text)
        return again_if_damaged(lambda: self._count(query))

    def count_pages(self, sites: Iterable[str]) -> dict[str, int]:
        self._follow_store()
        return {site: browse.count_pages(self._store, site) for site in sites}

    def matching_sites(self, text: str) -> Iterator[str]:
        """Each site that has an exact match, once, by name. Search nothing else until it is read to its end."""
        query = parse(text)
        with self._reading(math.inf) as deadline:
            search = Search(query, self._store, self._indexes.all, self._rankers, deadline)
            yield from sites_of(self._store, search.pages())

    def surprise(self) -> Document | None:
        """A page at random."""
        self._follow_store()
        return documents.drawn(self._store, random.Random())

    def close(self) -> None:
        self._indexes.close()
        self._store.close()

    def _open(self) -> None:
        self._inode = inode(self._config.paths.store)  # first, so that a restore in between is noticed
        self._store = open_store(self._config.paths.store)
        self._store.execute("PRAGMA cache_size = -8000")  # room for the upper levels of its trees
        self._indexes = Answering(self._config, self._store)

    def _follow_store(self) -> None:
        if inode(self._config.paths.store) != self._inode:  # after a purge or a restore
            self.close()
            self._open()

    def _search(self, query: Query, limit: int, offset: int, exact: bool, newest_first: bool) -> Results:
        with self._reading(TIME_LIMIT + min(offset + limit, 1_000_000) / 1_000) as deadline:
            search = Search(query, self._store, self._indexes.all, self._rankers, deadline)
            stream = search.newest_first() if newest_first else search.best_first(exact=exact)
            found = list(islice(stream, min(offset, 1 << 40), min(offset + limit + 1, 1 << 41)))
            if not found and not offset:
                self._check_names(query)
            results = Results(found[:limit], more=len(found) > limit)
            results.total, results.facets = search.counts()
            results.notice = self._indexes.notice
            if not offset and results.total <= _FEW:
                results.suggestion = self._suggestion(query)
            return results

    def _count(self, query: Query) -> int:
        with self._reading(TIME_LIMIT) as deadline:
            return Search(query, self._store, self._indexes.all, self._rankers, deadline).total()

    @contextmanager
    def _reading(self, seconds: float) -> Iterator[float]:
        """One view of the indexes for all of a search's statements. Gives its deadline."""
        self._follow_store()
        databases = self._indexes.ready()
        deadline = time.monotonic() + seconds
        try:
            for db in databases:
                db.execute("BEGIN")
                db.set_progress_handler(lambda: time.monotonic() > deadline, 2_000)
            yield deadline
        except (TooSlow, sqlite3.OperationalError) as error:
            if isinstance(error, TooSlow) or error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise TooSlow(f"The search was stopped after {seconds:.0f} s. Try fewer or rarer words.") from None
            raise
        finally:
            for index in self._indexes.all:
                if index.db:
                    index.db.set_progress_handler(None, 0)
                    index.db.rollback()

    def _suggestion(self, query: Query) -> str | None:
        respelled = query.text
        words = [term.typed for term in query.terms if not term.prefix and not term.site]
        for typed in [word for phrase in words for word in phrase.split()][:_MOST_RESPELLED]:
            found = text.words(typed)
            if len(found) == 1 and not found[0].isdigit() and (better := self._spelling(found[0])):
                alone = rf"(?<![\w.]){re.escape(typed)}(?![\w:])"
                respelled = re.sub(alone, better, respelled)
        return respelled if respelled != query.text else None

    def _spelling(self, word: str) -> str | None:
        for index in self._indexes.all:
            with index.guarded():
                if hasattr(index.indexer, "suggest") and (better := index.indexer.suggest(word)):
                    return str(better)
        return None

    def _check_names(self, query: Query) -> None:
        """Plugins may add any trait or field, so a name is wrong only if no page has it."""
        for leaf, _ in leaves(query.root):
            if isinstance(leaf, Compare) and leaf.field not in ("js", "css", NEW, PUBLISHED):
                self._require(Filter("has", leaf.field), f'No page has a field "{leaf.field}".', ["js", "css"])
            elif isinstance(leaf, Filter) and leaf.facet == "is":
                from zfse.filters.rulebook import Rulebook

                known = [*Rulebook(self._config.paths.rules).names("trait"), "smallweb", "join", "unlinked"]
                if leaf.value not in known:
                    self._require(leaf, f"No page has the trait {leaf.value!r:.60}.", known)

    def _require(self, test: Filter, problem: str, known: list[str]) -> None:
        search = Search(Query("", test), self._store, self._indexes.all, self._rankers, time.monotonic() + TIME_LIMIT)
        if not any(search.best_first(exact=True)):
            raise UsageError(problem + did_you_mean(test.value, known))
