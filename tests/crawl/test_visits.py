"""Ordinary sites, from the name to the page."""

import asyncio
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.web import Response, page, redirect
from zfse import ConfigError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs more loopback addresses than 127.0.0.1")


def outcomes(workspace, *names):
    workspace.zone(*names)
    workspace.run()
    return [workspace.why(name).outcome for name in names]


def test_robots_txt_and_the_page_share_one_verified_connection(web, workspace):
    web.site("plain.test")
    workspace.configure(contact="https://search.example/büro")
    assert outcomes(workspace, "plain.test") == ["indexed"]
    assert [(r.scheme, r.path, r.connection) for r in web.log] == [("https", "/robots.txt", 1), ("https", "/", 1)]
    assert web.log[0].headers["user-agent"].startswith("zfse/")
    assert "+https://search.example/b%C3%BCro" in web.log[0].headers["user-agent"]


def test_http_stands_in_when_https_cannot_be_set_up(web, workspace):
    for number, tls in enumerate([None, "wrong_name", "expired", "untrusted"]):
        web.site(f"site{number}.test", tls=tls)
    assert outcomes(workspace, *web.sites) == ["indexed"] * 4
    assert {request.scheme for request in web.log} == {"http"}


def test_http_stands_in_when_the_tls_port_is_silent(web, workspace):
    web.site("mute.test")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        workspace.configure(https_port=mute.getsockname()[1], request_timeout_in_seconds=0.8)
        assert outcomes(workspace, "mute.test") == ["indexed"]


def test_a_redirect_to_a_bad_certificate_is_not_followed_in_the_clear(web, workspace):
    web.site("old.test", redirect("https://old.test/new"), pages={"/new": page("New")}, tls="expired")
    assert outcomes(workspace, "old.test") == ["tls_error"]
    assert "/new" not in web.requests("old.test")


def test_a_tls_failure_names_its_cause(web, workspace):
    causes = {
        "wrong_name": "hostname mismatch",
        "expired": "expired",
        "untrusted": "authority that is not trusted",
        "no_intermediate": "intermediate certificate is missing",
        None: "the handshake",
    }
    for number, tls in enumerate(causes):
        web.site(f"site{number}.test", redirect(f"https://site{number}.test/"), tls=tls)
    assert outcomes(workspace, *web.sites) == ["tls_error"] * len(causes)
    for name, cause in zip(web.sites, causes.values(), strict=True):
        assert cause in workspace.why(name).detail


