"""Gathers the sites that a list in zone-files/ names."""

import re
from collections.abc import Iterator

from zfse.lists.reader import ListReader
from zfse.names import ascii_name, without_www
from zfse.zones.reader import Reader

_PLAIN = re.compile(r"(?=.{1,253}$)(?:[a-z0-9_-]{1,63}+\.)++[a-z][a-z0-9-]{1,62}+")


def listed_name(word: str) -> str | None:
    """The site that a word names. Numbers, addresses and single words are none."""
    name = word
    if not _PLAIN.fullmatch(name):
        name = ascii_name(word.removeprefix("*.")) or ""
        if not _PLAIN.fullmatch(name):
            return None
    return without_www(name)


class SiteList(Reader):
    def read(self, chunks: Iterator[str]) -> Iterator[None]:
        for names in ListReader(self.place, listed_name, self.complain).read(chunks):
            self.entries.update(dict.fromkeys(names, ""))
            self.understood |= bool(names)
            yield
