"""`workspace.queries`: what can be said of a query without searching."""

from zfse.facades.folder import Facade


class Queries(Facade):
    def check(self, text: str) -> None:
        """Raises UsageError if the query is wrong."""
        from zfse.search.query import parse

        parse(text)

    def limits_age(self, text: str) -> bool:
        """Whether it has a `new:` filter."""
        from zfse.search.facets import NEW
        from zfse.search.query import parse
        from zfse.search.tree import Compare, leaves

        return any(isinstance(leaf, Compare) and leaf.field == NEW for leaf, _ in leaves(parse(text).root))
