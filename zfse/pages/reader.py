"""Turns a fetch into a Page."""

import re
from functools import partial

from zfse.model import Domain, Fetch, Page
from zfse.names import host_of, is_within
from zfse.pages import clues
from zfse.pages.decoding import decoded
from zfse.pages.directives import directives
from zfse.pages.head import Head
from zfse.pages.language import SAMPLE, language_code, language_of
from zfse.pages.layout import Layout
from zfse.pages.links import Links, absolute
from zfse.pages.markup import parse
from zfse.pages.outline import outline_of
from zfse.pages.refresh import parse_refresh
from zfse.pages.text import MAX_SUMMARY, MAX_TEXT, clean, remove_unseen, shortened, take_text, text_of

MAX_TITLE = 300
MAX_DESCRIPTION = 1_000
MAX_FEEDS = 10

_PRODUCT = re.compile(r"(?:(?:powered by|made with|adobe|microsoft|the) )?([a-z][a-z0-9]{1,29})\b")


def read_page(domain: Domain, fetch: Fetch, *, home: bool) -> Page:
    source, markup, encoding = decoded(fetch)
    root = parse(markup).root
    assert root is not None
    outline = outline_of(root)
    head, layout, headers = Head(outline), Layout(root, outline), _merged(fetch.headers)
    wishes = directives(fetch.headers, head.robots)
    declared = _declared_language(root.attributes, head, headers)

    remove_unseen(outline)
    url = absolute(fetch.url, "") or fetch.url
    base = (head.base and absolute(url, head.base)) or url
    links = Links(base, encoding, nofollow=wishes.nofollow)
    links.add_anchors(outline["anchors"], layout.in_footers())
    links.add_frames(outline["embeds"], domain.name)
    for refresh in filter(None, map(parse_refresh, head.refreshes)):
        links.add(refresh.reference)
    feeds = dict.fromkeys(filter(None, map(links.resolve, head.feeds[:MAX_FEEDS])))
    title = _line(head.title, MAX_TITLE) or _line(head.first("og:title"), MAX_TITLE)
    title = title or "".join([text_of(node, MAX_TITLE) for node in outline["h1"][:1]])
    headings, labels = clues.headings(title, outline), clues.labels(links, outline)
    text = take_text(root, outline, layout)

    whole, description = text.joined(), _line(head.first("description"), MAX_DESCRIPTION)
    shared = _line(head.first("og:description", "twitter:description"), MAX_DESCRIPTION)
    sample = f"{text.paragraph} {whole[:SAMPLE]} {title} {description or shared}"[:SAMPLE]
    canonical = (head.canonical and absolute(base, head.canonical, encoding)) or ""
    page = Page(
        domain=domain,
        home=home,
        url=fetch.url,
        status=fetch.status,
        headers=headers,
        source=source,
        parse=partial(parse, markup),
        title=title,
        description=description,
        summary="" if description else shared or text.paragraph or _line(whole[: 2 * MAX_SUMMARY], MAX_SUMMARY),
        text=whole,
        content=shortened(text.content, MAX_TEXT),
        generator=_claimed_generator(head),
        lang=language_of(sample, declared, whole),
        declared_lang=declared,
        links=links.distinct(),
        feeds=tuple(feeds),
        linked_sites=links.other_sites(domain.name),
        canonical=canonical if is_within(host_of(canonical), domain.name) else "",
        js_bytes=head.js_bytes,
        css_bytes=head.css_bytes,
        scripts=head.scripts,
        stylesheets=head.stylesheets,
        noindex=wishes.noindex,
        nosnippet=wishes.nosnippet,
        noarchive=wishes.noarchive,
        max_snippet=wishes.max_snippet,
        unavailable_after=wishes.unavailable_after,
    )
    page.clues = clues.gather(page, head, layout, links, text, headings, labels)
    return page


def _claimed_generator(head: Head) -> str:
    product = _PRODUCT.match(head.generators[0].lower()) if head.generators else None
    return product[1] if product else ""


def _line(text: str, length: int) -> str:
    return shortened(clean(text), length) if text else ""


def _merged(headers: list[tuple[str, str]]) -> dict[str, str]:
    merged = dict(headers)
    if len(merged) < len(headers):
        values: dict[str, list[str]] = {}
        for name, value in headers:
            values.setdefault(name, []).append(value)
        merged = {name: ", ".join(repeated) for name, repeated in values.items()}
    return merged


def _declared_language(html: dict[str, str | None], head: Head, headers: dict[str, str]) -> str:
    tag = html.get("lang") or html.get("xml:lang") or head.first("content-language", "og:locale")
    return language_code(tag or headers.get("content-language", ""))
