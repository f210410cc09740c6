"""robots.txt by RFC 9309. Protego matches the paths; the choice of group is made here, where it strays from the RFC."""

import math
import re
import time
from collections import OrderedDict
from functools import cached_property, lru_cache

from protego import Protego

AGENT = "zfse"
PATH = "/robots.txt"
READ_LIMIT = 500 << 10
_FIELD = re.compile(
    r"^[ \t]*(?:(user[- ]?agent)|(allow|dis{1,2}all?[oa]w)|crawl[- ]delay)[ \t]*[: \t][ \t]*([^#\n]*)", re.I | re.M
)
_PRODUCT = re.compile(r"\*(?!\S)|[a-z_-]*")
_LIFETIME = 86_400
_CACHE_SIZE = 2 << 20  # characters of rules
_ENTRY_SIZE = 200


class Rules:
    """What one robots.txt says to zfse."""

    def __init__(self, lines: str = "", crawl_delay: float = 0.0) -> None:
        self.lines, self.crawl_delay = lines, crawl_delay

    def __reduce__(self) -> tuple[type["Rules"], tuple[str, float]]:
        return Rules, (self.lines, self.crawl_delay)

    @cached_property
    def _matcher(self) -> Protego:
        return Protego.parse(f"User-agent: *\n{self.lines}")

    def allows(self, path: str) -> bool:
        if path == "/":
            return _allows_root(self.lines)
        return not self.lines or bool(self._matcher.can_fetch(f"http://host{path}", AGENT))


NO_RULES = Rules()


def _allows_root(lines: str) -> bool:
    """Nearly every visit asks only this, and few rules can bear on it, so the rest are never compiled."""
    return _verdict_on_root("".join(dict.fromkeys(re.findall(r"^\w+: (?:[/*$]+|/index\.html?)\n", lines, re.M))))


@lru_cache(maxsize=64)
def _verdict_on_root(lines: str) -> bool:
    return bool(Protego.parse(f"User-agent: *\n{lines}").can_fetch("http://host/", AGENT))


def parse(body: bytes) -> Rules:
    if len(body) >= READ_LIMIT:  # Half a rule could forbid more than the whole one.
        body = body[: body.rfind(b"\n", 0, READ_LIMIT) + 1]
    text = body.decode("utf-8-sig", "replace").replace("\r", "\n")
    groups: dict[str, list[str]] = {}
    delays: dict[str, str] = {}
    agents: set[str] = set()
    naming = False
    for is_agent, rule, value in _FIELD.findall(text):
        value = value.strip()
        if is_agent:
            agents, naming = agents if naming else set(), True
            if (product := _PRODUCT.findall(value.lower())[0]) in (AGENT, "*"):
                agents.add(product)
                groups.setdefault(product, [])
        elif rule:
            naming = False
            for agent in agents if value else ():
                # Protego would end the line at characters such as U+2028.
                groups[agent].append(f"{rule}: {''.join(value.splitlines())}\n")
        else:
            delays = dict.fromkeys(agents, value) | delays
    chosen = AGENT if AGENT in groups else "*"
    return Rules("".join(groups.get(chosen, ())), _seconds(delays.get(chosen, "0")))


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
        if not (entry := self._entries.get(origin)) or time.time() > entry[1]:
            return None
        self._entries.move_to_end(origin)
        return entry[0]

    def put(self, origin: str, rules: Rules) -> None:
        if origin in self._entries:
            self._drop(origin)
        self._entries[origin] = rules, time.time() + _LIFETIME
        self._size += len(rules.lines) + _ENTRY_SIZE
        while self._size > _CACHE_SIZE:
            self._drop(next(iter(self._entries)))

    def _drop(self, origin: str) -> None:
        self._size -= len(self._entries.pop(origin)[0].lines) + _ENTRY_SIZE
