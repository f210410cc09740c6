"""What made a page, and what kind of page it is."""

import re
from pathlib import Path

from zfse.model import Page
from zfse.pages.rules import Rules, length_of, weigh

_PRODUCT = re.compile(r"(?:(?:powered by|made with|adobe|microsoft|the) )?([a-z][a-z0-9]{1,29})\b")


class Traits:
    def __init__(self, folder: Path) -> None:
        self._rules = Rules(folder, "generator", "trait")

    def mark(self, page: Page, claimed_generators: list[str]) -> None:
        length = length_of(page.text)
        findings = self._rules.find(page.clues, length)
        page.generator = next(iter(weigh(findings, "generator")), "")
        if not page.generator and claimed_generators and (product := _PRODUCT.match(claimed_generators[0].lower())):
            page.generator = product[1]
        if page.generator:
            sign = f"generator={page.generator}"
            page.clues["signs"] += f"\n{sign}"
            findings += self._rules.find({"signs": sign}, length)
        page.traits = tuple(sorted(weigh(findings, "trait")))
