"""What made a page, and what kind of page it is."""

from pathlib import Path

from zfse.filters.rules import Rules, length_of, weigh
from zfse.model import Page


class Traits:
    def __init__(self, folder: Path) -> None:
        self._rules = Rules(folder, "generator", "trait")

    def mark(self, page: Page) -> None:
        length = length_of(page.text)
        findings = self._rules.find(page.clues, length)
        page.generator = next(iter(weigh(findings, "generator")), page.generator)
        if page.generator:
            sign = f"generator={page.generator}"
            page.clues["signs"] += f"\n{sign}"
            findings += self._rules.find({"signs": sign}, length)
        page.traits = tuple(sorted(weigh(findings, "trait")))
