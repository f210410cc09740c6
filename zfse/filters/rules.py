"""Rule files, and matching all of their phrases against a page at once."""

import re
from collections import defaultdict
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from unicodedata import normalize

import tomli
from ahocorasick_rs import BytesAhoCorasick, Implementation
from msgspec import Meta, Struct

from zfse.config.loader import settings
from zfse.errors import ConfigError, did_you_mean
from zfse.files import files_in, read_text
from zfse.outcomes import Outcome
from zfse.pages.measures import SIGNS

BUILT_IN = Path(__file__).with_name("rules")
KINDS = ("junk", "trait", "generator")

Phrases = tuple[Annotated[str, Meta(min_length=1)], ...]


class Rule(Struct, frozen=True, kw_only=True):
    """Evidence for a name. A page gets the name once its evidence adds up to 1."""

    name: str = ""
    weight: float = 1.0  # of each phrase that is found
    at_most: Annotated[int, Meta(ge=1)] = 1  # how many of the rule's phrases count
    max_text: Annotated[int, Meta(ge=0)] = 1 << 30  # characters; the rule skips longer pages

    headers: Phrases = ()
    meta: Phrases = ()
    resources: Phrases = ()
    scripts: Phrases = ()
    schema: Phrases = ()
    classes: Phrases = ()
    links: Phrases = ()
    markup: Phrases = ()
    signs: Phrases = ()
    headings: Phrases = ()
    labels: Phrases = ()
    text: Phrases = ()

    def __post_init__(self) -> None:
        if not (self.name.isascii() and self.name.replace(".", "_").isidentifier() and self.name.islower()):
            raise ValueError('it needs a name in lower-case letters, digits and "_", such as name = "web_comic"')
        for sign in self.signs:
            if sign not in SIGNS and not sign.startswith("generator="):
                raise ValueError(f'there is no sign "{sign}".{did_you_mean(sign, SIGNS)}'.removesuffix("."))
        if self.name in (Outcome.INDEXED, Outcome.PENDING, Outcome.BLOCKED, Outcome.LAPSED):
            raise ValueError(f'zfse uses "{self.name}" itself, so choose another name')
        if not any(getattr(self, place) for place in PLACES):
            raise ValueError(f"it needs phrases under one of {', '.join(PLACES)}")


PLACES = tuple(name for name, kind in Rule.__annotations__.items() if kind is Phrases)
_PROSE = ("headings", "labels", "text")
_QUOTES = tuple(f"{mark}{word}".encode() for mark in (' "', " '", "« ", *"“‘„«「") for word in ("", "this "))
_ACCENTS, _STROKED = re.compile("[\u0300-\u036f]"), str.maketrans("łıđ", "lid")


class Match(NamedTuple):
    number: int  # of its rule
    kind: str
    rule: Rule
    place: str
    phrase: str


def read_rules(folder: Path, kind: str) -> list[Rule]:
    """Those in the folder, then the built-in ones."""
    own = [file for file in files_in(folder) if file.suffix.lower() == ".toml"]
    files = [*own, *sorted(BUILT_IN.glob(f"{kind}*"))]
    return [rule for file in files for rule in _parse(file, read_text(file), kind)]


class Matcher:
    def __init__(self, rules_by_kind: dict[str, list[Rule]]) -> None:
        rules = [(kind, rule) for kind, rules in rules_by_kind.items() for rule in rules]
        self._searches = {}
        for place in PLACES:
            meanings: dict[bytes, list[Match]] = defaultdict(list)
            for number, (kind, rule) in enumerate(rules):
                needles = {needle: phrase for phrase in getattr(rule, place) for needle in _needles(place, phrase)}
                for needle, phrase in needles.items():
                    meanings[needle].append(Match(number, kind, rule, place, phrase))
            if meanings:
                # The quickest automaton is too large for the many scripts of prose.
                how = Implementation.ContiguousNFA if place in _PROSE else Implementation.DFA
                search = BytesAhoCorasick(list(meanings), implementation=how).find_matches_as_indexes
                reach = max(match.rule.max_text for found in meanings.values() for match in found)
                self._searches[place] = reach, search, list(meanings.values())

    def find(self, clues: dict[str, str], text_length: int) -> list[Match]:
        """The phrases that stand in a page's clues."""
        found: list[Match] = []
        for place, (reach, search, meanings) in self._searches.items():
            if text_length <= reach and (clue := clues.get(place)):
                lines = b"\n%b\n" % _folded(place, clue)
                if matches := search(lines, True):
                    if place == "text":  # A page that quotes a phrase is about it.
                        matches = [match for match in matches if not lines.endswith(_QUOTES, 0, match[1])]
                    for needle in {match[0] for match in matches}:
                        found += meanings[needle]
        return [match for match in found if text_length <= match.rule.max_text]


