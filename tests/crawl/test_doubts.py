"""A failure or a change is judged in the light of the other sites."""

import sys

import pytest

from tests.crawl.test_our_faults import on_request, until
from tests.crawl.test_revisits import move_clock
from tests.support.web import Response, page, redirect

NAMES = [f"{word}.test" for word in ("ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak")]
BAN = "User-agent: *\nDisallow: /"
PORTAL = page("Hotel WiFi", head="<meta name=robots content=noindex>")


def own_page(name):
    return page(f"All about {name.removesuffix('.test')}", "timber")


def publish(web, names=NAMES, **options):
    """Every second site has HTTP only."""
    for name in names:
        web.site(name, own_page(name), **{"tls": None if NAMES.index(name) % 2 else "valid"} | options)


@pytest.fixture
def crawled(web, workspace):
    publish(web)
    workspace.zone(*NAMES)
    workspace.run()
    web.log.clear()


def make_due(workspace, names):
    with workspace.store() as store:
        store.executemany("UPDATE sites SET due = 2 WHERE name = ?", [(name,) for name in names])


def searchable(workspace):
    return sorted(workspace.found("timber", limit=100))


def intercept(web, trouble):
    for name in web.sites:
        site = web.sites[name]
        if trouble == "firewall":
            web.down = True
        elif trouble == "http only":
            site.pages["/"] = lambda request, html=site.pages["/"]: PORTAL if request.scheme == "http" else html
        else:
            answers = {"page": PORTAL, "redirect": redirect("http://login.example/?to=" + name, 302)}
            answer = answers.get(trouble) or page(f"Sign in to reach {name}")
            site.pages, site.tls = {"/": answer, "/robots.txt": answer}, None


@pytest.mark.parametrize(
    ("trouble", "due", "cause"),
    [
        ("firewall", NAMES, "firewall"),
        ("page", NAMES, "Hotel WiFi"),
        ("page", NAMES[:2], "captive portal"),
        ("named page", NAMES[1:2], "Sign in"),
        ("redirect", NAMES[:3], "login.example"),
        ("http only", NAMES[:2], "Hotel WiFi"),
    ],
)
def test_our_own_trouble_is_named_and_costs_no_page(web, workspace, crawled, trouble, due, cause):
    make_due(workspace, due)
    intercept(web, trouble)
    assert cause in " ".join(workspace.run().problems)
    assert searchable(workspace) == NAMES
    assert [workspace.why(name).last_failure for name in NAMES] == [None] * len(NAMES)
    web.down = False
    publish(web)
    web.log.clear()
    assert workspace.run().problems == []
    assert "/" in web.requests(due[-1])


def test_a_portal_that_starts_in_the_middle_of_a_run_is_caught(web, workspace, crawled):
    workspace.configure(concurrent_connections=1)
    make_due(workspace, NAMES)
    on_request(web.sites[NAMES[3]], lambda: intercept(web, "page"))
    assert workspace.run().problems
    assert searchable(workspace) == NAMES


def test_a_run_killed_while_in_doubt_has_stored_nothing(web, workspace, crawled):
    intercept(web, "page")
    for name in NAMES[2:]:
        web.sites[name].delay = 60
    make_due(workspace, NAMES[:2])
    with workspace.start("run") as process:
        until(lambda: any(web.requests(name) for name in NAMES[2:]))
        process.kill()
    assert searchable(workspace) == NAMES
    assert [workspace.why(name).next_visit for name in NAMES[:2]] == [2, 2]


def test_new_sites_stay_pending_behind_a_firewall_while_a_slow_visit_holds_up_the_decision(web, workspace, crawled):
    new = [f"new{number}.test" for number in range(3)]
    for name in new:
        web.site(name)
    web.dns.records["lame.test"] = "silent"
    workspace.zone(*NAMES, *new, "lame.test")
    make_due(workspace, NAMES)
    web.down = True
    assert workspace.run().status.outcomes == {"pending": 4, "indexed": len(NAMES)}


