"""Rule files, and matching all of their phrases against a page at once."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import tomli
from ahocorasick_rs import BytesAhoCorasick, Implementation
from msgspec import Meta, Struct

from zfse.config.loader import settings
from zfse.config.steps import files_in
from zfse.errors import ConfigError, did_you_mean
from zfse.files import read_text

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
        if not (self.name.isascii() and self.name.replace(".", "_").isidentifier() and self.name[0].islower()):
            raise ValueError('it needs a name in lower-case letters, digits and "_", such as name = "web_comic"')
        if not any(getattr(self, place) for place in PLACES):
            raise ValueError(f"it needs phrases under one of {', '.join(PLACES)}")


PLACES = tuple(name for name, kind in Rule.__annotations__.items() if kind is Phrases)
_PROSE = ("headings", "labels", "text")
_QUOTES = tuple(f"{quote}{word}".encode() for quote in " \"| '|“|‘|„|«|« |「".split("|") for word in ("", "this "))


class Finding(NamedTuple):
    rule: Rule
    place: str
    phrase: str

    def __str__(self) -> str:
        return f'"{self.phrase}" in its {self.place}'


class Rules:
    """The rules of one kind: the workspace's, then the built-in ones."""

    def __init__(self, kind: str, folder: Path) -> None:
        files = [
            *(file for file in files_in(folder) if file.suffix.lower() == ".toml"),
            *sorted(BUILT_IN.glob(f"{kind}*")),
        ]
        self._rules = [rule for file in files for rule in _read(file, kind)]
        self.names = list(dict.fromkeys(rule.name for rule in self._rules))
        self._max_text = max(rule.max_text for rule in self._rules)
        self._searches = []
        for place in PLACES:
            owners: dict[bytes, list[tuple[int, Finding]]] = defaultdict(list)
            for number, rule in enumerate(self._rules):
                for phrase in getattr(rule, place):
                    owners[_needle(place, phrase)].append((number, Finding(rule, place, phrase)))
            if owners:
                # The quickest automaton is too large for the many scripts of prose.
                how = Implementation.ContiguousNFA if place in _PROSE else Implementation.DFA
                search = BytesAhoCorasick(list(owners), implementation=how).find_matches_as_indexes
                reach = max(finding.rule.max_text for found in owners.values() for _, finding in found)
                self._searches.append((place, reach, search, list(owners.values())))

    def findings(self, clues: dict[str, str], text_length: int) -> dict[str, list[Finding]]:
        """The evidence for each name, in the order of the rules."""
        by_name: dict[str, list[Finding]] = {}
        if text_length > self._max_text:
            return by_name
        found: list[tuple[int, Finding]] = []
        for place, reach, search, owners in self._searches:
            if text_length <= reach and (clue := clues.get(place)):
                lines = b"\n%b\n" % _folded(place, clue)
                if matches := search(lines, True):
                    if place == "text":  # A page that quotes a phrase is about it.
                        matches = [match for match in matches if not lines.endswith(_QUOTES, 0, match[1])]
                    for needle in {match[0] for match in matches}:
                        found += owners[needle]
        counted: dict[int, int] = {}
        for number, finding in sorted(found, key=lambda hit: hit[0]):
            counted[number] = count = counted.get(number, 0) + 1
            if count <= finding.rule.at_most and text_length <= finding.rule.max_text:
                by_name.setdefault(finding.rule.name, []).append(finding)
        return by_name

    def matches(self, clues: dict[str, str], text_length: int) -> dict[str, list[Finding]]:
        """The names whose evidence is enough."""
        findings = self.findings(clues, text_length).items()
        return {name: found for name, found in findings if sum([finding.rule.weight for finding in found]) > 0.999}


def _folded(place: str, text: str) -> bytes:
    # Folding the case of all Unicode takes ten times as long, and code does not need it.
    if place in _PROSE and not text.isascii():
        return text.lower().replace("’", "'").encode()
    return text.encode(errors="replace").lower()


def _needle(place: str, phrase: str) -> bytes:
    """`^` and `$` tie a phrase to the start and the end of a line."""
    if len(phrase) > 1:
        phrase = "\n" + phrase[1:] if phrase[0] == "^" else phrase
        phrase = phrase[:-1] + "\n" if phrase[-1] == "$" else phrase
    return _folded(place, phrase)


def _read(file: Path, kind: str) -> list[Rule]:
    place = f"rules/{file.name}"
    try:
        tables: dict[str, Any] = tomli.loads(read_text(file))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{place}: {error}.") from None
    for name, rules in tables.items():
        if name not in KINDS:
            raise ConfigError(f'{place}: there is no kind of rule "{name}".{did_you_mean(name, KINDS)}')
        if not (isinstance(rules, list) and all(isinstance(rule, dict) for rule in rules)):
            raise ConfigError(f"{place}: start each rule with the line [[{name}]], in double brackets.")
    numbered = enumerate(tables.get(kind, []), 1)
    return [settings(Rule, table, f"{place}: [[{kind}]] #{number}", file.parent) for number, table in numbered]
