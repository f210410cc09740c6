"""When sites are visited again, and what a later visit may change."""

import time
from email.utils import formatdate

import pytest

from tests.support.web import Response, page, redirect

DAY = 86_400


@pytest.fixture
def site(web, workspace):
    workspace.zone("a.test")
    return web.site("a.test", page("Marmalade"))


def wait(workspace):
    """How long a.test has to wait after its last visit."""
    fate = workspace.why("a.test")
    return fate.next_visit - fate.visited_at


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
    assert waits(workspace, 4) == [7 * DAY, 30 * DAY, 90 * DAY, 90 * DAY]
    web.site("a.test", page("Marmalade"))
    assert waits(workspace, 1) == [30 * DAY]
    assert workspace.found("marmalade") == ["a.test"]


def test_passing_trouble_is_retried_with_back_off_a_few_times(workspace, site):
    site.pages["/"] = Response(status=502)
    assert workspace.run().waiting == 1
    assert [wait(workspace), *waits(workspace, 4)] == [900, 7_200, DAY, 7 * DAY, 30 * DAY]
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
    assert waits(workspace, 1) == [30 * DAY]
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
    workspace.configure(recrawl_after_days=2)
    workspace.run()
    assert wait(workspace) == 2 * DAY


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
    assert waits(workspace, 1) == [7 * DAY]
    assert workspace.why("a.test").outcome == "jam"
    site.pages["/"] = Response(status=304)
    assert waits(workspace, 2) == [30 * DAY, 90 * DAY]
    workspace.compact()
    with workspace.store() as store:
        assert store.value("SELECT count(*) FROM fetches WHERE body IS NULL") == 1
