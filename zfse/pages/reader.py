"""Turns a fetch into a Page."""

from pathlib import Path

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from zfse.model import Domain, Fetch, Link, Page
from zfse.names import host_of, site_of


class PageReader:
    def __init__(self, rules: Path) -> None:
        self._rules = rules

    def read(self, domain: Domain, fetch: Fetch, *, home: bool) -> Page:
        headers = dict(fetch.headers)
        source = html_to_unicode(headers.get("content-type"), fetch.body)[1]
        html = LexborHTMLParser(source)
        metas = {(m.attrs.get("name") or "").lower(): m.attrs.get("content") or "" for m in html.css("meta")}
        title = html.css_first("title")
        links = []
        for a in html.css("a[href]"):
            try:
                url = join_url(fetch.url, a.attrs["href"] or "").partition("#")[0]
            except ValueError:
                continue
            if url.startswith("http"):
                links.append(Link(url, a.text(), "nofollow" in (a.attrs.get("rel") or "")))
        shown = html.clone()
        shown.strip_tags(["script", "style", "title"])
        return Page(
            domain=domain, home=home, status=fetch.status, headers=headers, source=source, html=html, url=fetch.url,
            title=title.text() if title else "", description=metas.get("description", ""), links=links,
            text=" ".join(shown.text(separator=" ").split()), noindex="noindex" in metas.get("robots", ""),
            linked_sites=tuple(sorted({site_of(host_of(k.url)) for k in links if not k.nofollow} - {domain.name})),
        )
