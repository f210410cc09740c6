"""When sites are visited again, and what a later visit may change."""

import math
import time
from collections import Counter
from email.utils import formatdate

import pytest

from tests.support.web import Response, page, redirect
from zfse.store.schedule import revisit_wait

DAY = 86_400


@pytest.fixture
def site(web, workspace):
    workspace.zone("a.test")
    return web.site("a.test", page("Marmalade"))


def wait(workspace):
    """How long a.test has to wait after its last visit."""
    fate = workspace.why("a.test")
    return fate.next_visit - fate.visited_at


def within(days):
    """In the second half of that time."""
    return pytest.approx(0.75 * days * DAY, abs=0.25 * days * DAY)


def run_when_due(workspace):
    with workspace.store() as store:
        store.execute("UPDATE sites SET due = 2")
    return workspace.run()


def waits(workspace, count):
    return [run_when_due(workspace) and wait(workspace) for _ in range(count)]


def test_a_run_with_nothing_due_sends_no_packet(web, workspace, site):
    workspace.run()
    web.dns.questions.clear()
    workspace.run()
    assert (web.dns.questions, len(web.log)) == ([], 2)


@pytest.mark.parametrize("kind", ["dead", "junk"])
def test_dead_and_junk_sites_are_visited_less_and_less_often_until_they_launch(web, workspace, site, kind):
    site.pages["/"] = "<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1>"
    if kind == "dead":
        web.remove("a.test")
    assert waits(workspace, 4) == [within(7), within(30), within(90), within(90)]
    web.site("a.test", page("Marmalade"))
    assert DAY <= waits(workspace, 1)[0] <= 30 * DAY
    assert workspace.found("marmalade") == ["a.test"]


def test_passing_trouble_is_retried_with_back_off_a_few_times(workspace, site):
    site.pages["/"] = Response(status=502)
    assert workspace.run().waiting == 1
    assert [wait(workspace), *waits(workspace, 4)] == [900, 7_200, DAY, within(7), within(30)]
    assert workspace.run().waiting == 0


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_even_by_an_early_retry(web, workspace, site, path, as_date):
    value = formatdate(time.time() + 7_200, usegmt=True) if as_date else 7_200
    site.pages[path] = Response(status=503, headers={"Retry-After": value})
    workspace.run()
    assert wait(workspace) == pytest.approx(7_200, abs=30)
    workspace.run(retry=True)
    assert web.requests("a.test").count(path) == 1


def test_an_early_retry_tries_failed_sites_now(workspace, site):
    site.pages["/"] = Response(status=500)
    workspace.run()
    site.pages["/"] = page("Marmalade")
    assert workspace.run().waiting == 1
    assert workspace.run(retry=True).status.outcomes == {"indexed": 1}


def test_an_unchanged_page_is_not_sent_again(web, workspace, site):
    validators = {"ETag": '"v1"', "Last-Modified": "Mon, 04 Jan 2027 10:00:00 GMT"}
    site.pages |= {"/": redirect("/en"), "/en": Response(page("Marmalade"), headers=validators)}
    workspace.run()
    site.pages["/en"] = Response(status=304)
    assert DAY <= waits(workspace, 1)[0] <= 30 * DAY
    home, final = (request.headers for request in web.log[-2:])
    assert [final["if-none-match"], final["if-modified-since"]] == list(validators.values())
    assert "if-none-match" not in home
    assert workspace.found("marmalade") == ["a.test"]

    site.pages["/en"] = page("Chutney")
    run_when_due(workspace)
    assert (workspace.found("marmalade"), workspace.found("chutney")) == ([], ["a.test"])


def test_a_raised_read_limit_fetches_cut_pages_again_in_full(web, workspace, site):
    site.pages["/"] = Response(page("Marmalade") + "<p>filler</p>" * 500 + "quince", headers={"ETag": '"v1"'})
    workspace.configure(content_read_limit_in_bytes=2_000)
    workspace.run()
    assert (workspace.found("marmalade"), workspace.found("quince")) == (["a.test"], [])
    workspace.configure(content_read_limit_in_bytes=20_000)
    workspace.run()
    assert workspace.found("quince") == ["a.test"]
    assert "if-none-match" not in web.log[-1].headers


def test_a_changed_recrawl_time_applies_to_stored_pages(workspace, site):
    workspace.run()
    before = wait(workspace)
    workspace.configure(recrawl_after_days=2)
    workspace.run()
    assert wait(workspace) == before // 15


@pytest.mark.parametrize("status", [404, 500])
def test_a_good_page_outlives_three_failed_visits_but_not_four(workspace, site, status):
    workspace.run()
    site.pages["/"] = Response(status=status)
    waits(workspace, 3)
    assert workspace.found("marmalade") == ["a.test"]
    waits(workspace, 1)
    assert workspace.found("marmalade") == []
    site.pages["/"] = page("Marmalade")
    waits(workspace, 1)
    assert workspace.found("marmalade") == ["a.test"]


def test_a_new_robots_ban_takes_a_page_out_at_once(workspace, site):
    workspace.run()
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    assert run_when_due(workspace).status.outcomes == {"robots_denied": 1}
    assert workspace.found("marmalade") == []


