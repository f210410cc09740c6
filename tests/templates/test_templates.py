"""Junk that is known only by standing on many names."""

import json
import random

import pytest

from tests.support.web import Response, page
from tests.support.workspace import Sandbox

WORDS = ["amber", "birch", "cobalt", "delta", "ember", "fjord", "garnet", "heron", "indigo", "juniper", "kelp", "lotus"]
NAMES = [f"{word}.test" for word in WORDS]
ESSAY = " ".join(random.Random(1).choices(["oak", "ribs", "bend", "in", "steam", "slowly", "then", "hold"], k=500))


def notice(name, number=0):
    """In a language that no rule knows."""
    text = f"Safu ya {name} imehifadhiwa na mwenyeji wetu tangu {number + 1} Mei 2026, kumbukumbu a{number}x7."
    return f"<title>{name}</title><div class=banner><h1>{name}</h1><p>{text}</p></div>"


def notices(names):
    return {f"https://{name}/": notice(name, number) for number, name in enumerate(names)}


def outcomes(workspace, names):
    return [workspace.why(name).outcome for name in names]


def test_the_third_copy_takes_the_earlier_ones_along(workspace):
    workspace.add_pages(notices(NAMES[:2]))
    assert sorted(workspace.found("mwenyeji")) == NAMES[:2]
    workspace.add_pages({"https://cobalt.test/": notice("cobalt.test", 7)})
    assert outcomes(workspace, NAMES[:3]) == ["template"] * 3
    assert "unrelated domains" in workspace.why("amber.test").detail
    assert (workspace.found("mwenyeji"), workspace.status().outcomes) == ([], {"template": 3})


def test_a_site_that_gains_content_returns_and_so_do_copies_that_are_left_too_few(workspace):
    workspace.add_pages(notices(NAMES[:4]))
    workspace.add_pages({"https://amber.test/": page("Amber's boats", "Clinker dinghies.")})
    assert outcomes(workspace, NAMES[:4]) == ["indexed", *["template"] * 3]
    workspace.add_pages({"https://birch.test/": page("Birch's bees", "Heather honey.")})
    assert sorted(workspace.found("mwenyeji")) == NAMES[2:4]


def test_the_order_of_the_pages_does_not_matter(tmp_path):
    pages = notices(NAMES[:5]) | {f"https://boatyard.{tld}/": page("Boats", ESSAY) for tld in ("test", "org", "net")}
    pages |= {f"https://{name}/": "<title>Karibu</title><p>Karibu sana" for name in NAMES[5:7]}
    fates = []
    for seed in range(4):
        workspace = Sandbox(tmp_path / str(seed), {})
        order = random.Random(seed).sample(list(pages), len(pages))
        for start in range(0, len(order), seed + 2):
            workspace.add_pages({url: pages[url] for url in order[start : start + seed + 2]})
        fates.append([(fate.outcome, fate.detail) for fate in (workspace.why(url[8:-1]) for url in pages)])
    assert fates == fates[:1] * 4
    assert [outcome for outcome, _ in fates[0]] == [*["template"] * 5, "alias", "alias", *["indexed"] * 3]


def test_blogs_that_share_a_theme_stay(workspace):
    def blog(word):
        return f"<title>A blog</title><div class=theme-lark><p>I write about {word[::-1]} here.</p></div><footer>Lark"

    workspace.add_pages({f"https://{word}.test/": blog(word) for word in WORDS})
    assert workspace.status().outcomes == {"indexed": 12}


def test_a_real_site_under_several_names_stays_once_under_the_name_that_it_gives(workspace):
    html = page("The boat yard", ESSAY, '<link rel=canonical href="https://heron.test/">')
    workspace.add_pages({f"https://{name}/": html for name in ("amber.test", "heron.test", "kelp.test", "lotus.test")})
    assert workspace.found("steam") == ["heron.test"]
    fate = workspace.why("kelp.test")
    assert (fate.outcome, fate.detail) == ("alias", "the same site as heron.test")
    workspace.block("heron.test")
    workspace.import_warc()
    assert workspace.found("steam") == ["kelp.test"]


def test_a_kept_site_and_a_kept_outcome_stay(workspace):
    workspace.add_pages(notices(NAMES[:4]))
    workspace.keep("amber.test")
    assert workspace.found("mwenyeji") == ["amber.test"]
    workspace.configure('[[PostCrawlFilters]]\ntype = "builtin.junk_filter"\nkeep = ["template"]')
    workspace.import_warc()
    assert workspace.status().outcomes == {"indexed": 4}


