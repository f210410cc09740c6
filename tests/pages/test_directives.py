from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.pages.directives import directives


def in_tag_and_header(read, value):
    return read(f'<meta name=robots content="{value}">'), read("", headers=[("x-robots-tag", value)])


@pytest.mark.parametrize(
    "date",
    [
        "2031-11-25T15:00:00Z",
        "2031-11-25T17:00:00+02:00",
        "2031-11-25 15:00",
        "25 Nov 2031 07:00:00 PST",
        "25-Nov-2031 10:00:00 EST",
        "Tuesday, 25-Nov-31 15:00:00 GMT",
        "Tue, 25 Nov 2031 15:00:00 +0000",
        "Tue Nov 25 15:00:00 2031",
        "Tuesday, November 25, 2031, 3:00 pm",
        "25.11.2031 16:00 CET",
        "11/25/2031 15:00",
    ],
)
def test_unavailable_after_in_common_formats(read, date):
    for page in in_tag_and_header(read, f"noarchive, unavailable_after: {date}, nosnippet"):
        assert page.unavailable_after == datetime(2031, 11, 25, 15, tzinfo=UTC).timestamp()
        assert page.noarchive and page.nosnippet and not page.noindex


@pytest.mark.parametrize("date", ["", "never", "12", "Friday", "2031-13-45", "9" * 50])
def test_what_is_no_date_sets_no_end(read, date):
    assert read(f'<meta name=robots content="unavailable_after: {date}">').unavailable_after == 0


@pytest.mark.parametrize(
    ("value", "limit"),
    [
        ("max-snippet:50", 50),
        ("MAX-SNIPPET: 80, max-snippet:20", 20),
        ("max-snippet:-1", 0),
        ("max-snippet:many", 0),
        ("otherbot: max-snippet:5", 0),
    ],
)
def test_max_snippet(read, value, limit):
    for page in in_tag_and_header(read, value):
        assert (page.max_snippet, page.nosnippet) == (limit, False)


@pytest.mark.parametrize(
    ("name", "value", "noindex"),
    [
        ("content-usage", "search=n", True),
        ("content-usage", "train-ai=y, search=n", True),
        ("content-usage", "train-ai=n, search=y", False),
        ("content-usage", "ai-search=n", False),
        ("content-signal", "ai-train=no, search=no", True),
    ],
)
def test_header_that_opts_out_of_search(read, name, value, noindex):
    assert read("<p>Hello", headers=[(name, value)]).noindex == noindex


PIECES = ["unavailable_after:", "max-snippet:", "zfse:", "2031", "99", "Nov", "PST", "pm", "²", "1e9", *"-+:,./ TZ"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_nothing_that_stands_before_it_hides_noindex(pieces):
    assert directives([], ["unavailable_after:" + "".join(pieces) + ", zfse: noindex"]).noindex
