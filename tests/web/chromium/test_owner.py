"""What the owner does to sites and settings."""

import socket

from playwright.sync_api import expect

from tests.web.chromium.steps import press, sign_in
from tests.web.sample import site

PARKED = "<title>sale.test is for sale</title><p>This domain is for sale. Buy this domain.</p>"
BROKEN = """
    @indexer
    class Broken:
        def __init__(self, db):
            raise OSError("no licence")
"""


def test_settings_that_could_not_start_are_refused_with_their_line(tab, workspace, server):
    workspace.plugin(BROKEN)
    workspace.add_pages({"https://a.test/": site("A", "loom")})
    stored = workspace.paths.config.read_text()
    sign_in(tab, server, "/settings")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        drafts = {
            '[General]\n\n[[Indexer]]\ntype = "plugin.broken"\n': "Line 4: plugin.broken does not start",
            '[General]\nlisten_port = 8080\nlisten_addr = "192.0.2.7"\n': "Line 3: Cannot listen on 192.0.2.7",
            f'[General]\nlisten_addr = "127.0.0.1"\nlisten_port = {taken.getsockname()[1]}\n': "Line 3: Cannot listen",
        }
        for draft, complaint in drafts.items():
            tab.get_by_label("config.toml").fill(draft)
            press(tab, "Check and save")
            expect(tab.get_by_role("alert")).to_contain_text(complaint)
            expect(tab.get_by_label("config.toml")).to_have_value(draft)
    assert workspace.paths.config.read_text() == stored and server.found("loom") == ["a.test"]

    tab.context.clear_cookies()
    press(tab, "Check and save")
    expect(tab.get_by_label("Here is your text")).to_have_value(draft)


def test_preview_shows_what_a_change_would_drop_and_saves_nothing(tab, workspace, server):
    workspace.add_pages({"https://a.test/": site("A", "loom"), "https://lengthy.test/": site("B", "loom")})
    draft = '[[PreCrawlFilters]]\ntype = "builtin.length_filter"\nmin_length = 1\nmax_length = 3\n'
    sign_in(tab, server, "/settings")
    tab.get_by_label("config.toml").fill(draft)
    press(tab, "Preview what it drops")
    expect(tab.locator("#preview li")).to_have_text("1 site kept → filtered lengthy.test")
    expect(tab.get_by_label("config.toml")).to_have_value(draft)
    assert len(server.found("loom")) == 2 and not workspace.config.pre_crawl_filters[1:]


def test_a_cookie_is_dead_after_signing_out(tab, server):
    sign_in(tab, server, "/settings")
    cookies = tab.context.cookies()
    press(tab, "Sign out")
    tab.context.add_cookies(cookies)
    assert tab.goto(f"{server.url}/settings").status == 403


def test_a_block_holds_everywhere_at_once_and_so_does_its_end(tab, workspace, server):
    links = {"a": ["via"], "via": ["meet"], "b": ["meet"], "meet": []}
    workspace.paths.roots.write_text("a.test\nb.test\n")
    workspace.add_pages({f"https://{n}.test/": site(n, n, [f"{to}.test" for to in links[n]]) for n in links})

    def seen():
        graph, languages = server.get("/api/graph").json, server.get("/api/status").json["languages"]
        in_links = {node["id"]: node["in_links"] for node in graph["nodes"]}
        return len(graph["joins"]), server.found("is:join"), in_links, len(graph["links"]), languages

    before = seen()
    assert before[:2] == (1, ["meet.test"])
    sign_in(tab, server, "/site/via.test")
    press(tab, "Block")
    expect(tab.get_by_role("status")).to_contain_text("Blocked via.test")
    assert seen() == (0, [], {"meet.test": 1, "a.test": 0, "b.test": 0}, 1, {"en": 3})
    workspace.add_pages({})
    press(tab, "Unblock")
    expect(tab.get_by_role("status")).to_contain_text("It is indexed")
    assert seen() == before

    tab.goto(f"{server.url}/settings")
    tab.get_by_label("Domain to block").fill("vai.test")
    press(tab, "Block")
    expect(tab.get_by_role("status")).to_contain_text("no zone or link has named it")
    press(tab, "Unblock vai.test")
    expect(tab.locator(".blocked")).to_have_count(0)


def test_only_keeping_overrides_a_filter_and_nothing_overrides_noindex(tab, workspace, server):
    shy = site("Shy", head='<meta name="robots" content="noindex">')
    workspace.add_pages({"https://sale.test/": PARKED, "https://shy.test/": shy})
    sign_in(tab, server, "/site/sale.test")
    steps = {"Block": "blocked", "Unblock": "parked", "Keep it anyway": "indexed", "Stop keeping it": "parked"}
    for button, outcome in steps.items():
        press(tab, button)
        expect(tab.locator(".site-head .badge")).to_have_text(outcome)
    tab.goto(f"{server.url}/site/shy.test")
    expect(tab.get_by_text("It cannot be kept, since the page asks not to be indexed")).to_be_visible()
    expect(tab.get_by_role("button", name="Keep")).to_have_count(0)


def test_a_new_filter_on_zones_starts_from_the_first_name(tab, sample):
    sign_in(tab, sample, "/zones?after=meet.test")
    tab.get_by_label("Outcome").select_option("indexed")
    press(tab, "Show")
    expect(tab.locator(".names tbody th").first).to_have_text("anna.test")


def test_every_link_of_a_site_can_be_reached(tab, workspace, server):
    fans = [f"fan{number:02}.test" for number in range(30)]
    pages = {f"https://{fan}/": site(fan, fan, ["hub.test"]) for fan in fans}
    workspace.add_pages(pages | {"https://hub.test/": site("Hub", links=fans)})
    tab.goto(f"{server.url}/site/hub.test")
    for way in ("in", "out"):
        card = tab.locator(f"#links-{way}")
        first = card.locator("bdi").all_inner_texts()
        card.get_by_role("link", name="More").click()
        expect(card.locator("bdi")).to_have_count(5)
        assert sorted(first + card.locator("bdi").all_inner_texts()) == fans


def test_junk_like_this_drops_its_copies_and_the_list_of_templates_takes_that_back(tab, workspace, server):
    copies = dict.fromkeys(["https://amber.test/", "https://birch.test/"], site("Karibu", "loom"))
    workspace.add_pages(copies | {"https://cobalt.test/": site("Weaving", "loom")})
    sign_in(tab, server, "/search?q=karibu")
    press(tab, "Junk like this")
    expect(tab.locator("main .card")).to_contain_text("2 sites")
    assert server.found("loom") == ["cobalt.test"]
    press(tab, "Undo")
    assert len(server.found("loom")) == 2
    assert server.get("/templates").status == 403
    assert "Junk like this" not in server.get("/search", q="karibu").text