@pytest.mark.parametrize(
    ("greeting", "cause"),
    [
        (bytes.fromhex("15 0301 0002 02 46"), "older than TLS 1.2"),  # the alert protocol_version
        (bytes.fromhex("16 0301 002a 02 000026 0301" + "00" * 33 + "002f 00"), "older than TLS 1.2"),  # a ServerHello
        (bytes.fromhex("15 0303 0002 02 70"), "does not know this name"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not speak TLS"),
    ],
)
def test_a_handshake_without_a_certificate_is_not_blamed_on_one(web, workspace, greeting, cause):
    def greet():
        with server.accept()[0] as connection:
            connection.recv(4_096)
            connection.sendall(greeting)

    web.site("old.test", redirect("https://old.test/"))
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        pool.submit(greet)
        workspace.configure(https_port=server.getsockname()[1], connection_protocol="http")
        assert outcomes(workspace, "old.test") == ["tls_error"]
    assert cause in workspace.why("old.test").detail


@linux_only
def test_www_stands_in_for_a_bare_name_that_fails(web, workspace):
    web.site("shut.test", address="127.64.0.9", listen=False)
    web.site("expired.test", redirect("https://expired.test/"), tls="expired")
    for name in ("missing.test", "circle.test", "shy.test"):
        web.site(name, Response(status=404))
    web.site("banned.test", robots="User-agent: *\nDisallow: /")
    names = list(web.sites)
    for name in names:
        web.site(f"www.{name}")
    web.site("www.circle.test", redirect("https://circle.test/"))
    web.site("www.shy.test", robots="User-agent: *\nDisallow: /")
    assert outcomes(workspace, *names) == ["indexed"] * 3 + ["http_error"] + ["robots_denied"] * 2
    assert web.requests("www.banned.test") == []


def test_the_preferred_protocol_is_tried_first(web, workspace):
    web.site("plain.test")
    workspace.configure(connection_protocol="http")
    assert outcomes(workspace, "plain.test") == ["indexed"]
    assert {request.scheme for request in web.log} == {"http"}


def test_an_unreadable_certificate_file_is_named(web, workspace, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(workspace.root / "missing.pem"))
    with pytest.raises(ConfigError, match=r"SSL_CERT_FILE: .*missing\.pem"):
        outcomes(workspace, "plain.test")


def test_dns_answers(web, workspace):
    web.site("www.only.test")
    web.site("alias.test")
    web.dns.records |= {"alias.test": "www.only.test", "bare.test": [], "lame.test": "SERVFAIL"}
    names = ["only.test", "alias.test", "bare.test", "lame.test", "gone.test"]
    assert outcomes(workspace, *names) == ["indexed", "indexed", "no_address", "dns_error", "nxdomain"]
    assert workspace.why("only.test").detail == "https://www.only.test/"


def test_an_ipv6_only_site(web, workspace):
    try:
        web.site("six.test", address="::1")
    except OSError:
        web.site("six.test", address="::1", listen=False)
        assert outcomes(workspace, "six.test") == ["ipv6_only"]
    else:
        assert outcomes(workspace, "six.test") == ["indexed"]


@linux_only
def test_a_second_address_stands_in_for_a_dead_one(web, workspace):
    names = [f"twin{n}.test" for n in range(8)]
    for name in names:
        web.site(name)
        web.dns.records[name].insert(0, "127.64.0.9")
    web.site("shut.test", address="127.64.0.9", listen=False)
    assert outcomes(workspace, *names, "shut.test") == ["indexed"] * 8 + ["refused"]


def test_a_subdomain_is_the_same_site_with_a_robots_txt_of_its_own(web, workspace):
    for name, robots in (("open.test", None), ("shy.test", "User-agent: zfse\nDisallow: /")):
        web.site(name, redirect(f"https://en.{name}/"))
        web.site(f"en.{name}", robots=robots)
    assert outcomes(workspace, "open.test", "shy.test") == ["indexed", "robots_denied"]
    assert (web.requests("en.open.test"), web.requests("en.shy.test")) == (["/robots.txt", "/"], ["/robots.txt"])


def test_a_site_that_redirects_everything_to_www_costs_two_connections(web, workspace):
    web.site("big.test", redirect("https://www.big.test/"), robots=redirect("https://www.big.test/robots.txt"))
    web.site("www.big.test")
    assert outcomes(workspace, "big.test") == ["indexed"]
    assert (len(web.log), web.connections.total()) == (4, 2)


def test_the_target_of_redirects_is_crawled_once_under_its_own_name(web, workspace):
    web.site("new.example")
    web.site("host.example")
    web.site("a.test", redirect("https://new.example"))
    web.site("b.test", redirect("http://www.new.example/?from=b"))
    web.site("c.test", redirect("https://host.example/profile/c"))
    assert outcomes(workspace, "a.test", "b.test", "c.test") == ["redirected"] * 3
    assert [row["domainName"] for row in workspace.export()] == ["new.example"]
    assert (web.requests("new.example"), web.requests("host.example")) == (["/robots.txt", "/"], [])


@linux_only
def test_a_private_address_is_never_connected_to_in_any_spelling(web, workspace):
    web.site("inside.test", address="127.0.0.2")
    spellings = ["127.0.0.2", "127.2", "2130706434", "0x7f000002", "0177.0.0.2", "[::ffff:127.0.0.2]", "x@127.0.0.2."]
    for number, host in enumerate(spellings):
        web.site(f"page{number}.test", redirect(f"http://{host}/"))
        web.site(f"robots{number}.test", robots=redirect(f"http://{host}:{web.general['http_port']}/robots.txt"))
    web.site("outside.test", redirect("http://admin.outside.test/"))
    web.site("mapped.test", address="::ffff:127.0.0.2", listen=False)
    names = list(web.sites)
    web.site("admin.outside.test", address="127.0.0.2")
    assert set(outcomes(workspace, *names)) == {"private_address"}
    assert not web.connections["127.0.0.2"]


def test_allowing_a_network_brings_its_sites_back(web, workspace):
    web.site("intranet.test")
    workspace.configure(allow_networks=[])
    assert outcomes(workspace, "intranet.test") == ["private_address"]
    assert not web.connections
    workspace.configure(allow_networks=["127.0.0.1"])
    assert outcomes(workspace, "intranet.test") == ["indexed"]


def test_a_parked_address_costs_no_connection_unless_the_site_is_kept(web, workspace):
    web.site("lot.test")
    workspace.paths.rules.mkdir()
    (workspace.paths.rules / "parked_addresses.txt").write_text("127.0.0.0/24  # ours\n")
    assert outcomes(workspace, "lot.test") == ["parked_address"]
    assert not web.connections
    workspace.keep("lot.test")
    assert outcomes(workspace, "lot.test") == ["indexed"]


def test_an_alias_of_a_parking_host_is_parked(web, workspace):
    web.dns.records |= {"www.lot.test": "parkingpage.namecheap.com", "parkingpage.namecheap.com": ["127.0.0.1"]}
    assert outcomes(workspace, "lot.test") == ["parked_address"]


def test_length_limits_apply_and_can_be_taken_back(web, workspace):
    web.site("short.test", page("Short"))
    web.site("long.test", page("Long", "word " * 2_000))
    web.site("unsized.test", bytes(Response(page("Long", "word " * 2_000), headers={"Content-Length": None})))
    workspace.configure(min_content_length_in_bytes=1_000, max_content_length_in_bytes=5_000)
    assert outcomes(workspace, *web.sites) == ["too_short", "too_long", "too_long"]
    workspace.configure(min_content_length_in_bytes=0, max_content_length_in_bytes=0)
    assert outcomes(workspace, *web.sites) == ["indexed"] * 3


def test_crawl_delay_does_not_hold_up_the_first_page(web, workspace):
    web.site("calm.test", robots="User-agent: *\nCrawl-delay: 86400")
    assert outcomes(workspace, "calm.test") == ["indexed"]


@linux_only
def test_a_crowded_address_gets_few_requests_at_once_and_holds_up_no_other(web, workspace):
    for number in range(90):
        web.site(f"crowd{number}.test", delay=0.01, tls=None)
    web.site("zzz.test", address="127.64.0.2", tls=None)
    workspace.configure(connections_per_address=3, concurrent_connections=4, connection_protocol="http")
    assert set(outcomes(workspace, *web.sites)) == {"indexed"}
    assert web.most_at_once["127.0.0.1"] == 3
    assert "zzz.test" not in [request.host for request in web.log[-20:]]


def test_time_in_our_own_queues_and_filters_counts_against_no_timeout(web, workspace):
    web.site("heavy.test")
    for number in range(5):
        web.site(f"waiting{number}.test", delay=0.1)
    workspace.configure(request_timeout_in_seconds=1, connections_per_address=2)
    workspace.plugin("""
        import time

        @post_crawl_filter
        def slow(page):
            time.sleep(1.3 * (page.domain.name == "heavy.test"))
            return True
    """)
    began = time.monotonic()
    assert set(outcomes(workspace, *web.sites)) == {"indexed"}
    assert web.log[-1].time - began > 1


def test_a_crawl_can_be_started_from_inside_an_event_loop(web, workspace):
    async def notebook_cell():
        return outcomes(workspace, "plain.test")

    web.site("plain.test")
    with ThreadPoolExecutor() as kernel:
        assert kernel.submit(asyncio.run, notebook_cell()).result() == ["indexed"]


def test_why_live_tells_each_step_and_records_the_result(web, workspace):
    web.site("new.test", redirect("/en/"), pages={"/en/": page("Marmalade")})
    steps = []
    assert workspace.why("new.test", live=True, on_step=steps.append).outcome == "indexed"
    assert [step.partition(",")[0] for step in steps] == [
        "Pre-crawl filters: passed",
        "DNS: new.test is at 127.0.0.1",
        "GET https://new.test/robots.txt at 127.0.0.1: 404",
        "GET https://new.test/ at 127.0.0.1: 301 to '/en/'",
        "GET https://new.test/en/ at 127.0.0.1: 200",
        "Post-crawl filters: passed",
    ]
    workspace.block("new.test")
    assert workspace.why("new.test", live=True, on_step=steps.append).outcome == "blocked"
    assert len(web.log) == 3


def test_a_sample_is_kept_and_forecasts_the_rest(web, workspace):
    for number in range(30):
        web.site(f"a{number}.test", tls=None)
    workspace.zone(*web.sites, *(f"z{number}.test" for number in range(30)))
    summary = workspace.run(sample=31)
    useful = summary.status.outcomes["indexed"]
    assert summary.status.outcomes == {"pending": 29, "nxdomain": 31 - useful, "indexed": useful}
    assert 3 < useful < 28
    assert f"{useful} of 31 sampled sites were useful. Forecast for the other 29" in summary.forecast
    assert f"useful sites  {useful / 31 * 29:.0f} (" in summary.forecast
    assert " 0 B" not in summary.forecast
    assert workspace.run().status.outcomes == {"nxdomain": 30, "indexed": 30}
    assert len(web.log) == 60
    assert "nothing to forecast" in workspace.run(sample=5).forecast
