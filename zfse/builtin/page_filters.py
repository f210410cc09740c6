"""Post-crawl filters: which fetched pages are worth keeping."""

import re
from pathlib import Path

from zfse import ConfigError, Outcome, Page, Rejected, post_crawl_filter
from zfse.errors import did_you_mean

_ANYTHING = re.compile("")


@post_crawl_filter
class JunkFilter:
    """Drop parked pages, default pages, untouched installs, placeholders, errors, bot checks and templates.

    `keep` lists the outcomes to let through, such as "coming_soon". Files in the folder `rules` add to the rules.
    """

    def __init__(self, *, keep: tuple[str, ...] = (), rules: Path = Path("rules")) -> None:
        from zfse.filters.rulebook import Rulebook

        self._rules = Rulebook(rules)
        kinds = [*self._rules.names("junk"), Outcome.TEMPLATE.value]
        self._keep = _known(keep, kinds, "builtin.junk_filter", "kind of junk")

    def __call__(self, page: Page) -> bool:
        for outcome, evidence in self._rules.findings(page).junk.items():
            if outcome not in self._keep:
                raise Rejected(outcome, evidence, junk=True)
        return True


@post_crawl_filter
class TraitFilter:
    """Drop pages that have one of the traits in `drop`, or that were made with one of `generators`.

    Those also in `tolerate` are forgiven on a personal site, unless it is a content farm. The spider's roots pass.
    Files in the folder `rules` may define further traits.
    """

    def __init__(
        self,
        *,
        drop: tuple[str, ...] = (),
        tolerate: tuple[str, ...] = (),
        generators: tuple[str, ...] = (),
        rules: Path = Path("rules"),
    ) -> None:
        from zfse.filters.rulebook import Rulebook

        self._rules = Rulebook(rules)
        self._drop = _known(drop, self._rules.names("trait"), "builtin.trait_filter", "trait")
        self._tolerate = _known(tolerate, self._rules.names("trait"), "builtin.trait_filter", "trait")
        self._generators = {name.strip().lower() for name in generators}

    def __call__(self, page: Page) -> bool:
        if not self._rules.has_marked(page):
            self._rules.mark(page)
        if page.domain.root:
            return True
        for trait in self._drop:
            if trait in page.traits and not (trait in self._tolerate and _is_forgiven(page)):
                raise Rejected(trait, self._rules.findings(page).traits.get(trait, ""))
        if page.generator in self._generators:
            raise Rejected(Outcome.SITE_BUILDER, f"made with {page.generator}")
        return True


@post_crawl_filter
class LanguageFilter:
    """Keep pages in one of `languages`, such as ["en", "de"], and with `keep_unknown` those too short to tell."""

    def __init__(self, *, languages: tuple[str, ...], keep_unknown: bool = True) -> None:
        from zfse.pages.language import language_code

        for tag in languages:
            if not language_code(tag):
                raise ConfigError(f'builtin.language_filter: "{tag}" is not a language code such as "en" or "pt".')
        self._languages = set(map(language_code, languages)) | ({""} if keep_unknown else set())

    def __call__(self, page: Page) -> bool:
        if page.lang not in self._languages:
            raise Rejected(Outcome.FILTERED, f"builtin.language_filter: its language is {page.lang or 'unknown'}")
        return True


@post_crawl_filter
def description_filter(page: Page, *, description_regex: re.Pattern[str] = _ANYTHING) -> bool:
    """Keep pages whose meta description (empty if there is none) matches `description_regex`."""
    return bool(description_regex.search(page.description))


@post_crawl_filter
def header_filter(page: Page, *, header: str, pattern: re.Pattern[str] = _ANYTHING, drop: bool = False) -> bool:
    """Keep pages that came with `header`, if its value matches `pattern`. With `drop`, keep the others instead."""
    value = page.headers.get(header.lower())
    return (value is not None and bool(pattern.search(value))) != drop


@post_crawl_filter
class KeywordFilter:
    """Keep pages whose title, description or text holds one of the words or phrases in `keep`, and none in `drop`."""

    def __init__(self, *, keep: tuple[str, ...] = (), drop: tuple[str, ...] = ()) -> None:
        from zfse.keywords import Keywords

        # One search serves both lists.
        self._keywords, self._drop = Keywords([*keep, *drop]), set(drop)
        self._keep = {word for word in keep if word.strip()}

    def __call__(self, page: Page) -> bool:
        text = f"{page.title}\n{page.description or page.summary}\n{page.text}"
        found = list(self._keywords.found_in(text))
        for word in found:
            if word in self._drop:
                raise Rejected(Outcome.FILTERED, f'builtin.keyword_filter: it holds "{word}"')
        if self._keep and self._keep.isdisjoint(found):
            raise Rejected(Outcome.FILTERED, "builtin.keyword_filter: it holds none of the words to keep")
        return True


def _is_forgiven(page: Page) -> bool:
    """The home page answers for whose site it is: once that is dropped, the spider takes no other page of it."""
    from zfse.filters.flaws import is_personal

    return "content_farm" not in page.flaws and (not page.home or is_personal(page))


def _known(names: tuple[str, ...], known: list[str], handler: str, noun: str) -> list[str]:
    wanted = [name.strip().lower() for name in names]
    for name in wanted:
        if name not in known:
            raise ConfigError(f'{handler}: there is no {noun} "{name}".{did_you_mean(name, known)}')
    return wanted
