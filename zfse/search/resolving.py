"""Looks up the pages that a query's `similar:` and `links:` name."""

from msgspec.structs import replace

from zfse.errors import UsageError
from zfse.model import Document
from zfse.names import unicode_name
from zfse.search.facets import PAGES
from zfse.search.one_page import linking_pages, page_at
from zfse.search.tree import And, Filter, Node, Not, Or, Query, all_of, conjuncts, leaves
from zfse.store import Store, documents


def resolved(store: Store, query: Query) -> Query:
    """With `similar:` taken out of the tree, and each `links:URL` replaced by the pages that link there."""
    root = _with_backlinks(store, query.root)
    asked = [leaf for leaf, _ in leaves(root) if isinstance(leaf, Filter) and leaf.facet == "similar"]
    if not asked:
        return replace(query, root=root)
    if len(asked) > 1 or asked[0] not in conjuncts(root):
        raise UsageError("similar: can stand once in a query, and not within OR or a negation.")
    named = asked[0].value
    page = page_at(store, named) if "/" in named else _first_page(store, named)
    same = _same_as(page) if "/" in named else [Filter("site", page.site)]
    rest = [part for part in conjuncts(root) if part != asked[0]]
    return replace(query, root=all_of([*rest, *map(Not, same)]), like=page)


def _with_backlinks(store: Store, node: Node) -> Node:
    match node:
        case And(parts) | Or(parts):
            return type(node)(tuple(_with_backlinks(store, part) for part in parts))
        case Not(part):
            return Not(_with_backlinks(store, part))
        case Filter("links", url) if "/" in url:
            return _one_of(linking_pages(store, page_at(store, url)))
    return node


def _first_page(store: Store, site: str) -> Document:
    pages = documents.of_site(store, site, 1)
    if not pages:
        name = unicode_name(site)
        raise UsageError(f"similar:{name} needs a site that is indexed. `zfse why {name}` tells what became of it.")
    return pages[0]


def _same_as(page: Document) -> list[Node]:
    """A home page stands for its site. Another page is repeated by its site's lists."""
    site = Filter("site", page.site)
    return [site] if page.home else [_one_of([page.id]), And((site, Filter("is", "list")))]


def _one_of(pages: list[int]) -> Filter:
    return Filter(PAGES, " ".join(map(str, pages)))
