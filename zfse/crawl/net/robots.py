"""robots.txt by RFC 9309. Protego matches the paths; the choice of group is made here, where it strays from the RFC."""

import math
import re
import time
from collections import OrderedDict
from contextlib import suppress
from functools import cached_property, lru_cache

from protego import Protego

from zfse.crawl.net.urls import Url
from zfse.outcomes import Rejected

AGENT = "zfse"
PATH = "/robots.txt"
READ_LIMIT = 500 << 10
_FIELD = re.compile(
    r"^[ \t]*(?:(user[- ]?agent)|(allow|dis{1,2}all?[oa]w)|(content-signal|content-usage)|(sitemap)|crawl[- ]delay)"
    r"[ \t]*[: \t][ \t]*([^#\n]*)",
    re.I | re.M,
)
_SEARCH_SIGNAL = re.compile(r"(?<![^\s,])search[ \t]*=[ \t]*\"?(?:(no?)|y|yes)\b", re.I)
_MOST_SITEMAPS = 50
_PRODUCT = re.compile(r"\*(?!\S)|[a-z_-]*")
_LIFETIME = 86_400
_CACHE_SIZE = 2 << 20  # characters of rules
_ENTRY_SIZE = 200


class Rules:
    """What one robots.txt says to zfse. Its signals about search are kept as Allow and Disallow lines of their own."""

    def __init__(
        self, lines: str = "", crawl_delay: float = 0.0, signals: str = "", sitemaps: tuple[str, ...] = ()
    ) -> None:
        self.lines, self.crawl_delay, self.signals, self.sitemaps = lines, crawl_delay, signals, sitemaps
        self.page_bytes = 0  # if a web page came in place of the file

    def __reduce__(self) -> tuple[type["Rules"], tuple[object, ...], dict[str, int]]:
        return Rules, (self.lines, self.crawl_delay, self.signals, self.sitemaps), {"page_bytes": self.page_bytes}

    @property
    def size(self) -> int:
        return len(self.lines) + len(self.signals) + sum(map(len, self.sitemaps)) + _ENTRY_SIZE

    @cached_property
    def _matcher(self) -> Protego:
        return Protego.parse(f"User-agent: *\n{self.lines}")

    @cached_property
    def _search_rules(self) -> "Rules":
        return Rules(self.signals)

    def allows(self, path: str) -> bool:
        if path == "/":
            return _allows_root(self.lines)
        return not self.lines or bool(self._matcher.can_fetch(f"http://host{path}", AGENT))

    def allows_search(self, path: str) -> bool:
        return not self.signals or self._search_rules.allows(path)


NO_RULES = Rules()


def _allows_root(lines: str) -> bool:
    """Nearly every visit asks only this, and few rules can bear on it, so the rest are never compiled."""
    return _verdict_on_root("".join(dict.fromkeys(re.findall(r"^\w+: (?:[/*$]+|/index\.html?)\n", lines, re.M))))


@lru_cache(maxsize=64)
def _verdict_on_root(lines: str) -> bool:
    return bool(Protego.parse(f"User-agent: *\n{lines}").can_fetch("http://host/", AGENT))


def parse(body: bytes, url: Url | None = None) -> Rules:
    """Sitemap lines are read only with the file's `url`, since they may be relative."""
    if len(body) >= READ_LIMIT:  # Half a rule could forbid more than the whole one.
        body = body[: body.rfind(b"\n", 0, READ_LIMIT) + 1]
    text = body.decode("utf-8-sig", "replace").replace("\r", "\n")
    groups: dict[str, list[str]] = {}
    signals: dict[str, list[str]] = {"": [], "*": [], AGENT: []}  # Those above the first group are for everyone.
    delays: dict[str, str] = {}
    sitemaps: list[str] = []
    agents, naming = {""}, False
    for is_agent, rule, is_signal, is_sitemap, value in _FIELD.findall(text):
        value = "".join(value.strip().splitlines())  # Protego would end the line at characters such as U+2028.
        if is_agent:
            agents, naming = agents if naming else set(), True
            product = _PRODUCT.findall(value.lower())[0]
            if product in (AGENT, "*"):
                agents.add(product)
                groups.setdefault(product, [])
        elif rule:
            naming = False
            for agent in agents & groups.keys() if value else ():
                groups[agent].append(f"{rule}: {value}\n")
        elif is_signal:
            naming = False
            for agent in agents:
                signals[agent].append(value)
        elif is_sitemap:
            sitemaps.append(value)
        else:
            delays = dict.fromkeys(agents, value) | delays
    chosen = AGENT if AGENT in groups else "*"
    return Rules(
        "".join(groups.get(chosen, ())),
        _seconds(delays.get(chosen, "0")),
        _search_lines(signals[""] + signals[chosen]),
        _absolute(url, sitemaps) if url else (),
    )


def _search_lines(signals: list[str]) -> str:
    """From values such as "search=no, ai-train=no" or "/drafts/ search=n". For one path, no outweighs yes."""
    refused: dict[str, bool] = {}
    for signal in signals:
        path = signal.split()[0] if signal.startswith("/") else "/"
        for refusal in _SEARCH_SIGNAL.findall(signal):
            refused[path] = refused.get(path) or bool(refusal)
    if not any(refused.values()):
        return ""
    return "".join(f"{'Disallow' if no else 'Allow'}: {path}\n" for path, no in refused.items())


def _absolute(base: Url, references: list[str]) -> tuple[str, ...]:
    urls = []
    for reference in filter(None, references[:_MOST_SITEMAPS]):
        with suppress(Rejected):
            urls.append(str(base.follow(reference)))
    return tuple(dict.fromkeys(urls))


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return 0.0
    return min(seconds, _LIFETIME) if seconds > 0 and math.isfinite(seconds) else 0.0


class Cache:
    """The rules of the origins that were used last."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, tuple[Rules, float]] = OrderedDict()
        self._size = 0

    def get(self, origin: str) -> Rules | None:
        entry = self._entries.get(origin)
        if not entry or time.time() > entry[1]:
            return None
        self._entries.move_to_end(origin)
        return entry[0]

    def put(self, origin: str, rules: Rules) -> None:
        if origin in self._entries:
            self._drop(origin)
        self._entries[origin] = rules, time.time() + _LIFETIME
        self._size += rules.size
        while self._size > _CACHE_SIZE:
            self._drop(next(iter(self._entries)))

    def _drop(self, origin: str) -> None:
        self._size -= self._entries.pop(origin)[0].size
