"""`workspace.queries`: what can be said of a query without searching."""

from typing import TYPE_CHECKING

from zfse.facades.folder import Facade

if TYPE_CHECKING:
    from zfse.model import Document
    from zfse.search.api import Query
    from zfse.search.refining import Conditions


class Queries(Facade):
    def check(self, text: str) -> None:
        """Raises UsageError if the query is wrong."""
        from zfse.search.query import parse

        parse(text)

    def conditions(self, text: str) -> "Conditions":
        """The query, ready to have a filter added or removed."""
        from zfse.search.refining import Conditions

        return Conditions.of(text)

    def likely_meaning(self, text: str) -> str | None:
        """What was probably meant by syntax that is nearly right."""
        from zfse.search.query import MOST_CHARACTERS

        if len(text) > MOST_CHARACTERS or all(word.isalnum() for word in text.split()):
            return None
        from zfse.search.hints import likely_meaning

        return likely_meaning(text)

    def marked_title(self, document: "Document", query: "Query") -> list[tuple[str, bool]]:
        """Pieces of the title, each with whether it matches."""
        from zfse.search.snippets import marked

        return marked(document.title, query, lang=document.lang)

    def limits_age(self, text: str) -> bool:
        """Whether it has a `new:` filter."""
        from zfse.search.facets import NEW
        from zfse.search.query import parse
        from zfse.search.tree import Compare, leaves

        return any(isinstance(leaf, Compare) and leaf.field == NEW for leaf, _ in leaves(parse(text).root))
