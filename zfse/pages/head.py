"""What a page says about itself, and what it loads."""

import re

from zfse.pages.decoding import media_type
from zfse.pages.directives import META_NAMES
from zfse.pages.lean import SCRIPT_OPENING
from zfse.pages.outline import Outline, ancestors

_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:https?:[\\/]+schema\.org[\\/]+)?(\w+)"(?:\s*,\s*"(\w+)"(?!\s*:))?')
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{8,60})"')
_NOT_FREE = re.compile(r'isAccessibleForFree"\s*:\s*"?[fF]alse')
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")


class Head:
    def __init__(self, outline: Outline) -> None:
        self.meta: dict[str, str] = {}  # the first content of each name
        self.meta_lines: list[str] = []
        self.robots: list[str] = []
        self.generators: list[str] = []
        self.resources: list[str] = []
        self.inline_scripts: list[str] = []
        self.schema_types: list[str] = []
        self.published: list[str] = []  # as JSON-LD has it
        self.feeds: list[str] = []
        self.refreshes: list[str] = []
        self.canonical = ""
        self.js_bytes = self.scripts = self.stylesheets = 0
        self.css_bytes = sum([_size(style.text_lexbor()) for style in outline["style"]])
        self.base = next(filter(None, (base.attrs.get("href") for base in outline["base"])), "")
        self.title = _title(outline)
        self._read_meta(outline)
        self._read_links(outline)
        self._read_scripts(outline)

    def first(self, *names: str) -> str:
        return next(filter(None, map(self.meta.get, names)), "")

    def _read_meta(self, outline: Outline) -> None:
        for node in outline["meta"]:
            attribute = node.attributes.get
            name = attribute("name") or attribute("property") or attribute("http-equiv") or attribute("itemprop")
            if name and (content := (attribute("content") or "").strip()):
                name = name.strip().lower()
                self.meta.setdefault(name, content)
                self.meta_lines.append(f"{name}={content[:100]}")
                if name in META_NAMES:
                    self.robots.append(content)
                elif name == "generator":
                    self.generators.append(content)
                elif name == "refresh":
                    self.refreshes.append(content)

    def _read_links(self, outline: Outline) -> None:
        for node in outline["link"]:
            attribute = node.attrs.get
            if not (href := attribute("href")):
                continue
            rel = (attribute("rel") or "").lower()
            if rel == "canonical":
                self.canonical = self.canonical or href
            elif "stylesheet" in rel:
                self.stylesheets += 1
                self.resources.append(href)
            elif "alternate" in rel or rel == "feed":
                kind = attribute("type") or ""
                self.meta_lines.append(f"alternate={kind}")
                if _is_feed(media_type(kind), href):
                    self.feeds.append(href)
            else:
                self.meta_lines.append(f"rel={rel}")
                self.resources.append(href[:200])
        for node in outline["embeds"]:
            self.resources.append((node.attrs.get("src") or node.attrs.get("action") or "")[:200])

    def _read_scripts(self, outline: Outline) -> None:
        for node in outline["script"]:
            attribute = node.attrs.get
            kind = (attribute("type") or "").lower()
            if source := attribute("src") or attribute("data-src"):
                self.scripts += 1
                self.resources.append(source[:200])
            elif "ld+json" in kind:
                data = node.text_lexbor()
                self.schema_types += [name for pair in _SCHEMA_TYPE.findall(data) for name in pair]
                self.published += _PUBLISHED.findall(data)[:1]
                if _NOT_FREE.search(data):
                    self.schema_types.append("not_free")
            else:
                code = node.text_lexbor()
                self.inline_scripts.append(code[:SCRIPT_OPENING])
                if not kind or "script" in kind or kind == "module":
                    self.js_bytes += _size(code)


def _is_feed(kind: str, href: str) -> bool:
    # JSON Feed's first type is also that of WordPress's API.
    return kind in _FEED_TYPES or (kind == "application/json" and href.endswith("feed.json"))


def _title(outline: Outline) -> str:
    for node in outline["title"][:20]:
        if all(parent.tag != "svg" for parent in ancestors(node)):
            return node.text_lexbor()
    return ""


def _size(code: str) -> int:
    return len(code) if code.isascii() else len(code.encode())
