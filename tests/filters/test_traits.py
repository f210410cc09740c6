import pytest

from tests.support.workspace import page
from zfse import ConfigError, Workspace


def links(*labels):
    return "".join(f'<a href="/{n}">{label}</a>' for n, label in enumerate(labels))


def schema(kind, more=""):
    return f'<script type="application/ld+json">{{"@type": "{kind}"{more}}}</script>'


COMPANY = links("Services", "Careers", "Contact us") + "<footer>© Acme, Inc. All rights reserved.</footer>"
WORDPRESS = '<link rel=stylesheet href="/wp-content/themes/x/style.css">'
PERSON = "<title>Ann</title><p>Hi, I'm Ann. I work at a software company and keep bees." + links("About me", "Now")


@pytest.mark.parametrize(
    ("markup", "traits"),
    [
        (PERSON, ()),
        (COMPANY, ("corporate",)),
        (links("Unternehmen", "Leistungen") + "<footer>Muster GmbH</footer>", ("corporate",)),
        (links("会社概要", "採用情報") + "<footer>株式会社山田</footer>", ("corporate",)),
        ('<a href="/cart">Cart (0)</a><button>Add to cart</button>', ("shop",)),
        ('<a href="/warenkorb">Warenkorb</a>', ("shop",)),
        (schema("NewsArticle", ', "isAccessibleForFree": false'), ("news", "paywall")),
        (links("Política", "Economía", "Deportes", "Opinión", "Sucesos"), ("news",)),
        ('<script src="//pagead2.googlesyndication.com/pagead/js/adsbygoogle.js"></script>', ("ads",)),
        ("<script>gtag('config', 'G-1')</script>", ("trackers",)),
        ('<a href="https://www.amazon.de/dp/1?tag=ann-21">A book</a>', ("affiliate",)),
        ("<title>17 things to do in Oslo</title>", ("listicle",)),
        ("<title>10 years of things I built</title>", ()),
        ('<meta name=rating content="RTA-5042-1996-1400-1577-RTA">', ("adult",)),
        ('<a href="viewforum.php?f=1">Boats</a><a href="memberlist.php">Members</a>', ("forum",)),
        ('<title>A blog</title><link rel=alternate type="application/atom+xml" href=/a>', ("blog", "feed")),
        ('<meta name=generator content="Zola">' + links("Posts", "Tags"), ("blog",)),
        ('<meta name=generator content="Zola">' + links("Manual", "RSS"), ()),
        ("<p>I removed googletagmanager.com/gtag and <code>adsbygoogle</code>, and left /wp-content/themes/.", ()),
    ],
)
def test_traits(read, markup, traits):
    assert read(markup).traits == traits


@pytest.mark.parametrize(
    ("markup", "headers", "generator"),
    [
        (WORDPRESS, [], "wordpress"),
        ('<img src="https://friend.test/wp-content/uploads/a.png"><a href="https://wix.com">x</a>', [], ""),
        ('<meta name=generator content="Hugo 0.120">', [], "hugo"),
        ('<meta name=generator content="Elementor 3">' + WORDPRESS, [], "wordpress"),
        ('<script src="//cdn.shopify.com/s/a.js"></script>', [], "shopify"),
        ("", [("x-generator", "Drupal 10")], "drupal"),
        ("", [("x-aspnet-version", "4.0")], "asp.net"),
        ("<form><input type=hidden name=__VIEWSTATE id=__VIEWSTATE></form>", [], "asp.net"),
    ],
)
def test_generators(read, markup, headers, generator):
    assert read(markup, headers=headers).generator == generator


def test_presets_swap_without_a_crawl_and_keep_overrides(workspace):
    diary = f"{WORDPRESS}{PERSON}<p>Rain again today."
    pages = {"ann.test": PERSON, "acme.test": COMPANY, "diary.test": diary, "facebook.com": PERSON}
    workspace.add_pages({f"https://{site}/": html for site, html in pages.items()})
    Workspace.init(workspace.root, "smallweb")
    workspace.import_warc()
    assert [workspace.why(site).outcome for site in pages] == ["indexed", "corporate", "site_builder", "excluded"]
    assert '"careers" in its labels' in workspace.why("acme.test").detail
    workspace.keep("acme.test")
    assert workspace.why("acme.test").outcome == "indexed"
    Workspace.init(workspace.root, "general")
    workspace.import_warc()
    assert workspace.why("diary.test").outcome == "indexed"


