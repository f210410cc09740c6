import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse import UsageError
from zfse.lists.roots import add_roots, root_targets
from zfse.spider.kinds import Kind, kind_in_sitemap
from zfse.spider.traps import skip_rule
from zfse.urls import canonical


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTPS://A.test:443/x/../y#z", "https://a.test/y"),
        ("https://a.test/?utm_source=x&id=7&fbclid=1&reference=2", "https://a.test/?id=7&reference=2"),
        ("https://a.test/show.php?ref=7", "https://a.test/show.php?ref=7"),
        ("https://a.test/?ref=9to5.example&ref=newsletter", "https://a.test/"),
        ("https://me:secret@a.test/@me;jsessionid=1?", "https://a.test/@me"),
        ("http://bücher.test/%7eme/%c3%a9%2f", "http://xn--bcher-kva.test/~me/%C3%A9%2F"),
    ],
)
def test_canonical(url, expected):
    assert canonical(url).url == expected


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.text("ab7.:/?&=#%@;é\\ ", max_size=25))
def test_a_canonical_url_has_a_key_that_can_be_judged(rest):
    if target := canonical(f"https://{rest}"):
        assert "#" not in target.url
        assert skip_rule(target.key) != ""
        assert kind_in_sitemap(target.key) in Kind


@pytest.mark.parametrize(
    "path",
    [
        "a.JPG",
        "x.pdf?dl=1",
        "feed/",
        "a/b/a/b/",
        "a/a/a",
        "?replytocom=1",
    ],
)
def test_traps(path):
    assert skip_rule(f"a.test/{path}")


@pytest.mark.parametrize(
    "path",
    [
        "",
        "zip",
        "2020/05/",
        "2011/11/11/post",
        "post.php?id=3",
        "blog/blog/",
        "events/2020/05/my-talk",
        "v1.2",
        "notes/D3.js",
        "events/detail.php?id=3",
        "log.php?date=2009-02-11",
        "archive/1987/04/",
    ],
)
def test_pages(path):
    assert not skip_rule(f"a.test/{path}")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffURL\r\n\r\n  A.TEST  \r\nhttps://b.test/x # mine\r\n",
        '"https://a.test",\n<https://b.test/x>;\na.test/#top\n',
        "# roots\r- a.test\r- b.test/x",
        "https://a.test/,https://b.test/x",
    ],
)
def test_roots_as_people_write_them(tmp_path, text):
    (file := tmp_path / "roots.txt").write_bytes(text.encode())
    assert add_roots(file, ["http://www.a.test", "c.test"]) == ["https://c.test/"]
    assert [root.url for root in root_targets(file)] == ["https://a.test/", "https://b.test/x", "https://c.test/"]


@pytest.mark.parametrize("line", ["my favourites", "me@a.test", "ftp://a.test/", "https://"])
def test_a_line_that_is_no_root_is_named(tmp_path, line):
    (file := tmp_path / "roots.txt").write_text(f"a.test\n{line}\n")
    with pytest.raises(UsageError, match=r"roots\.txt, line 2"):
        root_targets(file)
