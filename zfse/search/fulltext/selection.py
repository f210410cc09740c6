"""Works out which rows of one segment match a whole tree.

Other spellings add phrases that few rows have, though many have their words. So a first pass takes those phrases on
trust, and their positions are read only in the rows that it leaves.
"""

import numpy as np

from zfse.search.facets import PAGES
from zfse.search.fulltext.arrays import Array, Mask
from zfse.search.fulltext.columns import pages_of
from zfse.search.fulltext.lookup import Doubtful, Lookup
from zfse.search.fulltext.phrases import NOTHING, Found
from zfse.search.fulltext.postings import facet_term
from zfse.search.tree import And, Compare, Filter, Node, Not, Or, Words

_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    "=": np.equal,
    "!=": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}


class Selection:
    def __init__(self, lookup: Lookup, root: Node) -> None:
        self.lookup, self._size = lookup, lookup.segment.size
        self._weights: dict[Words, Array] = {}
        self._filters: dict[Node, Mask] = {}
        self._doubtful: dict[Words, list[Doubtful]] = {}
        self._confirmed: dict[Words, Found] = {}
        self.mask = self._mask(root, True)  # for the caller to change
        if any(self._doubtful.values()) and self.mask.any():
            self._confirmed = {term: lookup.confirmed(each, self.mask) for term, each in self._doubtful.items()}
            self.mask &= self._mask(root, True)

    def weights(self, term: Words) -> Array:
        """For every row; 0 where it is missing."""
        if term not in self._weights:
            rows, weights = self.lookup.found(term)
            self._weights[term] = np.zeros(self._size, np.uint8)
            self._weights[term][rows.astype(np.intp)] = weights
        return self._weights[term]

    def found(self, term: Words) -> Found:
        """It holds for the rows that match."""
        if term in self._doubtful:
            return self._confirmed.get(term, NOTHING)
        return self.lookup.found(term)

    def _mask(self, node: Node, wanted: bool) -> Mask:
        """A new array. In doubt, a row is marked if the node is `wanted`, and left unmarked if it is negated."""
        match node:
            case Not(part):
                return ~self._mask(part, not wanted)
            case And(parts):
                mask = np.ones(self._size, np.bool_)
                for part in sorted(parts, key=self._effort):
                    mask &= self._mask(part, wanted)
                    if not mask.any():
                        break
                return mask
        mask = np.zeros(self._size, np.bool_)
        for part in node.parts if isinstance(node, Or) else [node]:
            self._mark(part, wanted, mask)
        return mask

    def _mark(self, node: Node, wanted: bool, mask: Mask) -> None:
        match node:
            case Words(weight=1.0):
                mask |= self.weights(node) > 0
                if node.site:
                    mask |= self._filter(Filter("site", node.site))
            case Words():
                for rows in self._rows_of_spelling(node, wanted):
                    mask[rows.astype(np.intp)] = True
            case Filter() | Compare():
                mask |= self._filter(node)
            case _:
                mask |= self._mask(node, wanted)

    def _rows_of_spelling(self, term: Words, wanted: bool) -> list[Array]:
        if self._confirmed or len(term.tokens) == 1:
            return [self.found(term)[0]]
        if term not in self._doubtful:
            self._doubtful[term] = self.lookup.doubtful(term)
        return [rows for _, (rows, _) in self._doubtful[term]] if wanted else []

    def _filter(self, node: Filter | Compare) -> Mask:
        if node not in self._filters:
            self._filters[node] = mask = np.zeros(self._size, np.bool_)
            for rows in self._rows_of_filter(node):
                mask[rows.astype(np.intp)] = True
        return self._filters[node]

    def _rows_of_filter(self, node: Filter | Compare) -> list[Array]:
        segment = self.lookup.segment
        if isinstance(node, Compare):
            rows, values = segment.numbers(node.field)
            return [rows.compress(_COMPARISONS[node.operator](values, node.value))]
        if node.facet == PAGES:
            return [np.isin(pages_of(segment.keys), np.array(node.value.split(), np.int64)).nonzero()[0]]
        term = facet_term(node.facet, node.value)
        entries = segment.blocks.starting(term) if node.facet == "url" else self.lookup.entries(term)
        return [entry.rows for entry in entries]

    def _effort(self, node: Node) -> int:
        """Rare words go first, since they may leave nothing for the rest to do."""
        typed = node.parts[0] if isinstance(node, Or) and node.parts else node
        size = self.lookup.known_size(typed) if isinstance(typed, Words) else None
        return self._size if size is None else size
