"""What made a page, and what kind of page it is."""

import re
from pathlib import Path

from zfse.model import Page
from zfse.pages.rules import Rules

_PRODUCT = re.compile(r"[a-z][a-z0-9]{1,29}\b")


class Traits:
    def __init__(self, folder: Path) -> None:
        self._generators, self._traits = Rules("generator", folder), Rules("trait", folder)

    def mark(self, page: Page, claimed_generators: list[str]) -> None:
        length = len(page.text)
        page.generator = next(iter(self._generators.matches(page.clues, length)), "")
        if not page.generator and claimed_generators and (product := _PRODUCT.match(claimed_generators[0].lower())):
            page.generator = product[0]
        if page.generator:
            page.clues["signs"] += f"\ngenerator={page.generator}"
        page.traits = tuple(sorted(self._traits.matches(page.clues, length)))