def length_of(text: str) -> int:
    """In characters; those of Chinese, Japanese and Korean say more, and count twice."""
    return len(text) if len(text) > 6_000 or text.isascii() else max(len(text), len(text.encode()) - len(text))


def weigh(matches: list[Match], kind: str) -> dict[str, list[Match]]:
    """The names whose evidence adds up to 1, with that evidence, in the order of the rules."""
    evidence: dict[str, list[Match]] = defaultdict(list)
    scores: dict[str, float] = defaultdict(float)
    number = counted = -1
    for match in sorted(matches, key=itemgetter(0)):
        if match.kind == kind:
            rule, counted = match.rule, counted + 1 if match.number == number else 0
            number = match.number
            if counted < rule.at_most:
                evidence[rule.name].append(match)
                scores[rule.name] += rule.weight
    return {name: found for name, found in evidence.items() if scores[name] > 0.999}


def explain(evidence: dict[str, list[Match]]) -> dict[str, str]:
    """Each name's weightiest evidence, in words."""
    return {name: _in_words(found) for name, found in evidence.items()}


def _in_words(evidence: list[Match]) -> str:
    said: dict[str, str] = {}
    for match in sorted(evidence, key=lambda match: -match.rule.weight):
        if match.rule.weight > 0:
            phrase = match.phrase.strip("^$ ")
            sign = match.place == "signs"
            said.setdefault(phrase, f'the sign "{phrase}"' if sign else f'"{phrase}" in its {match.place}')
    return " and ".join(list(said.values())[:3])


def _folded(place: str, text: str) -> bytes:
    # Folding the case of all Unicode takes ten times as long, and code does not need it.
    if place in _PROSE and not text.isascii():
        return text.lower().replace("’", "'").encode()
    return text.encode(errors="replace").lower()


def _needles(place: str, phrase: str) -> set[bytes]:
    """`^` and `$` tie a phrase to the start and the end of a line. People often leave accents out."""
    if place == "signs":
        phrase = f"^{phrase}$"
    if len(phrase) > 1:
        phrase = "\n" + phrase[1:] if phrase[0] == "^" else phrase
        phrase = phrase[:-1] + "\n" if phrase[-1] == "$" else phrase
    if phrase.isascii():
        return {_folded(place, phrase)}
    plain = _ACCENTS.sub("", normalize("NFD", phrase)).translate(_STROKED)
    return {_folded(place, phrase), _folded(place, plain if plain.isascii() else phrase)}


@lru_cache(maxsize=256)  # The judge and several filters each ask for the same files.
def _parse(file: Path, text: str, kind: str) -> list[Rule]:
    place = f"rules/{file.name}"
    try:
        tables: dict[str, Any] = tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{place}: {error}.") from None
    for name, rules in tables.items():
        if name not in KINDS:
            raise ConfigError(f'{place}: there is no kind of rule "{name}".{did_you_mean(name, KINDS)}')
        if not (isinstance(rules, list) and all(isinstance(rule, dict) for rule in rules)):
            raise ConfigError(f"{place}: start each rule with the line [[{name}]], in double brackets.")
    numbered = enumerate(tables.get(kind, []), 1)
    return [settings(Rule, table, f"{place}: [[{kind}]] #{number}", file.parent) for number, table in numbered]
