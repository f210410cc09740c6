import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.names import ascii_name, page_key, site_of, unicode_name


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" Example.ORG. ", "example.org"),
        ("https://user@example.org:8443/a?b#c", "example.org"),
        ("example.org/about", "example.org"),
        ("BÜCHER.example", "xn--bcher-kva.example"),
        ("例え。テスト", "xn--r8jz45g.xn--zckzah"),
        ("xn--a.example", "xn--a.example"),
        ("two words.example", None),
        ("me@example.org", None),
        ("a..example", None),
        ("a" * 64 + ".example", None),
        ("", None),
    ],
)
def test_names_as_people_type_them(typed, name):
    assert ascii_name(typed) == name


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.sampled_from("aZ9-._/:@ßü例。\0\n\ud800") | st.characters(), max_size=12))
def test_any_text_gives_a_settled_name_or_none(typed):
    name = ascii_name(typed)
    assert name is None or (name.isascii() and ascii_name(name) == name and unicode_name(name))


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("www.example.org", "example.org"),
        ("blog.example.co.uk", "example.co.uk"),
        ("ann.github.io", "ann.github.io"),
        ("www.ann.neocities.org", "ann.neocities.org"),
        ("192.0.2.1", "192.0.2.1"),
    ],
)
def test_site_of_a_host(host, site):
    assert site_of(host) == site


def test_a_page_is_the_same_under_either_scheme_and_with_or_without_www():
    assert page_key("http://WWW.example.org") == page_key("https://example.org/#top") == "example.org/"