def test_new_sites_stay_pending_behind_a_portal_and_the_run_fails(web, workspace, crawled):
    web.site("new.test")
    workspace.zone(*NAMES, "new.test")
    intercept(web, "named page")
    finished = workspace.cli("run")
    assert (finished.returncode, "captive portal" in finished.stderr) == (1, True)
    assert workspace.why("new.test").outcome == "pending"


def test_a_spider_run_is_judged_alike(web, workspace, crawled, monkeypatch):
    move_clock(monkeypatch, 2)
    intercept(web, "page")
    assert "Hotel WiFi" in " ".join(workspace.spider(NAMES[1:2]).problems)
    assert searchable(workspace) == NAMES


@pytest.mark.skipif(sys.platform != "linux", reason="needs more loopback addresses than 127.0.0.1")
@pytest.mark.parametrize("end", [redirect("https://host.example/closed"), page("This host has closed")])
def test_the_sites_of_a_host_that_closes_leave_together(web, workspace, end):
    publish(web, NAMES[:-1], address="127.64.0.1", tls=None)
    publish(web, NAMES[-1:], tls="valid")
    workspace.zone(*NAMES)
    workspace.run()
    for name in NAMES[:-1]:
        web.sites[name].pages["/"] = end
    make_due(workspace, NAMES[:3])
    assert workspace.run().problems == []
    assert searchable(workspace) == NAMES[3:]


@pytest.mark.parametrize("refusal", ["ban", "noindex"])
def test_a_refusal_holds_at_once_even_if_every_site_gives_it(web, workspace, crawled, refusal):
    for name, site in web.sites.items():
        opt_out = Response(own_page(name), headers={"X-Robots-Tag": "noindex"})
        site.pages |= {"/robots.txt": BAN} if refusal == "ban" else {"/": opt_out}
    make_due(workspace, NAMES)
    workspace.run()
    assert searchable(workspace) == []


def test_a_portals_ban_is_obeyed_but_its_sites_return_with_the_next_run(web, workspace, crawled):
    workspace.add_pages({"http://birch.test/bark": page("Bark")})
    for site in web.sites.values():
        site.pages["/robots.txt"], site.tls = BAN, None
    make_due(workspace, NAMES)
    assert workspace.run().problems
    assert (searchable(workspace), workspace.found("bark")) == (NAMES[::2], [])
    publish(web)
    workspace.run()
    assert (searchable(workspace), workspace.found("bark")) == (NAMES, ["birch.test"])


def test_no_control_is_visited_for_what_needs_none(web, workspace, crawled):
    web.site("new.test")
    web.sites["ash.test"].pages["/"] = page("A new title")
    workspace.zone(*NAMES, "new.test", "dead1.test", "dead2.test", "dead3.test")
    make_due(workspace, ["ash.test"])
    workspace.run()
    assert {request.host for request in web.log} == {"ash.test", "new.test"}


def test_a_control_that_has_a_new_title_and_says_noindex_leaves_at_once(web, workspace, crawled):
    for name in NAMES:
        web.sites[name].pages["/"] = page(f"Farewell to {name[:-5]}", head="<meta name=robots content=noindex>")
    web.dns.records["ash.test"] = ["127.64.0.9"]
    make_due(workspace, ["ash.test"])
    assert not workspace.run().problems
    asked = {request.host for request in web.log if request.path == "/"}
    assert asked and searchable(workspace) == sorted(set(NAMES) - asked)


def test_a_ban_that_a_control_meets_over_http_is_confirmed_over_https_and_obeyed(web, workspace):
    names = [*NAMES[::2], "birch.test"]
    publish(web, names)
    workspace.zone(*names)
    workspace.run()
    for name in NAMES[::2]:
        web.sites[name].pages["/robots.txt"] = BAN
    web.sites["birch.test"].pages["/"] = page("A new title", "timber")
    make_due(workspace, ["birch.test"])
    web.log.clear()
    workspace.run()
    asked = {request.host for request in web.log} - {"birch.test"}
    assert asked and searchable(workspace) == sorted(set(names) - asked)
