from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.model import Domain, Fetch
from zfse.pages.dates import days_in
from zfse.pages.reader import read_page

SENTENCE = "We spent the winter rebuilding a wooden dinghy in a shed that was a little too short for it. "
STORY = f"<p>{SENTENCE * 2}</p><p>Then the stove went out. {SENTENCE * 2}</p>"
TEASERS = "".join(
    f"<article><h2><a href=/boat-{n}>Boat {n}</a></h2><time datetime=2020-0{n}-01></time><p>{SENTENCE}</article>"
    for n in range(1, 5)
)


@pytest.fixture
def inner(read):
    return lambda markup, path="/ribs": read(markup, f"https://site.test{path}", home=False)


@pytest.mark.parametrize(
    "written",
    [
        "2019-03-14T23:30:00-08:00",
        "2019/3/14",
        "Thu, 14 Mar 2019 10:00",
        "Mar. 14, 2019",
        "March 14th 2019",
        "the 14th of March, 2019",
        "14. März 2019",
        "14 mars 2019",
        "14 de marzo de 2019",
        "14 марта 2019 г.",
        "2019年3月14日",
        "2019년 3월 14일",
        "14.03.2019",
        "14/3/2019",
        "3/14/2019",
    ],
)
def test_byline_in_common_formats(inner, written):
    assert inner(f"<h1>Ribs</h1><div>Kim, {written}</div>{STORY}").published == "2019-03-14"


@pytest.mark.parametrize(("language", "day"), [("en-US", "2019-03-04"), ("en-GB", "2019-04-03"), ("en", None)])
def test_ambiguous_day_follows_the_language_or_is_left_out(inner, language, day):
    assert inner(f"<html lang={language}><h1>Ribs</h1><div>3/4/2019</div>{STORY}").published == day


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="article:published_time" content="2019-03-14T08:00:00Z"><h1>Ribs</h1><p>Updated 1 May 2021',
        '<script type=application/ld+json>{"dateModified": "2021-05-01", "datePublished": "2019-03-14"}</script>',
        "<time class=updated datetime=2021-05-01></time><time itemprop=datePublished datetime=2019-03-14></time>",
        "<h1>Ribs</h1><p>Updated on 1 May 2021, published on 14 March 2019",
        "<aside><time datetime=2021-05-01></time></aside><footer><time datetime=2019-03-14></time></footer>",
        '<script>draw({"publishedAt": "2019-03-14T08:00:00Z", "updatedAt": "2021-05-01"})</script>',
        "<h2>Thursday 14 March 2019</h2>",
    ],
)
def test_day_of_publication_wins_over_other_days(inner, markup):
    assert inner(markup + STORY).published == "2019-03-14"


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("/2019/03/14/ribs/", "2019-03-14"),
        ("/blog/2019-03-14-ribs.html", "2019-03-14"),
        ("/log.php?date=2019-03-14", "2019-03-14"),
        ("/2019/Mar/14/ribs", "2019-03-14"),
        ("/2019/03/10-best-ribs/", None),
        ("/2019/13/14/ribs", None),
    ],
)
def test_day_in_the_url(inner, path, day):
    assert inner(STORY, path).published == day


@pytest.mark.parametrize(
    "markup",
    [
        f"<h1>Ribs</h1>{STORY}<p>Copyright 1 January 2019</p><footer>© 2019</footer>",
        f"<h1>Ribs</h1>{STORY}<div class=comments><time datetime=2019-03-14>14 March 2019</time> Nice!</div>",
        f"<h1>What the storm of 16 October 1987 did</h1>{STORY}",
        f"<meta name=date content=2099-01-01>{STORY}",
        f"<div>Monday, 14 September 2020</div><h1>Ribs</h1>{STORY}",
        f"<meta property=article:published_time content=2020-09-14T12:00:03Z>{STORY}",
    ],
)
def test_what_is_no_day_of_publication(markup):
    noon_of_14_september_2020 = 1_600_084_800
    fetch = Fetch("https://site.test/ribs", 200, [], markup.encode(), noon_of_14_september_2020)
    assert read_page(Domain("site.test"), fetch, home=False).published is None


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dates(date(1980, 1, 1), date(2099, 12, 31)), st.sampled_from(["%F", "%d %B %Y", "%b %d, %Y", "%d.%m.%Y"]))
def test_any_day_is_read_back(day, form):
    assert [found.iso for found in days_in(f"No. 7, {day.strftime(form)}, 10:15")] == [day.isoformat()]


DATED = f"<h1>Ribs</h1><p>14 March 2019{STORY}"
ROWS = "".join(f"<li>{n} May 2020 <a href=/boat-{n}>How boat {n} was built</a>" for n in range(1, 13))


@pytest.mark.parametrize(
    ("path", "markup", "kind"),
    [
        ("/ribs", DATED, "post"),
        ("/ribs", f"{DATED}<h3>Related</h3>{TEASERS}", "post"),
        ("/ribs", f"<h1><a href=/ribs/>Ribs</a></h1><h2><a href=#box>Box</a></h2>{STORY * 3}", "post"),
        ("/archives/123", DATED, "post"),
        ("/category/boats/ribs/", DATED, "post"),
        ("/series/ribs/", f"<meta name=date content=2019-03-14>{DATED}", "post"),
        ("/boats", f"<h1>Boats</h1>{TEASERS}", "list"),
        ("/timeline", f"<h1>All I wrote</h1><ul>{ROWS}</ul>", "list"),
        ("/tags/oak/", f"<h2><a href=/ribs>Ribs</a></h2><p>14 March 2019{STORY * 3}", "list"),
        ("/blog/page/2/", STORY, "list"),
        ("/2019/03/", STORY, "list"),
        ("/?cat=3", STORY, "list"),
        ("/about/", DATED, None),
        ("/oak", "<h1>Oak</h1><p>A tree.", None),
        ("/rivets", f'<script type=application/ld+json>{{"@type": "Product"}}</script>{STORY * 3}', None),
    ],
)
def test_posts_and_lists(inner, path, markup, kind):
    page = inner(markup, path)
    assert {"post", "list"} & set(page.traits) == {kind} - {None}
    assert kind != "list" or page.published is None


def test_home_page_may_be_a_list_but_is_no_post(read):
    assert "list" in read(TEASERS).traits
    page = read(DATED)
    assert (page.heading, page.published) == ("Ribs", None) and not {"post", "list"} & set(page.traits)


@pytest.mark.parametrize(
    "markup",
    [
        "<title>The Shed</title><h1><a href=/>The Shed</a></h1><h1>Oak ribs</h1>",
        "<title>The Shed</title><h1>The Shed</h1><h2>Oak ribs</h2>",
        "<title>Home</title><h1 class=site-title>The Shed</h1><h2>A log</h2><h3 class=post-title>Oak ribs</h3>",
        "<title>Oak ribs | Shed</title><h1>Shed</h1><h2>Oak ribs <a href=#top>¶</a></h2><h2>The box</h2>",
        "<title>Oak ribs</title><article><h1><a href=/ribs>Oak ribs</a></h1><h2>The box</h2>",
    ],
)
def test_heading_is_the_pages_own_and_not_the_sites(inner, markup):
    assert inner(f"{markup}{STORY}<h2>Comments</h2>").heading == "Oak ribs"
