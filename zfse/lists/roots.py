"""roots.txt: the sites that the user loves."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from zfse.errors import UsageError
from zfse.files import lines_of, printable, write_lines
from zfse.lists.reader import ListReader
from zfse.urls import Target, canonical

_WRAPPING = "\"'“”‘’<>,;\u200b\ufeff"
_NUMBER = re.compile(r"(?!(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?$)[\d.]+(?:e[+-]?\d+)?", re.I)  # but for an address


def root(typed: str, place: str = "") -> Target:
    """A URL or a bare domain, as people type it."""
    target = _target(typed.strip().strip(_WRAPPING))
    if not target:
        _refuse(typed, place)
    return target


def _refuse(typed: str, place: str) -> NoReturn:
    raise UsageError(f'{place}"{typed:.80}" is not a web address. Write one URL a line, as https://example.org/.')


def _target(text: str) -> Target | None:
    if "://" in text:
        return canonical(text)
    # Without its scheme, only a dot tells a site from a word, and only the lack of an @ from an e-mail address.
    host = text.partition("/")[0]
    if "@" in host or _NUMBER.fullmatch(host) or not host:
        return None
    target = canonical(f"https://{text.removeprefix('*.')}")
    return target if target and "." in target.host else None


def root_targets(path: Path) -> list[Target]:
    name = printable(path.name)

    def refuse(line: str, number: int) -> None:
        _refuse(line, f"{name}, line {number}: ")

    found: dict[str, Target] = {}
    for target in ListReader(name, _target, refuse, urls=True).read_file(path):
        found.setdefault(target.key, target)
    return list(found.values())


def add_roots(path: Path, typed: Iterable[str]) -> list[str]:
    """Append those that the file lacks, and give them. One that is no URL leaves the file as it was."""
    known = {target.key for target in root_targets(path)}
    new = {target.key: target.url for target in map(root, typed) if target.key not in known}
    if new:
        write_lines(path, [*lines_of(path), *new.values()])
    return list(new.values())