@pytest.mark.parametrize("source", ["rule", "plugin"])
def test_the_users_own_junk_is_revisited_and_compacted_like_ours(workspace, site, source):
    if source == "rule":
        workspace.paths.rules.mkdir()
        (workspace.paths.rules / "mine.toml").write_text('[[junk]]\nname = "jam"\nheadings = ["marmalade"]\n')
    else:
        workspace.plugin("@post_crawl_filter\ndef jam(page):\n    raise Rejected('jam', junk=True)")
    site.pages["/"] = Response(page("Marmalade"), headers={"ETag": '"v1"'})
    assert waits(workspace, 1) == [within(7)]
    assert workspace.why("a.test").outcome == "jam"
    site.pages["/"] = Response(status=304)
    assert waits(workspace, 2) == [within(30), within(90)]
    workspace.compact()
    with workspace.store() as store:
        assert store.value("SELECT count(*) FROM fetches WHERE body IS NULL") == 1


def move_clock(monkeypatch, days):
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9 + days * DAY)


def test_sites_crawled_on_one_day_come_due_evenly_and_then_once_a_period(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    names = [f"site{number}.test" for number in range(30_000)]
    first = [revisit_wait(name, 30 * DAY) for name in names]
    by_day = Counter(math.ceil(seconds / DAY) for seconds in first)
    assert max(by_day) == 30
    assert all(850 < by_day[day] < 1_200 for day in range(2, 31))
    name, seconds = names[0], first[0]
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000 + seconds + DAY // 2)
    assert revisit_wait(name, 30 * DAY) == 29.5 * DAY


def test_one_run_with_the_clock_years_ahead_does_not_stop_revisits(web, workspace, site, monkeypatch):
    workspace.run()
    move_clock(monkeypatch, 2_000)
    workspace.run()
    move_clock(monkeypatch, 0.5)
    requests = len(web.log)
    workspace.run()
    assert len(web.log) == requests
    site.pages["/"] = page("Chutney")
    move_clock(monkeypatch, 30.1)
    workspace.run()
    assert workspace.found("chutney") == ["a.test"]


@pytest.mark.parametrize("event", ["nameservers", "root", "settings", "live"])
def test_retry_after_is_never_forgotten(web, workspace, site, event, monkeypatch):
    site.pages["/"] = Response(status=429, headers={"Retry-After": 40 * DAY})
    workspace.run()
    site.pages["/"] = page("Marmalade")
    web.log.clear()
    if event == "nameservers":
        workspace.zone("a.test", nameserver="ns.elsewhere.example")
    elif event == "root":
        workspace.spider(["https://a.test/", "https://a.test/inner"])
    elif event == "settings":
        workspace.configure(recrawl_after_days=1, content_read_limit_in_bytes=9_000_000)
    else:
        workspace.why("a.test", live=True)
    workspace.run(retry=True)
    move_clock(monkeypatch, 39)
    workspace.run()
    assert web.log == []
    move_clock(monkeypatch, 40.1)
    assert workspace.run().status.outcomes == {"indexed": 1}


def test_an_addresss_retry_after_outlasts_the_run(web, workspace):
    names = [f"site{number}.test" for number in range(20)]
    for name in names:
        web.site(name, tls=None, robots=Response(status=429, headers={"Retry-After": 3_600}))
    workspace.zone(*names[:15])
    workspace.run()
    web.log.clear()
    workspace.zone(*names)
    workspace.run(retry=True)
    assert web.log == []


@pytest.mark.parametrize(
    "moment",
    [
        "<meta name=robots content=noindex><h1>Error establishing a database connection</h1>",
        "<html><body></body></html>",
        Response("", 202, {"x-amzn-waf-action": "challenge"}),
    ],
    ids=["database", "blank", "bot check"],
)
def test_a_bad_moment_is_a_failed_visit(workspace, site, moment):
    workspace.run()
    site.pages["/"] = moment
    assert waits(workspace, 3) == [900, 7_200, DAY]
    assert workspace.found("marmalade") == ["a.test"]
    run_when_due(workspace)
    assert workspace.found("marmalade") == []


def test_https_gives_way_to_http_only_as_the_last_chance(web, workspace, site):
    workspace.run()
    web.site("a.test", page("Chutney"), tls="expired")
    waits(workspace, 3)
    assert (workspace.found("marmalade"), workspace.why("a.test").last_failure) == (["a.test"], "tls_error")
    run_when_due(workspace)
    assert workspace.found("chutney") == ["a.test"]


@pytest.mark.parametrize("header", [{"X-Robots-Tag": "noindex"}, {"Content-Usage": "search=n"}])
def test_an_opt_out_sent_with_a_304_holds_until_it_is_taken_back(workspace, site, header):
    extra = {}

    def answer(request):
        status = 304 if "if-none-match" in request.headers else 200
        return Response("" if status == 304 else page("Marmalade"), status, {"ETag": '"v1"', **extra})

    site.pages["/"] = answer
    workspace.run()
    extra |= header
    assert run_when_due(workspace).status.outcomes == {"noindex": 1}
    assert workspace.found("marmalade") == []
    extra.clear()
    run_when_due(workspace)
    assert workspace.found("marmalade") == ["a.test"]
