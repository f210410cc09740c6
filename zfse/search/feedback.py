"""Pseudo-relevance feedback: a page with only some of the words is likelier to fit if it reads like the best hits."""

import math
from collections import defaultdict
from collections.abc import Sequence

from zfse.search import text
from zfse.search.api import Candidate, Query

NAME, WEIGHT = "same topic", 0.2
_EXAMPLES = 10


def agreement(candidates: Sequence[Candidate], shown: Sequence[Candidate], query: Query) -> list[float]:
    """In 0..1: how many words of its title and description each shares with the results so far and the other best."""
    ignored = text.STOP_TOKENS.union(*(term.tokens for term in query.terms))
    examples = [*shown, *sorted(candidates, key=lambda c: -c.normalized_indexer_score)][:_EXAMPLES]
    said = {c.document.id: _tokens(c) - ignored for c in (*examples, *candidates)}
    votes = {c.document.id: c.normalized_indexer_score**2 / math.sqrt(len(said[c.document.id]) + 1) for c in examples}
    topic: defaultdict[str, float] = defaultdict(float)
    for page, vote in votes.items():
        for token in said[page]:
            topic[token] += vote
    scores = []
    for candidate in candidates:
        tokens, own = said[candidate.document.id], votes.get(candidate.document.id, 0.0)
        shared = math.fsum(topic[token] - own for token in tokens & topic.keys())
        scores.append(max(round(shared, 9), 0.0) / math.sqrt(len(tokens) + 1))
    best = max(scores, default=0.0) or 1.0
    return [score / best for score in scores]


def _tokens(candidate: Candidate) -> set[str]:
    page = candidate.document
    head = f"{page.title} {page.description or page.summary}"
    return {position[0] for position in text.positions(head, text.stemmer_of(page.lang))}
