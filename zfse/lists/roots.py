"""roots.txt: the sites that the user loves."""

import re
from collections.abc import Iterable
from pathlib import Path

from zfse.errors import UsageError
from zfse.files import entries, lines_of, write_lines
from zfse.urls import Target, canonical

_SEPARATORS = re.compile(r"\s+|[,;]+(?=\s|$|\W*https?://)", re.I)
_WRAPPING = "\"'“”‘’<>,;\u200b\ufeff"
_HEADERS = {"url", "urls", "root", "roots", "site", "sites", "domain", "domains", "website", "link", "links"}


def root(typed: str, place: str = "") -> Target:
    """A URL or a bare domain, as people type it."""
    text = typed.strip().strip(_WRAPPING)
    target = canonical(text if "://" in text else f"https://{text}")
    # Without its scheme, only a dot tells a site from a word, and only the lack of an @ from an e-mail address.
    if not target or ("://" not in text and ("." not in target.host or "@" in text.partition("/")[0])):
        raise UsageError(f'{place}"{typed:.80}" is not a web address. Write one URL a line, as https://example.org/.')
    return target


def root_targets(path: Path) -> list[Target]:
    found: dict[str, Target] = {}
    for number, entry in entries(path):
        words = [word for part in _SEPARATORS.split(entry) if (word := part.strip(_WRAPPING))]
        if not found and len(words) == 1 and words[0].lower() in _HEADERS:
            continue
        for word in words[1:] if words[:1] in (["-"], ["*"]) else words:
            target = root(word, f"{path.name}, line {number}: ")
            found.setdefault(target.key, target)
    return list(found.values())


def add_roots(path: Path, typed: Iterable[str]) -> list[str]:
    """Append those that the file lacks, and give them. One that is no URL leaves the file as it was."""
    known = {target.key for target in root_targets(path)}
    new = {target.key: target.url for target in map(root, typed) if target.key not in known}
    if new:
        write_lines(path, [*lines_of(path), *new.values()])
    return list(new.values())
