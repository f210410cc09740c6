"""Trouble on our side costs no site and no work."""

import resource
import signal
import sys
import threading
import time

import pytest

from tests.support.web import page
from tests.support.workspace import cli
from zfse import ZfseError
from zfse.crawl import stage as crawling


def many_sites(web, workspace, count, **options):
    for number in range(count):
        web.site(f"site{number:04}.test", tls=None, **options)
    workspace.configure(connection_protocol="http")
    workspace.zone(*web.sites)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def on_request(site, action):
    """Do something when the site's home page is first asked for."""
    html = site.pages["/"]

    def answer(request):
        site.pages["/"] = html
        action()
        return html

    site.pages["/"] = answer


@pytest.mark.parametrize("fault", ["silent", "NXDOMAIN", "SERVFAIL", "REFUSED"])
def test_with_no_working_resolver_every_site_stays_pending(web, workspace, fault):
    many_sites(web, workspace, 3)
    web.dns.fault = fault
    with pytest.raises(ZfseError, match=r"no network.*`zfse demo`"):
        workspace.run()
    assert workspace.status().outcomes == {"pending": 3}


@pytest.mark.parametrize("over_limit", ["silent", "SERVFAIL"])
def test_a_resolver_that_takes_200_questions_a_second_loses_no_site(web, workspace, over_limit):
    many_sites(web, workspace, 500)
    web.dns.limit, web.dns.over_limit = 200, over_limit
    assert workspace.run().status.outcomes == {"indexed": 500}
    assert web.dns.turned_away


def test_a_resolver_that_starts_to_deny_everything_is_not_believed(web, workspace):
    many_sites(web, workspace, 40)
    workspace.configure(concurrent_connections=1)

    def deny():
        web.dns.fault = "NXDOMAIN"
        threading.Timer(0.7, setattr, (web.dns, "fault", None)).start()

    web.site("site0000.test", "<meta http-equiv=refresh content='0;//en.site0000.test'>")
    web.site("en.site0000.test", tls=None)
    on_request(web.sites["site0000.test"], deny)
    assert workspace.run().status.outcomes == {"indexed": 40}


@pytest.mark.skipif(sys.platform != "linux", reason="needs more loopback addresses than 127.0.0.1")
def test_a_30_second_outage_loses_no_site(web, workspace, caplog):
    for number in range(60):
        web.site(f"site{number:04}.test", address=f"127.64.0.{number % 6 + 1}", tls=None, delay=0.02)
    web.dns.records["lame.test"] = "silent"
    workspace.zone(*web.sites, "lame.test")
    workspace.configure(connection_protocol="http", concurrent_connections=8)

    def switch(down):
        web.down, web.dns.fault = down, "silent" if down else None
        if down:
            threading.Timer(30, switch, [False]).start()

    on_request(web.sites["site0020.test"], lambda: switch(True))
    assert workspace.run().status.outcomes == {"dns_timeout": 1, "indexed": 60}
    assert "The crawl waits, and goes on by itself." in caplog.text


def test_a_site_that_is_blocked_during_a_crawl_is_not_fetched(web, workspace):
    many_sites(web, workspace, 12, delay=0.05)
    workspace.configure(concurrent_connections=1)
    on_request(web.sites["site0000.test"], lambda: workspace.block("site0011.test"))
    assert workspace.run().status.outcomes == {"blocked": 1, "indexed": 11}
    assert web.requests("site0011.test") == []
    workspace.unblock("site0011.test")
    assert workspace.run().status.outcomes == {"indexed": 12}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_crawl_is_searchable_and_goes_on_where_it_was(web, workspace, stop):
    many_sites(web, workspace, 20)
    web.site("site0000.test", page("Marmalade"))
    stuck = web.site("site0019.test", delay=60)
    with workspace.start("run") as process:
        until(lambda: workspace.status().outcomes.get("indexed") == 19 and workspace.found("marmalade"))
        process.send_signal(stop)
        errors = process.communicate(timeout=10)[1]
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in errors
    stuck.delay = 0
    assert workspace.run().status.outcomes == {"indexed": 20}
    assert [request.path for request in web.log].count("/") == 20


def test_ctrl_c_inside_a_filter_keeps_the_pages_before_it(web, workspace):
    many_sites(web, workspace, 6)
    workspace.configure(concurrent_connections=1)
    workspace.plugin("""
        import signal

        @post_crawl_filter
        def interrupt(page):
            if page.domain.name == "site0004.test":
                signal.raise_signal(signal.SIGINT)
            return True
    """)
    finished = workspace.cli("run")
    assert (finished.returncode, "Traceback" in finished.stderr) == (130, False)
    assert workspace.status().outcomes == {"pending": 2, "indexed": 4}


def test_a_page_that_kills_the_process_does_not_kill_every_run(web, workspace):
    many_sites(web, workspace, 3)
    workspace.plugin("""
        import os

        @post_crawl_filter
        def fragile(page):
            return page.domain.name != "site0001.test" or os._exit(70)
    """)
    assert [workspace.cli("run").returncode for _ in range(3)] == [70, 70, 0]
    assert workspace.status().outcomes == {"crashed": 1, "indexed": 2}


def test_few_file_descriptors_lower_the_concurrency(web, workspace):
    many_sites(web, workspace, 150)
    workspace.configure(connections_per_address=500)
    finished = cli("run", cwd=workspace.root, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 100)))
    assert "may open only 100 files" in finished.stderr
    assert workspace.status().outcomes == {"indexed": 150}


def test_the_crawl_stops_before_the_disk_is_full(web, workspace, monkeypatch):
    many_sites(web, workspace, 2)
    monkeypatch.setattr(crawling, "DISK_RESERVE", 10**18)
    with pytest.raises(ZfseError, match="make room"):
        workspace.run()
    assert workspace.status().outcomes == {"pending": 2}


def test_a_very_large_crawl_warns_against_a_home_connection(web, workspace, monkeypatch, caplog):
    many_sites(web, workspace, 3)
    monkeypatch.setattr(crawling, "VERY_LARGE", 3)
    assert workspace.run().status.outcomes == {"indexed": 3}
    assert caplog.text.count("home router") == 1
