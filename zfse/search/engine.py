"""The one search function, behind the command line, the web and Python."""

import logging
import random
import re
import sqlite3
import time
from itertools import islice

from zfse.config import Config
from zfse.errors import UsageError, did_you_mean
from zfse.model import Document
from zfse.search import text
from zfse.search.api import Query, Results
from zfse.search.facets import NEW
from zfse.search.index import Damaged, inode
from zfse.search.indexes import Indexes
from zfse.search.loading import TooSlow
from zfse.search.query import parse
from zfse.search.ranking import Rankers
from zfse.search.search import Search
from zfse.search.tree import Compare, Filter, leaves
from zfse.store import documents, open_store

log = logging.getLogger(__name__)

TIME_LIMIT = 5.0  # seconds, and a millisecond more for each result that is asked for
_REBUILD_SECONDS = 3.0
_MOST_RESPELLED = 20  # words


class Engine:
    """For one thread at a time."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._rankers = Rankers(config.rankers)
        self._open()

    def search(
        self, text: str, *, limit: int = 10, offset: int = 0, exact: bool = False, newest_first: bool = False
    ) -> Results:
        if limit < 0 or offset < 0:
            raise UsageError("The limit and the offset of a search cannot be negative.")
        query = parse(text)
        try:
            return self._search(query, limit, offset, exact, newest_first)
        except Damaged:
            return self._search(query, limit, offset, exact, newest_first)

    def surprise(self) -> Document | None:
        """A page at random."""
        self._follow_store()
        return documents.drawn(self._store, random.Random())

    def close(self) -> None:
        self._indexes.close()
        self._store.close()

    def _open(self) -> None:
        self._store = open_store(self._config.paths.store)
        self._store.execute("PRAGMA cache_size = -8000")  # room for the upper levels of its trees
        self._inode = inode(self._config.paths.store)
        self._indexes = Indexes(self._config, self._store)

    def _follow_store(self) -> None:
        if inode(self._config.paths.store) != self._inode:  # after a purge or a restore
            self.close()
            self._open()

    def _search(self, query: Query, limit: int, offset: int, exact: bool, newest_first: bool) -> Results:
        self._follow_store()
        databases = self._ready()
        seconds = TIME_LIMIT + min(offset + limit, 1_000_000) / 1_000
        deadline = time.monotonic() + seconds
        try:
            for db in databases:
                db.execute("BEGIN")  # one view of the index for all of a search's statements
                db.set_progress_handler(lambda: time.monotonic() > deadline, 2_000)
            search = Search(query, self._store, self._indexes.all, self._rankers, deadline)
            stream = search.newest_first() if newest_first else search.best_first(exact=exact)
            found = list(islice(stream, min(offset, 1 << 40), min(offset + limit + 1, 1 << 41)))
            if not found and not offset:
                self._check_names(query)
            doubtful = not offset and sum(result.match == "exact" for result in found) <= min(limit, 2)
            return Results(found[:limit], self._suggestion(query) if doubtful else None, len(found) > limit)
        except (TooSlow, sqlite3.OperationalError) as error:
            if isinstance(error, TooSlow) or error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise TooSlow(f"The search was stopped after {seconds:.0f} s. Try fewer or rarer words.") from None
            if "parser stack overflow" in str(error):
                raise UsageError("The query is nested too deeply. Use fewer brackets and negations.") from None
            raise
        finally:
            for index in self._indexes.all:
                if index.db:
                    index.db.set_progress_handler(None, 0)
                    index.db.rollback()

    def _ready(self) -> list[sqlite3.Connection]:
        """Opens the indexes. One that is new or was thrown away gets a moment to fill."""
        for index in self._indexes.all:
            if not index.slow and not index.built:
                self._indexes.follow(index, time.monotonic() + _REBUILD_SECONDS)
                if not index.built:
                    log.warning("The index of %s is not complete yet. `zfse run` finishes it.", index.step.type)
        return [index.open() for index in self._indexes.all]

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
            if isinstance(leaf, Compare) and leaf.field not in ("js", "css", NEW):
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
