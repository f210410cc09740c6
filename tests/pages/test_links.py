from html import escape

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