def test_smallweb_excludes_blog_hosts_but_not_their_users(workspace):
    Workspace.init(workspace.root, "smallweb")
    workspace.add_pages(
        dict.fromkeys(["https://tumblr.com/", "https://ann.tumblr.com/", "https://amazon.co.jp/"], PERSON)
    )
    assert [entry["domainName"] for entry in workspace.export()] == ["ann.tumblr.com"]


def write_rules(workspace, text):
    workspace.paths.rules.mkdir(exist_ok=True)
    (workspace.paths.rules / "mine.toml").write_text(text, "utf-8-sig")


def test_workspace_rules_add_and_overrule(workspace):
    pages = {"comic.test": page("Strip", links("First", "Latest")), "acme.test": COMPANY, "x.test": page("X", "Zzz")}
    workspace.add_pages({f"https://{site}/": html for site, html in pages.items()})
    write_rules(
        workspace,
        '[[trait]]\nname = "comic"\nweight = 0.5\nat_most = 2\nlabels = ["^FIRST$", "^latest$"]\n'
        '[[trait]]\nname = "corporate"\nweight = -9\ntext = ["acme"]\n'
        '[[junk]]\nname = "asleep"\nmax_text = 10\ntext = ["zzz"]\n',
    )
    workspace.import_warc()
    assert {e["domainName"]: e["traits"] for e in workspace.export()} == {"comic.test": ["comic"], "acme.test": []}
    assert workspace.why("x.test").outcome == "asleep"


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("[[trait]\n", r"rules/mine.toml: .*line 1"),
        ('[[traits]]\nname = "a"', 'Did you mean "trait"'),
        ('[trait]\nname = "a"', "double brackets"),
        ('[[trait]]\nname = "a"\nlabel = ["x"]', r'\[\[trait\]\] #1 has no key "label". Did you mean "labels"'),
        ('[[trait]]\nname = "a"\ntext = "x"', "expected a list"),
        ('[[trait]]\nname = "a"\nsigns = ["bear"]', 'Did you mean "bare"'),
        ('[[junk]]\nname = "a"', "needs phrases"),
        ('[[junk]]\nname = "indexed"\ntext = ["x"]', "another name"),
        ('[[generator]]\nname = "My CMS"\ntext = ["x"]', "needs a name"),
    ],
)
def test_wrong_rule_file_gets_one_line(workspace, rules, message):
    write_rules(workspace, rules)
    with pytest.raises(ConfigError, match=message) as error:
        workspace.add_pages({"https://a.test/": PERSON})
    assert "\n" not in str(error.value)


PAGES = {
    "https://en.test/": "<html lang=en-GB>" + page("Boats", "A wooden dinghy in C++.", "Sailing notes"),
    "https://de.test/": "<html lang=de>" + page("Boote", "Die STRASSE zum Hafen, dinghyfrei."),
    "https://ja.test/": "<html lang=ja>" + page("船", "木の船を直す"),
}


@pytest.mark.parametrize(
    ("handler", "options", "kept"),
    [
        ("language_filter", 'languages = ["EN", "ja-JP"]', {"en", "ja"}),
        ("description_filter", 'description_regex = "(?i)sailing"', {"en"}),
        ("description_filter", 'description_regex = "^$"', {"de", "ja"}),
        ("keyword_filter", 'keep = ["Dinghy", "船を"]', {"en", "ja"}),
        ("keyword_filter", 'drop = ["straße", "c++"]', {"ja"}),
        ("header_filter", 'header = "Server"\npattern = "^caddy"', {"en", "de", "ja"}),
        ("header_filter", 'header = "server"\ndrop = true', set()),
        ("header_filter", 'header = "x-missing"', set()),
    ],
)
def test_filters_keep_what_they_are_told_to(workspace, handler, options, kept):
    workspace.configure(f'[[PostCrawlFilters]]\ntype = "builtin.{handler}"\n{options}')
    workspace.add_pages(PAGES, {"server": "caddy"})
    assert {entry["domainName"][:2] for entry in workspace.export()} == kept


def test_unknown_trait_gets_a_hint(workspace):
    workspace.configure('[[PostCrawlFilters]]\ntype = "builtin.trait_filter"\ndrop = ["shops"]')
    with pytest.raises(ConfigError, match='Did you mean "shop"'):
        workspace.add_pages(PAGES)
