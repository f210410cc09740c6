"""Whether a page is a post, or a list that leads to posts."""

import re
from urllib.parse import urlsplit

from zfse.pages.anatomy import Anatomy
from zfse.pages.dates import days_in
from zfse.pages.published import Published
from zfse.pages.teasers import LinkedHeadings
from zfse.pages.tree import Tree

_GROUPS = "tags?|tagged|categor(?:y|ies|ia|ie)|kategorien?|schlagwort|labels?|authors?|series|topics|archives?|archiv"
_LIST_PATH = re.compile(
    rf"/(?:{_GROUPS})(?:/(?!\d+(?:\.html?)?$)[^/]+)?$|^/\w+-(?:{_GROUPS})$"
    r"|/(?:posts?|blog|articles|news|notes|writing|essays|journal)(?:/\d\d?)?$"
    r"|/(?:page|seite|pagina)[/-]?\d+$|/index\d+$"
    r"|/(?:19|20)\d\d(?:/\d\d?)?$"
)
_LIST_QUERY = re.compile(r"(?:^|&)(?:paged|cat|category|tag|author|m|s|updated-max)=")
_SERVICE_PATH = re.compile(
    r"/(?:about|contact|privacy|terms|legal|imprint|impressum|datenschutz|kontakt|cookies?|disclaimer|faq|404|search"
    r"|login|cart|cv|resume|now|uses|colophon|blogroll|links|feeds?|subscribe|sitemap|guestbook|print)"
    r"(?:[-_](?:us|me|policy|of-\w+|and-conditions|\w\w))?$"
)
_PAGE_FILE = re.compile(r"(?:/index)?(?:\.html?|\.php|\.aspx?)?/*$")
_POST_TYPES = {"BlogPosting", "NewsArticle", "Article", "TechArticle", "ScholarlyArticle", "Recipe", "HowTo"}
_OFFER_TYPES = {"Product", "ProductGroup", "JobPosting"}
_FEW_TEASERS, _MANY_TEASERS = 2, 3
_MANY_DAYS, _OPENING = 6, 3_000
_INTRODUCTION, _ESSAY = 500, 800  # bytes of prose
_MANY_LINKS, _FEW_SCRIPTS, _LITTLE_CODE = 10, 10, 10_000


def kind_of(url: str, tree: Tree, anatomy: Anatomy, published: Published | None) -> str:
    """`post`, `list` or empty."""
    parts = urlsplit(url.lower())
    path = _PAGE_FILE.sub("", parts.path, count=1)
    if not (path or parts.query):  # the front page of a subdomain
        return "list" if anatomy.teasers >= _FEW_TEASERS else ""
    if _LIST_PATH.search(path) or _LIST_QUERY.search(parts.query):
        return "post" if published and _is_one_text(tree, anatomy, published) else "list"
    if _SERVICE_PATH.search(path) and path.count("/") <= 2:
        return ""
    if _is_mostly_teasers(tree, anatomy, published) or _is_timeline(anatomy, published):
        return "list"

    claims_post = not _POST_TYPES.isdisjoint(tree.head.schema_types)
    if not (claims_post or _OFFER_TYPES.isdisjoint(tree.head.schema_types)):
        return ""
    if published:
        return "post"
    if anatomy.link_share > 0.5 and anatomy.own_prose < _INTRODUCTION and sum(anatomy.blocks.links) >= _MANY_LINKS:
        return "list"
    # Sites that sell something have long pages too, and many scripts.
    is_plain = tree.head.scripts <= _FEW_SCRIPTS and tree.head.js_bytes < _LITTLE_CODE
    return "post" if anatomy.own_prose >= _ESSAY and (claims_post or is_plain) else ""


def _is_one_text(tree: Tree, anatomy: Anatomy, published: Published) -> bool:
    """Some sites keep their posts under /archive/ or /series/."""
    has_own_text = anatomy.own_prose >= (_INTRODUCTION / 2 if published.is_stated else _ESSAY)
    entries = max(len(tree.outline["articles"]), len(tree.outline["times"]) // 2)
    return has_own_text and entries <= 1 and anatomy.link_share < 0.3


def _is_mostly_teasers(tree: Tree, anatomy: Anatomy, published: Published | None) -> bool:
    if anatomy.teasers < _FEW_TEASERS or anatomy.own_prose >= _INTRODUCTION:
        return False
    if not (published and anatomy.heading):
        return True
    # A post may show others before its text, and a short one after it.
    calls_itself_post = tree.head.first("og:type") == "article" or not _POST_TYPES.isdisjoint(tree.head.schema_types)
    return not (published.is_stated and calls_itself_post) and not anatomy.own_prose


def _is_timeline(anatomy: Anatomy, published: Published | None) -> bool:
    """Little but links and their dates."""
    if anatomy.link_share < 0.3 or anatomy.own_prose >= _INTRODUCTION or (published and published.is_stated):
        return False
    return len(days_in(" ".join(anatomy.blocks.texts)[:_OPENING], month_first=False)) >= _MANY_DAYS


def may_list_posts(tree: Tree) -> bool:
    """Whether a home page is worth the search for teasers."""
    entries = max(len(tree.outline["times"]), len(tree.outline["articles"]))
    return entries >= _MANY_TEASERS or (bool(tree.head.feeds) and tree.head.scripts <= _FEW_SCRIPTS)


def kind_of_front_page(linked: LinkedHeadings) -> str:
    return "list" if len(linked.teasers) >= _MANY_TEASERS else ""
