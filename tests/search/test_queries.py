"""What people type, and what they get."""

import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.search.shelf import doc
from zfse import UsageError

SYNTAX = [
    *"""( ) " “ ” - * : AND OR NOT title: site: where: is: new: similar: lang: tld: links: js < > = != 5kb 7d . / ' \\
    + # ^ ~ { } % amber c++ .net a.test https:// xn-- 東京 ข้าว İ ſ ß ﷺ ́""".split(),  # noqa: SIM905
    *" " * 8,
    *"\0\n\t\ud800\u200b",
]
# Corners of the grammar. Fuzzing found the last: Unicode case folding took it for a filter.
FUZZED = ["NOT", "- -", "NOT )", "a OR )", "(AND)", "where:", "ſite:a", "title:-", "a AND OR b", "lınks:a"]


def test_what_people_paste_finds_what_they_meant(shelf):
    shelf.add(
        doc("cpp.test", "Modern C++17", "std::vector explained"),
        doc("health.test", "Vitamin C", "Don’t go without it. A net gain."),
        doc("sharp.test", "C# on ASP.NET"),
        doc("node.test", "Node.js e-mail tools", "by O'Reilly"),
        doc("node.test/docs/start", "Getting going"),
    )
    for query, expected in {
        "C++": ["cpp.test"],
        "c#": ["sharp.test"],
        ".NET": ["sharp.test"],
        "asp.net": ["sharp.test"],
        "don't": ["health.test"],
        "dont": ["health.test"],
        "std::vector": ["cpp.test"],
        "“vitamin c”": ["health.test"],
        "“c vitamin”": [],
        '"vitamin': ["health.test"],
        "(vitamin": ["health.test"],
        "vitamin) OR": ["health.test"],
        "[vitamin] - !": ["health.test"],
        "NODE.JS e-mail o’reilly": ["node.test"],
        "https://www.health.test/?utm=1": ["health.test"],
        "https://node.test/docs/start": ["node.test/docs/start", "node.test"],
        "???": [],
    }.items():
        assert shelf.ranked(query, exact=True) == expected, query
    assert shelf.ranked("C++") == ["cpp.test"]


def test_every_script(shelf):
    shelf.add(
        doc("fr.test", "Café ÉCOLE", "l'été Straße Łódź running galaxies ＦＵＬＬ"),
        doc("zh.test", "我们在北京学习中文"),
        doc("ja.test", "東京のラーメンとPython入門"),
        doc("th.test", "ร้านอาหารไทยข้าวผัด"),
        doc("hi.test", "हिन्दी किताब"),
        doc("hi2.test", "कातिब"),
        doc("ko.test", "서울에서 만나요"),
        doc("xn--bcher-kva.test", "Laden"),
        doc("galaxiesofeden.test", "Welcome"),
        doc("sweden.test", "Hej"),
    )
    for site, queries in {
        "fr.test": ["cafe école", "CAFE\u0301", "ete", "strasse lodz", "runs", "runni*", "full"],
        "zh.test": ["北京", "学习中文"],
        "ja.test": ["東京", "ラーメン", "ﾗｰﾒﾝ", "python"],
        "th.test": ["อาหาร", "ข้าว"],
        "hi.test": ["किताब"],
        "ko.test": ["서울"],
        "xn--bcher-kva.test": ["bücher", "bucher", "site:Bücher.test", "bücher.test"],
        "galaxiesofeden.test": ["eden", '"galaxies of eden"'],
    }.items():
        for query in queries:
            assert shelf.exact(query) == [site], query
    assert shelf.exact("京北") == shelf.exact("ขาว") == []
    assert shelf.ranked("東京ラーメン") == ["ja.test"]


def test_filters(shelf):
    now = int(time.time())
    shelf.add(
        doc(
            "a.dev",
            "One",
            lang="de",
            generator="hugo",
            css_bytes=900,
            new_at=now - 3_600,
            fields={"images": 3, "cms": "My CMS"},
        ),
        doc("blog.a.dev/posts/1", "Two", js_bytes=100, stylesheets=1, new_at=now - 3_600, linked_sites=("b.org",)),
        doc(
            "b.org",
            "Three",
            traits=("ads",),
            scripts=1,
            nameservers=("kim.ns.cloud.test",),
            in_links=2,
            anchors="lighthouse",
        ),
        doc(
            "ba.dev",
            "Four",
            "one",
            generator="wix",
            is_join=True,
            new_at=now - 30 * 86_400,
            fields={"ok": True, "tags": ["x", "y"]},
        ),
    )
    a, post, b, ba = "a.dev", "blog.a.dev/posts/1", "b.org", "ba.dev"
    for query, expected in {
        "site:a.dev": [a, post],
        "SITE: https://www.A.dev/": [a, post],
        "site:blog.a.dev": [post],
        "site:https://blog.a.dev/po": [post],
        "site:a.dev/posts": [],
        "tld:.org": [b],
        "-tld:dev": [b],
        "title:one": [a],
        "title:(one OR three)": [a, b],
        "lang:de-AT": [a],
        "is:ads": [b],
        "is:smallweb": [a, post],
        "is:join": [ba],
        "is:unlinked": [a, post, ba],
        "generator:Hugo": [a],
        "ns:cloud.test": [b],
        "links:www.b.org": [post],
        "lighthouse": [b],
        "new:7d": [a, post],
        "where:js > 0": [post, b],
        "where:javascript = 100": [post],
        "where:js<1mb": [a, post, ba],
        "where:css < 5 kB tld:dev": [a, ba],
        "where:images>=3": [a],
        'where:cms = "my cms"': [a],
        "where:ok = true": [ba],
        "where:tags=y": [ba],
        "one OR three tld:org": [b],
        "one AND four OR three": [b, ba],
    }.items():
        assert shelf.exact(query) == sorted(expected), query


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("site:", "like site:example.org"),
        ("where:js >", "like where:css < 5kb"),
        ("where:js > lots", "malformed"),
        ("where:css < 5 parsecs OR where:css<5parsecs", "malformed"),
        ("where:jss > 0", 'Did you mean "js"'),
        ("is:adds", 'Did you mean "ads"'),
        ("new:soon", "like new:7d"),
        ("lang:12", "like lang:en"),
        ("title:", "like title:word"),
        ("similar:unknown.test", "needs a site that is indexed"),
        ("x OR similar:a.test", "not within OR"),
        ("a " * 1_001, "limit is 2,000"),
        ("(" * 21 + "a", "limit is 20"),
        (" ", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_query_gets_one_line(shelf, query, message):
    shelf.add(doc("a.test", "One"))
    with pytest.raises(UsageError, match=message):
        shelf.ranked(query)


def test_no_input_gives_anything_but_results_or_one_line(shelf):
    shelf.add(doc("a.test", "Amber 東京", "C++ and .NET"))

    def check(query):
        try:
            assert all(result.snippet for result in shelf.workspace.search(query))
        except UsageError as error:
            assert "\n" not in str(error)

    for query in FUZZED:
        check(query)
    queries = st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join) | st.text(max_size=20)
    settings(derandomize=True, max_examples=400, deadline=None, suppress_health_check=list(HealthCheck))(
        given(queries)(check)
    )()
