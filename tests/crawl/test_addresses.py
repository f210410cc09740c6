"""One address, many sites."""

import socket
import sys
from collections import Counter

import pytest

from tests.crawl.fetching import ending, fetch, fetch_with, fetcher_of
from tests.support.web import Response, page
from zfse.model import Domain
from zfse.reports import Job

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs more loopback addresses than 127.0.0.1")

CROWDED = "127.64.0.1"
SLOW_DOWN = Response(status=429, headers={"Retry-After": "3600"})


@pytest.fixture(autouse=True)
def plain_http(web, workspace):
    workspace.configure(connection_protocol="http")


def crowd(web, count, html=None, **options):
    names = [f"crowd{number:03}.test" for number in range(count)]
    for name in names:
        web.site(name, html, **{"address": CROWDED, "tls": None} | options)
    return names


@pytest.mark.parametrize(
    "answers",
    [
        {"robots": SLOW_DOWN},
        {"html": SLOW_DOWN},
        {"html": Response(status=503, headers={"Retry-After": "3600"})},
        {"html": Response(status=302, headers={"Retry-After": "3600", "Location": "/wait"})},
    ],
)
def test_an_address_that_asks_for_a_rest_gets_it(web, workspace, answers):
    names = crowd(web, 150, **answers)
    web.site("other.test")
    *reports, other = fetch(workspace, [*names, "other.test"])
    assert ending(other) == "indexed"
    assert len(web.log) <= 36
    assert {report.result.outcome for report in reports} == {"rate_limited"}
    assert all(3_500 < report.result.retry_after <= 3_600 for report in reports)
    asked = {request.host for request in web.log}
    untried = [report for report in reports if report.job.domain.name not in asked]
    assert all(report.result.postponed and report.address_rest > 3_500 for report in untried)
    assert {report.address for report in reports} == {CROWDED}


def test_a_few_busy_sites_do_not_speak_for_their_address(web, workspace):
    names = crowd(web, 60)
    for name in names[::10]:
        web.site(name, SLOW_DOWN, address=CROWDED, tls=None)
    assert Counter(map(ending, fetch(workspace, names))) == {"indexed": 54, "rate_limited": 6}


def test_a_rest_from_an_earlier_run_holds_until_it_is_over(web, workspace):
    names = crowd(web, 1)
    with fetcher_of(workspace) as fetcher:
        fetcher.rest({CROWDED: 60})
        assert (ending(*fetch_with(fetcher, names)), web.log) == ("postponed", [])
        fetcher.rest({CROWDED: 0})
        assert ending(*fetch_with(fetcher, names)) == "indexed"


def test_a_silent_address_is_not_waited_for_once_for_each_name(web, workspace):
    names = crowd(web, 100, listen=False)
    web.site("www.crowd099.test", tls=None)
    workspace.configure(request_timeout_in_seconds=0.3)
    with socket.create_server((CROWDED, web.general["http_port"]), backlog=200):
        reports = fetch(workspace, names)
    assert Counter(map(ending, reports)) == {"timeout": 99, "indexed": 1}
    assert sum("sites in a row" in report.result.detail for report in reports[:-1]) >= 80


def test_a_silent_tls_port_is_not_waited_for_once_for_each_name(web, workspace):
    names = crowd(web, 40)
    with socket.create_server((CROWDED, 0), backlog=200) as mute:
        workspace.configure(
            connection_protocol="https", https_port=mute.getsockname()[1], request_timeout_in_seconds=0.4
        )
        assert set(map(ending, fetch(workspace, names))) == {"indexed"}
        mute.setblocking(False)
        with pytest.raises(BlockingIOError):
            for _ in range(20):
                mute.accept()[0].close()


def test_a_closed_tls_port_does_not_speak_for_the_plain_one(web, workspace):
    names = crowd(web, 50)
    workspace.configure(https_port=1)
    with fetcher_of(workspace) as fetcher:
        known_over_https = [Job(Domain(name), scheme="https") for name in names[:-1]]
        assert set(map(ending, fetch_with(fetcher, known_over_https))) == {"refused"}
        assert ending(*fetch_with(fetcher, names[-1:])) == "indexed"


def test_a_host_that_hangs_up_on_most_names_keeps_the_others(web, workspace):
    names = crowd(web, 80, robots=lambda request: request.writer.transport.abort())
    web.site(names[-1], page("Alive"), address=CROWDED, tls=None)
    assert Counter(map(ending, fetch(workspace, names))) == {"connection_error": 79, "indexed": 1}


def test_a_cdn_that_starts_to_refuse_does_not_hang_the_crawl(web, workspace, monkeypatch):
    monkeypatch.setattr("zfse.crawl.net.health.NETWORK_PATIENCE", 0.3)
    addresses = [f"127.64.1.{number}" for number in range(1, 5)]
    for number in range(204):
        web.site(f"cdn{number}.test", address=addresses[number % 4], tls=None)
    names = list(web.sites)
    with fetcher_of(workspace) as fetcher:
        assert set(map(ending, fetch_with(fetcher, names[:4]))) == {"indexed"}
        for address in addresses:
            web.stop_listening(address)
        endings = Counter(map(ending, fetch_with(fetcher, names[4:])))
    assert endings.keys() == {"refused", "postponed"}
    assert endings["refused"] <= 4 * 32
