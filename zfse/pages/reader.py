"""Turns a fetch into a Page."""

import re
from functools import partial

from zfse.model import Domain, Fetch, Page, merged_headers
from zfse.names import host_of, is_within
from zfse.pages import clues
from zfse.pages.decoding import decoded
from zfse.pages.directives import directives
from zfse.pages.head import Head
from zfse.pages.language import language_code, language_of
from zfse.pages.lean import whole_of
from zfse.pages.lines import clean, shortened, text_of
from zfse.pages.links import Links, absolute
from zfse.pages.markup import parse
from zfse.pages.refresh import parse_refresh
from zfse.pages.survey import Survey
from zfse.pages.text import MAX_SUMMARY, MAX_UNQUOTABLE, take_text
from zfse.pages.tree import Tree

MAX_TITLE = 300
MAX_DESCRIPTION = 1_000
MAX_FEEDS = 10

_PRODUCT = re.compile(r"(?:(?:powered by|made with|adobe|microsoft|the) )?([a-z][a-z0-9]{1,29})\b")


def read_page(domain: Domain, fetch: Fetch, *, home: bool) -> Page:
    source, markup, encoding = decoded(fetch)
    tree, headers = Tree(markup), merged_headers(fetch.headers)
    head, outline = tree.head, tree.outline
    if whole := whole_of(headers):
        head.js_bytes, head.css_bytes = whole.js_bytes, whole.css_bytes
    wishes = directives(fetch.headers, head.robots)
    declared = _declared_language(tree.root.attributes, head, headers)
    links = _links(tree, fetch.url, encoding, domain.name, nofollow=wishes.nofollow)
    title = _line(head.title, MAX_TITLE) or _line(head.first("og:title"), MAX_TITLE)
    title = title or "".join([text_of(node, MAX_TITLE) for node in outline["h1"][:1]])
    headings, labels = clues.headings(title, outline), clues.labels(links, outline)
    survey = Survey(tree, fetch, links, home=home)
    text = take_text(tree, home=home)

    description = _line(head.first("description"), MAX_DESCRIPTION)
    shared = _line(head.first("og:description", "twitter:description"), MAX_DESCRIPTION)
    summary = shared or text.paragraph or _line(text.whole[: 2 * MAX_SUMMARY], MAX_SUMMARY)
    other_words = f"{title} {description or shared} {text.whole[len(text.content) :][:MAX_SUMMARY]}"
    language = language_of(text.content, declared, other_words)
    role = survey.role(text, title, language)
    canonical = (head.canonical and links.resolve(head.canonical)) or ""
    withholds_much = len(text.unquotable) > MAX_UNQUOTABLE
    page = Page(
        domain=domain,
        home=home,
        url=fetch.url,
        status=fetch.status,
        headers=headers,
        source=source,
        parse=partial(parse, markup),
        title=title,
        heading=role.heading,
        description=description,
        summary="" if description else summary,
        text=text.whole,
        content=text.content,
        generator=_claimed_generator(head),
        published=role.published,
        lang=language,
        declared_lang=declared,
        links=links.distinct(),
        linked_sites=links.other_sites(domain.name),
        feeds=tuple(dict.fromkeys(filter(None, map(links.resolve, head.feeds[:MAX_FEEDS])))),
        canonical=canonical if is_within(host_of(canonical), domain.name) else "",
        js_bytes=head.js_bytes,
        css_bytes=head.css_bytes,
        scripts=head.scripts,
        stylesheets=head.stylesheets,
        noindex=wishes.noindex,
        nosnippet=wishes.nosnippet or withholds_much,
        noarchive=wishes.noarchive,
        max_snippet=wishes.max_snippet,
        unquotable=() if withholds_much else text.unquotable,
        unavailable_after=wishes.unavailable_after,
    )
    page.clues = clues.gather(page, tree, links, text, headings, labels, role.kind)
    return page


def _links(tree: Tree, url: str, encoding: str, site: str, *, nofollow: bool) -> Links:
    url = absolute(url, "") or url
    base = (tree.head.base and absolute(url, tree.head.base)) or url
    links = Links(base, encoding, nofollow=nofollow)
    links.add_anchors(tree.outline["anchors"], tree.layout.in_footers())
    links.add_frames(tree.outline["embeds"], site)
    for refresh in filter(None, map(parse_refresh, tree.head.refreshes)):
        links.add(refresh.reference)
    return links


def _claimed_generator(head: Head) -> str:
    product = _PRODUCT.match(head.generators[0].lower()) if head.generators else None
    return product[1] if product else ""


def _line(text: str, length: int) -> str:
    return shortened(clean(text), length) if text else ""


def _declared_language(html: dict[str, str | None], head: Head, headers: dict[str, str]) -> str:
    tag = html.get("lang") or html.get("xml:lang") or head.first("content-language", "og:locale")
    return language_code(tag or headers.get("content-language", ""))
