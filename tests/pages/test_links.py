from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.model import Link
from zfse.pages.links import MAX_LINKS, absolute


def test_links_are_absolute_and_each_target_stands_once(read):
    page = read(
        '<base href="https://site.test/docs/"><a href="a#one"><img alt="Picture"></a><a href=" a#two ">Again</a>'
        '<a href="//Other.test" rel="noopener NoFollow">Other</a><a href="mailto:a@b.test">Mail</a><a href=#top>Top</a>'
        '<footer><a href=/docs/a>Third</a><div><a href="https://www.friend.test/x">My <b>friend</b></a></div></footer>'
    )
    assert page.links == [
        Link("https://site.test/docs/a", "Picture"),
        Link("https://other.test/", "Other", nofollow=True),
        Link("https://www.friend.test/x", "My friend", boilerplate=True),
    ]
    assert page.linked_sites == ("friend.test",)


def test_malformed_link_costs_that_link(read):
    hrefs = ["http://[", "http://a b/", "http://x:99999/", "http://", "javascript:x", "/" + "x" * 3_000, "/good"]
    page = read('<base href="http://[">' + "".join(f'<a href="{href}">x</a>' for href in hrefs))
    assert [link.url for link in page.links] == ["https://site.test/good"]


def test_links_are_capped(read):
    assert len(read("".join(f"<a href=/{n // 2}>x</a>" for n in range(2_000))).links) == MAX_LINKS


def test_subdomains_are_the_same_site_and_shared_hosts_are_not(read):
    hosts = ["blog.site.test", "ann.github.io", "bob.github.io", "a.b.example.org:8080"]
    page = read("".join(f'<a href="https://{host}/">x</a>' for host in hosts))
    assert page.linked_sites == ("ann.github.io", "bob.github.io", "example.org")


def test_canonical_counts_only_on_the_same_site(read):
    assert read('<link rel=canonical href="/post">', "https://site.test/post?x=1").canonical == "https://site.test/post"
    assert read('<link rel=canonical href="https://other.test/">').canonical == ""


PIECES = ["http://", "https://", "a", "b.test", "0x1", "xn--", "%2e", "..", "80", *"/.?#:@A é'\\-_%&~"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.sampled_from(["/", "https://", "http://b.test"]), st.lists(st.sampled_from(PIECES), max_size=7))
def test_shortcut_for_plain_links_agrees_with_the_url_parser(read, start, pieces):
    href, base = start + "".join(pieces), "https://site.test:8443/dir/page"
    found = [link.url for link in read(f'<a href="{escape(href)}">x</a>', base).links]
    assert found == list(filter(None, [absolute(base, href)]))


def test_frames_own_iframes_and_a_refresh_in_noscript_are_links(read):
    frames = read('<frameset><frame src="menu.htm"><frame src="//host.test/~kim/"><frame></frameset>')
    assert [link.url for link in frames.links] == ["https://site.test/menu.htm", "https://host.test/~kim/"]
    page = read(
        '<noscript><meta http-equiv=refresh content="0; url=/plain"></noscript><meta http-equiv=refresh content=60>'
        '<iframe src="//log.site.test/"></iframe><iframe src="//video.test/1"></iframe><iframe src=data:,></iframe>'
    )
    assert page.links == [Link("https://log.site.test/"), Link("https://site.test/plain")]


@pytest.mark.parametrize(
    ("encoding", "href", "target"),
    [
        ("utf-8", "/é?q=é", "/%C3%A9?q=%C3%A9"),
        ("iso-8859-1", "/é?q=é&r=%20#é", "/%C3%A9?q=%E9&r=%20"),
        ("iso-8859-1", "?q=&#x65e5;", "/?q=%26%2326085%3B"),
        ("shift_jis", "?q=日本", "/?q=%93%FA%96%7B"),
        ("utf-16", "?q=é", "/?q=%C3%A9"),
    ],
)
def test_query_is_sent_in_the_encoding_of_its_page(read, encoding, href, target):
    page = read(f'<meta charset={encoding}><a href="{href}">x</a>'.encode(encoding))
    assert page.links[0].url == f"https://site.test{target}"


def test_announced_feeds(read):
    page = read(
        '<link rel=alternate type="application/atom+xml" href=atom.xml><link rel=alternate hreflang=de href=/de/>'
        '<link rel="Alternate home" type="Application/RSS+xml; charset=utf-8" href="//feeds.test/site">'
        "<link rel=alternate type=application/json href=/wp-json/1>"
        "<link rel=alternate type=application/json href=/feed.json>"
        '<link rel=alternate type="application/atom+xml" href=/atom.xml>'
    )
    assert page.feeds == ("https://site.test/atom.xml", "https://feeds.test/site", "https://site.test/feed.json")
