import pytest

from zfse import Workspace

PROSE = (
    "Feed the starter the night before, and mix it with flour and water in the morning. After an hour's rest the salt "
    "goes in. Fold the dough four times, half an hour apart, then leave it until it has grown by half. A cold night in "
    "the basket deepens the taste and makes the loaf easier to score. Bake it in a covered pot, so steam keeps the "
    "crust soft while it rises, and take the lid off for the last twenty minutes. Rye wants more water than wheat, "
    "and a day's wait before it is cut. Whatever is left of a sourdough loaf by Friday makes good dumplings or crumbs, "
    "and the spare starter goes into pancakes, crackers or a neighbour's jar."
)
CASINO = "<p>Claim a welcome bonus and free spins, and play online slots for real money. " + PROSE
OUTWARD = "".join(f'<a href="https://shop{n}.test/">cheap sourdough offer {n}</a> ' for n in range(40))
GOOD = {
    "bakery.test": f"<title>Notes on sourdough</title><p>{PROSE}",
    "ann.test": "<title>Ann's sourdough</title><p>I bake sourdough on Sundays.",
}
BAD = {
    "thin.test": "<title>Sourdough</title><h1>Sourdough</h1>",
    "stuffed.test": "<title>Sourdough bread</title><p>" + "best sourdough bread, buy sourdough online, " * 30,
    "farm.test": f"<title>Sourdough links</title>{OUTWARD}",
    "parish.test": f"<title>Sourdough casino bonus</title>{CASINO}",
    "choir.test": f"<title>Sourdough porn videos</title><p>Free porn, live sex and sex cams. {PROSE}",
}


@pytest.fixture
def filled(workspace):
    workspace.add_pages({f"https://{site}/": html for site, html in (GOOD | BAD).items()})
    return workspace


def sites(results):
    return [result.document.site for result in results if result.match == "exact"]


def test_substance_comes_first_and_spam_last_with_reasons(filled):
    results = filled.search("sourdough")
    assert set(sites(results)[:2]) == set(GOOD)
    assert set(sites(results)[2:]) == set(BAD)
    reasons = {result.document.site: result.reasons for result in results}
    assert reasons["bakery.test"] == ["substance of its own"]
    assert reasons["ann.test"] == ["little text of its own"]
    assert reasons["stuffed.test"] == ["keyword stuffing"]
    assert "a link farm" in reasons["farm.test"]
    assert "gambling" in reasons["parish.test"]
    assert sites(filled.search("where:flaws=spam -is:adult")) == ["parish.test"]


@pytest.mark.parametrize("query", ["sourdough casino", "is:gambling", '"free spins"', "porn", "where:flaws=thin"])
def test_a_query_that_asks_for_it_is_not_held_back(filled, query):
    first = filled.search(query)[0]
    assert first.document.site in BAD
    assert "builtin.quality_ranker" not in first.shares
    assert first.reasons == []


def test_ruling_a_word_out_is_not_asking_for_it(filled):
    assert "builtin.quality_ranker" in filled.search("sourdough -casino")[0].shares


def test_a_good_page_rises_past_any_number_of_stuffed_ones(workspace):
    pages = {f"https://s{n}.test/": f"{BAD['stuffed.test']} {'more ' * n}" for n in range(60)}
    workspace.add_pages(pages | {"https://bakery.test/": f"<title>Notes</title><p>{PROSE}"})
    assert sites(workspace.search("sourdough"))[0] == "bakery.test"


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Blogroll</title>{OUTWARD}",
        f"<title>Links</title><p>Sites that I read: {OUTWARD}",
        f"<title>Gambling addiction: where to find help</title><p>Online casino and sports betting debts. {PROSE}",
        f"<title>Scores</title><p>{PROSE}<pre>{'0 1 0 0 1 ' * 300}</pre>",
        f"<title>Rust</title><p>{PROSE}<pre>{'let list = List::new(); list.push(1); assert!(list.pop()); ' * 40}</pre>",
    ],
)
def test_pages_that_only_look_like_spam(workspace, html):
    workspace.add_pages({"https://site.test/": html})
    (result,) = workspace.search("site:site.test")
    assert set(result.document.flaws) <= {"thin", "brief"}
    assert "gambling" not in result.document.traits


AD = '<ins class="adsbygoogle"></ins><script>(adsbygoogle = window.adsbygoogle || []).push({})</script>'
ME = "<p>Hi, I'm Ann, and this is where I write."
LISTS = "".join(f'<a href="/{n}">{n} best kettles to buy</a>' for n in range(5, 12))


def test_smallweb_keeps_a_personal_blog_whole_and_drops_content_farms(workspace):
    kept = {
        "https://ann.test/": f"<title>Ann</title>{ME}{AD}",
        "https://ann.test/bread": f"<title>The best bread tips</title><p>{PROSE}{AD}",
        "https://bob.test/": f"<title>Best of Bob's ideas</title>{ME}",
    }
    dropped = {
        "https://units.test/": f"<title>Units</title>{ME}{AD * 6}",
        "https://broker.test/": f'<title>Broker</title>{ME}<script src="//scripts.mediavine.com/a.js"></script>',
        "https://nobody.test/": f"<title>Kettles</title><p>{PROSE}{AD}",
        "https://lists.test/": f"<title>10 best kettles</title>{ME}{LISTS}",
        "https://lists.test/5": f"<title>5 best kettles</title><p>{PROSE}{LISTS}",
    }
    Workspace.init(workspace.root, "smallweb")
    workspace.add_pages(kept | dropped)
    found = {url for url in kept | dropped if url in [r.document.url for r in workspace.search(f"site:{url}")]}
    assert found == set(kept)
    assert [workspace.why(site).outcome for site in ("units.test", "lists.test")] == ["ads", "listicle"]
