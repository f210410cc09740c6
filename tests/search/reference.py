"""The full-text score as docs/ranking.md defines it, worked out page by page with no index."""

import math
from itertools import pairwise

from zfse.search import matching, text
from zfse.search.compounds import name_words
from zfse.search.fulltext import nearness
from zfse.search.fulltext.inverting import FIELDS, K1
from zfse.search.fulltext.reader import _as_a_title, _concepts
from zfse.search.spelling import respelled
from zfse.search.tree import And, Not, Or, Words


class Page:
    def __init__(self, document):
        self.document, self.stemmer = document, text.stemmer_of(document.lang)
        d = document
        fields = {"title": d.title, "description": d.description, "name": name_words(d.site), "anchors": d.anchors}
        fields |= {"content": d.content, "rest": d.text[len(d.content) :]}
        self.uses = {}  # by token: each position, with its field and what a use there counts for
        position = 0
        for name, source in fields.items():
            field, found = FIELDS[name], text.positions(source, self.stemmer)
            length = len(text.positions(d.text, self.stemmer)) if name == "rest" else len(found)
            worth = field.weight / (1 - field.b + field.b * length / field.usual_length)
            position += field.gap
            for position, tokens in enumerate(found, position):  # noqa: B020
                for token in tokens:
                    self.uses.setdefault(token, {})[position] = name, worth
            position += bool(found)

    def of(self, token, term):
        return {
            at: worth for at, (name, worth) in self.uses.get(token, {}).items() if name == "title" or not term.title
        }

    def weight(self, term):
        """In 0..255."""
        choices = [[token] for token in term.stems(self.stemmer)]
        if term.prefix:
            choices[-1] = [token for token in self.uses if token.startswith(term.tokens[-1])]
        uses = [[self.of(token, term) for token in tokens] for tokens in choices]
        sums = [max((sum(each.values()) for each in own), default=0) for own in uses]
        least = min(math.ceil(255 * total / (total + K1)) for total in sums)
        if len(choices) == 1:
            return least
        starts = [{at - offset for each in own for at in each} for offset, own in enumerate(uses)]
        count = len(set.intersection(*starts))
        return least - least // (min(count, 200) + 3) if count else 0

    def matches(self, node):
        match node:
            case And(parts):
                return all(map(self.matches, parts))
            case Or(parts):
                return any(map(self.matches, parts))
            case Not(part):
                return not self.matches(part)
            case Words():
                return self.weight(node) > 0
        return matching.matches(node, self.document)

    def closeness(self, first, second):
        firsts, seconds = (self.of(term.stems(self.stemmer)[0], term) for term in (first, second))
        return max((1 / (b - a if b > a else a - b + 1) for a in firsts for b in seconds if a != b), default=0)


class Index:
    def __init__(self, documents):
        self.pages = list(map(Page, documents))

    def idf(self, term):
        return math.log((len(self.pages) + 1) / (sum(page.weight(term) > 0 for page in self.pages) + 0.5))

    def scores(self, query):
        """By the id of each page that matches."""
        root = respelled(query.root)
        concepts = set(_concepts(root))
        concepts = [each for each in concepts if not is_stop_word(each[0])] or concepts
        concepts = [*concepts, *_as_a_title(query)]
        near = [
            term
            for term in query.terms
            if len(term.tokens) == 1 and not (term.prefix or term.title or is_stop_word(term))
        ]
        idfs = {term: self.idf(term) for term in {*near, *(each[0] for each in concepts)}}
        scores = {}
        for page in filter(lambda page: page.matches(root), self.pages):
            score = sum(
                idfs[each[0]] * max(math.ceil(page.weight(term) * term.weight) for term in each) / 255
                for each in concepts
            )
            for first, second in pairwise(near):
                score += nearness.WEIGHT * min(idfs[first], idfs[second]) * page.closeness(first, second)
            scores[page.document.id] = score
        return scores


def is_stop_word(term):
    return term.plain and len(term.tokens) == 1 and term.tokens[0] in text.STOP_TOKENS
