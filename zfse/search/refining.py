"""Adds and removes conditions without changing what the rest of a query means.

Appending text would: after `news OR`, `(a b` or `news NOT`, a filter becomes a part of what was left open.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from zfse.search.grammar import parser
from zfse.search.query import parse
from zfse.search.tree import Filter, Node, Or

if TYPE_CHECKING:
    from lark import Token

_NOTHING = Or(())
_OPERATORS = ("AND", "OR", "NOT")


class Conditions(Struct, frozen=True):
    """A query as the conditions that must all hold. Each is complete, so they can stand in any company."""

    parts: list[tuple[str, Node]]  # each as text, and parsed

    @classmethod
    def of(cls, query: str) -> "Conditions":
        tokens = list(parser().lex(query))
        texts = [_printed(part) for clause in _clauses(tokens) for part in _conjuncts(clause)]
        return cls([(text, _meaning(text)) for text in texts])

    @property
    def say_nothing(self) -> bool:
        """It has signs, but neither a word nor a filter."""
        return bool(self.parts) and all(node == _NOTHING for _, node in self.parts)

    def has(self, condition: str) -> bool:
        wanted = _meaning(condition)
        return any(node == wanted for _, node in self.parts)

    def values(self, facet: str) -> list[str]:
        """What the query demands of a facet, such as "lang"."""
        return [node.value for _, node in self.parts if isinstance(node, Filter) and node.facet == facet]

    def refined(self, *, add: str = "", remove: tuple[str, ...] = ()) -> str:
        unwanted = [_meaning(condition) for condition in (*remove, add) if condition]
        kept = [text for text, node in self.parts if node not in unwanted]
        return " ".join([*kept, add] if add else kept)


@lru_cache(maxsize=256)  # A page of results asks about the same few filters many times.
def _meaning(condition: str) -> Node:
    return parse(condition).root


def _clauses(tokens: "list[Token]") -> "list[list[Token]]":
    """What only a space parts, outside all brackets."""
    clauses: list[list[Token]] = []
    depth, waiting = 0, False
    for token in tokens:
        if not (depth or waiting or token.type in ("_AND", "_OR")):
            clauses.append([])
        clauses[-1].append(token)
        depth += (token.type == "_OPEN") - (token.type == "_CLOSE")
        waiting = token.type in ("_AND", "_OR", "_NOT", "_TITLE")
    return clauses


def _conjuncts(clause: "list[Token]") -> "list[list[Token]]":
    """AND binds tighter than OR, so it parts conditions only in a clause without one."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in clause:
        depth += (token.type == "_OPEN") - (token.type == "_CLOSE")
        if token.type == "_OR" and not depth:
            return [clause]
        if token.type == "_AND" and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _printed(tokens: "list[Token]") -> str:
    text, glued = "", True
    for token in tokens:
        word = str(token)
        if token.type == "WORD" and word in _OPERATORS:
            word = word.lower()
        elif token.type == "WORD" and not any(character.isalnum() for character in word):
            word = f'"{word}"'  # Bare, a sign could become an operator.
        text += word if glued or token.type == "_CLOSE" else f" {word}"
        glued = token.type in ("_OPEN", "_TITLE") or (token.type == "_NOT" and word != "NOT")
    return text