def test_a_template_that_compact_has_freed_is_fetched_again_when_it_is_kept(web, workspace):
    for name in NAMES[:3]:
        web.site(name, notice(name))
    workspace.zone(*NAMES[:3])
    workspace.run()
    assert workspace.compact().pages == 3
    workspace.templates.choose("keep", "amber.test")
    workspace.run()
    assert workspace.status().outcomes == {"indexed": 3}


@pytest.mark.parametrize(("for_robots_too", "outcome"), [(True, "template"), (False, "indexed")])
def test_a_page_that_also_comes_in_place_of_robots_txt_needs_fewer_copies(web, workspace, for_robots_too, outcome):
    html = f"<title>Karibu</title><p>{ESSAY[:900]}"
    for name in NAMES[:3]:
        web.site(name, html, robots=Response(html) if for_robots_too else None)
    workspace.zone(*NAMES[:3])
    workspace.run()
    assert outcome in outcomes(workspace, NAMES[:3])
    assert len(workspace.found("steam")) == (not for_robots_too)


def test_sites_on_nameservers_of_junk_are_visited_last_and_the_forecast_says_so(web, workspace):
    known, later = [f"{a}{b}.test" for a in WORDS[:3] for b in WORDS], [f"a{word}.test" for word in WORDS[:6]]
    for name in known + later:
        web.site(name, notice(name))
    web.site("zinnia.test")
    workspace.zone(*known, nameserver="ns.lander.example")
    workspace.run()
    workspace.zone(*known, *later, nameserver="ns.lander.example")
    assert "visited last  5 sites" in workspace.run(sample=1).forecast
    (workspace.paths.zone_files / "mine.txt").write_text("zinnia.test\n")
    web.log.clear()
    workspace.run()
    assert [request.host for request in web.log[:2]] == ["zinnia.test"] * 2
    assert workspace.status().outcomes == {"template": 42, "indexed": 1}


def test_the_owner_lists_groups_and_drops_or_keeps_one(workspace):
    sales = {f"https://{name}/": "<title>This domain is for sale</title>" for name in NAMES[5:8]}
    workspace.add_pages(notices(NAMES[:4]) | sales | {"https://kelp.test/": "<title>Karibu</title><p>Karibu sana"})
    groups = [json.loads(line) for line in workspace.cli("templates", "--json").stdout.splitlines()]
    assert [(group["sites"], group["outcome"]) for group in groups] == [(4, "template"), (3, "parked")]
    assert "mwenyeji" in workspace.cli("templates").stdout

    arguments = ["--keep", groups[0]["id"].upper(), "--keep", "fjord.test", "--drop", "https://kelp.test/"]
    assert workspace.cli("templates", *arguments).returncode == 0
    workspace.add_pages({"https://lotus.test/": "<title>Karibu</title><p>Karibu sana"})
    assert workspace.status().outcomes == {"indexed": 7, "template": 2}
    assert f"keep {groups[0]['id']}" in workspace.paths.templates.read_text()

    workspace.paths.templates.write_text("")
    workspace.import_warc()
    assert workspace.status().outcomes == {"template": 4, "parked": 3, "indexed": 2}


@pytest.mark.parametrize(
    ("typed", "message"),
    [("0123456789abcdef", "There is no group"), ("junk", "neither a domain nor"), ("nowhere.test", "No home page")],
)
def test_a_choice_about_nothing_is_refused(workspace, typed, message):
    answer = workspace.cli("templates", "--drop", typed)
    assert answer.returncode == 2 and message in answer.stderr


def test_a_faulty_line_of_the_choices_is_named(workspace):
    workspace.paths.templates.write_text("# mine\r\nDROP 0123456789ABCDEF\r\n\r\nforget it\r\n")
    assert "templates.txt, line 4" in workspace.cli("run").stderr


def test_apps_that_show_only_their_own_titles_are_no_template(workspace):
    titles = dict(zip(NAMES, ["7-Zip", "Node.js", "3D2go", "P5.js"], strict=False))
    workspace.add_pages({f"https://{name}/": f"<title>{title}</title><div id=root>" for name, title in titles.items()})
    assert workspace.status().outcomes == {"indexed": 4}
