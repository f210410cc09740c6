"""How much the spider wants a link."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote

from zfse.names import with_parents
from zfse.spider.settings import Spider
from zfse.urls import Target

ROOT = 1e9  # above any sum of weights
_ROOT_BEQUEST = 2.0  # what a root's links inherit from
_PAGE_SHARE = 0.5  # A word in the page says less about a link than one in its text.
_BOILERPLATE_PENALTY = 2.0
_LETTER = r"[^\W\d_\u0e00-\u0eff\u3040-\u9fff]"  # of the scripts that set words apart


class Words:
    """Adds up the weights of the words that a text holds, in any case and with a plural s."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._words = []
        for phrase, weight in weights.items():
            first, *others = phrase.casefold().split()
            # The look behind comes second, so that the search can skip to the first word's letters.
            start = f"{re.escape(first)}(?<!{_LETTER}{re.escape(first)})"
            pattern = re.compile(r"[\W_]+".join([start, *map(re.escape, others)]) + f"s?(?!{_LETTER})")
            self._words.append((pattern, weight))

    def __call__(self, text: str) -> float:
        if not self._words:
            return 0.0
        text = text.casefold()
        return sum(weight for pattern, weight in self._words if pattern.search(text))


class Priorities:
    def __init__(self, settings: Spider) -> None:
        self._settings, self._domains = settings, settings.domains()
        self._keywords, self._url_words = Words(settings.keyword_weights), Words(settings.url_weights)
        self._of_target = lru_cache(maxsize=20_000)(self._weigh_target)

    def from_page(self, priority: float, text: str) -> float:
        """What all the links of a page start with."""
        inherited = self._settings.inheritance * (_ROOT_BEQUEST if priority >= ROOT else priority)
        return inherited + _PAGE_SHARE * self._keywords(text)

    def of_link(self, target: Target, anchor: str, *, boilerplate: bool) -> float:
        return self._of_target(target) + self._keywords(anchor) - _BOILERPLATE_PENALTY * boilerplate

    def _weigh_target(self, target: Target) -> float:
        path = target.key.partition("/")[2]
        parts = path.rstrip("/").count("/") + bool(path) + ("?" in path)
        return self._of_host(target.host) + self._url_words(unquote(target.key)) - self._settings.path_penalty * parts

    def _of_host(self, host: str) -> float:
        if not self._domains:
            return 0.0
        return next((self._domains[name] for name in with_parents(host) if name in self._domains), 0.0)
