"""Compiles a query tree to an FTS5 expression, which is then passed as a bound parameter."""

from collections.abc import Callable, Iterable

from zfse.search.fulltext import rows
from zfse.search.tree import And, Compare, Filter, Node, Not, Or, Words

_EVERYTHING = f'"{rows.EVERY_PAGE}"'
_NOTHING = '"::"'


class Compiler:
    def __init__(self, shorter_stems: Callable[[str], list[str]]) -> None:
        self._shorter_stems = shorter_stems

    def __call__(self, node: Node, mark: str = "") -> str:
        """With a mark, the wanted words must be among those that carry it. That finds a part of the matches."""
        match node:
            case Words():
                return self._words(node, mark)
            case Filter(facet, value):
                return f'"{rows.tag(facet, value)}"' + "*" * (facet == "url")
            case Compare():
                return _comparison(node)
            case Or(parts):
                return either(self(part, mark) for part in parts)
            case Not():
                return self(And((node,)), mark)
            case And(parts):
                # FTS5's parser has a small stack, and the operand on the left takes the least of it.
                wanted = sorted((self(p, mark) for p in parts if not isinstance(p, Not)), key=_depth, reverse=True)
                unwanted = [self(part.part) for part in parts if isinstance(part, Not)]
                return f"({' NOT '.join([' AND '.join(wanted) or _EVERYTHING, *unwanted])})"

    def _words(self, term: Words, mark: str) -> str:
        *first, last = term.tokens
        mark = "" if term.title else mark
        start = "".join(f"{mark}{token} " for token in first) + mark
        choices = [f'"{start}{last}"' + "*" * term.prefix]
        if term.prefix:
            choices += [f'"{start}{stem}"' for stem in self._shorter_stems(last)]
        if term.site:
            choices.append(self(Filter("site", term.site)))
        return f"(title: {either(choices)})" if term.title else either(choices)


def either(expressions: Iterable[str]) -> str:
    choices = sorted(expressions, key=_depth, reverse=True) or [_NOTHING]
    return choices[0] if len(choices) == 1 else f"({' OR '.join(choices)})"


def _depth(expression: str) -> int:
    return expression.count("(")


def _comparison(node: Compare) -> str:
    digits = rows.sortable(node.value)
    equal = f'"{rows.number_tag(node.field, digits)}"'
    if node.operator == "=":
        return equal
    ranges = _beyond(node.field, digits, above=False) if node.operator in ("<", "<=", "!=") else []
    if node.operator in (">", ">=", "!="):
        ranges += _beyond(node.field, digits, above=True)
    return either([*ranges, equal] if node.operator in ("<=", ">=") else ranges)


def _beyond(field: str, digits: str, *, above: bool) -> list[str]:
    """The tokens of all greater or all smaller numbers: those that first differ in the first digit, the second..."""
    found: list[str] = []
    for length in range(1, 17):
        start, digit = digits[: length - 1], int(digits[length - 1], 16)
        if above and length not in rows.DIGITS and not digits[length - 1 :].strip("0"):
            # Only zeros are left, so one token does for the hundreds that would follow.
            within = f'"{rows.number_tag(field, start)}"' + "*" * (length - 1 not in rows.DIGITS)
            return [*found, f'({within} NOT "{rows.number_tag(field, digits)}")']
        star = "*" * (length not in rows.DIGITS)
        others = range(digit + 1, 16) if above else range(digit)
        found += [f'"{rows.number_tag(field, start)}{other:x}"{star}' for other in others]
    return found
