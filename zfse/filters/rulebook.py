"""What the rules find on a page: what made it, its traits, and whether it is junk."""

from functools import cached_property
from pathlib import Path

from msgspec.json import encode

from zfse.config.steps import fingerprint
from zfse.filters.rules import KINDS, Matcher, explain, length_of, read_rules, weigh
from zfse.model import Findings, Page

# Findings are stored, so raise this when the same rules come to find something else.
VERSION = 1
_MOST_KEPT = 4  # findings of a page: the workspace's, and those of the latest other folders


class Rulebook:
    """The rules in one folder, then the built-in ones."""

    def __init__(self, folder: Path) -> None:
        self._rules = {kind: read_rules(folder, kind) for kind in KINDS}
        self.fingerprint = fingerprint([str(VERSION), encode(self._rules).decode()])

    def names(self, kind: str) -> list[str]:
        return list(dict.fromkeys(rule.name for rule in self._rules[kind]))

    def findings(self, page: Page) -> Findings:
        """They are stored with the page, so only other rules need its markup again."""
        if self.fingerprint not in page.findings:
            for outdated in list(page.findings)[1 : 2 - _MOST_KEPT]:
                del page.findings[outdated]
            page.findings[self.fingerprint] = self._examine(page)
        return page.findings[self.fingerprint]

    def mark(self, page: Page) -> None:
        """Give the page its generator and traits. It keeps the traits that these rules do not define."""
        findings = self.findings(page)
        others = set(page.traits).difference(self.names("trait")) if page.traits else set()
        page.generator, page.traits = findings.generator, tuple(sorted(others.union(findings.traits)))

    def has_marked(self, page: Page) -> bool:
        """Whether these are the rules that the page was read with."""
        return next(iter(page.findings), None) == self.fingerprint

    def _examine(self, page: Page) -> Findings:
        length = length_of(page.text)
        matches = self._traits.find(page.clues, length)
        generator = next(iter(weigh(matches, "generator")), page.generator)
        if generator:
            sign = f"generator={generator}"
            page.clues["signs"] += f"\n{sign}"
            matches += self._traits.find({"signs": sign}, length)
        traits, junk = weigh(matches, "trait"), weigh(self._junk.find(page.clues, length), "junk")
        return Findings(generator, explain(traits), explain(junk))

    @cached_property
    def _traits(self) -> Matcher:
        return Matcher({kind: self._rules[kind] for kind in ("generator", "trait")})

    @cached_property
    def _junk(self) -> Matcher:
        # By itself, since it can skip all long pages.
        return Matcher({"junk": self._rules["junk"]})
