"""Resolvers that lie, refuse, fall behind or go away."""

import sys
from collections import Counter

import pytest

from tests.crawl.fetching import ending, fetch, fetch_with, fetcher_of
from tests.support.web import page
from zfse import ZfseError


@pytest.mark.skipif(sys.platform != "linux", reason="needs more loopback addresses than 127.0.0.1")
@pytest.mark.parametrize("servers", [1, 5])
def test_a_resolver_that_answers_every_name_makes_no_site_of_a_dead_one(web, workspace, servers):
    web.dns.wildcard = [f"127.64.7.{number + 1}" for number in range(servers)]
    dead = [f"dead{number}.test" for number in range(20)]
    for name in dead:
        web.site(name, page("Great offers"), address=web.dns.wildcard[0])
        del web.dns.records[name]
    web.site("real.test")
    web.site("www.only.test")
    web.site("registry.test", address=web.dns.wildcard[0])
    reports = fetch(workspace, [*dead, "real.test", "only.test", "registry.test"])
    assert list(map(ending, reports)) == ["nxdomain"] * 20 + ["indexed"] * 3
    assert not any(map(web.requests, dead))


@pytest.mark.parametrize("over_limit", ["silent", "SERVFAIL"])
def test_a_resolver_that_takes_100_new_names_a_second_loses_none(web, workspace, over_limit):
    names = [f"site{number}.test" for number in range(330)]
    web.dns.records |= {name: ["127.0.0.2"] for name in names}  # not allowed, so each visit ends with its answer
    web.dns.limit, web.dns.over_limit, web.dns.cache = 100, over_limit, set()
    assert Counter(map(ending, fetch(workspace, names))) == {"private_address": 330}
    assert web.dns.turned_away


@pytest.mark.parametrize("fault", ["REFUSED", "SERVFAIL", "silent"])
def test_the_next_resolver_takes_over(web, workspace, fault):
    broken = web.second_resolver()
    broken.fault = fault
    workspace.configure(dns_servers=[f"127.0.0.1:{broken.port}", *web.general["dns_servers"]])
    web.site("real.test")
    assert list(map(ending, fetch(workspace, ["real.test", "dead.test"]))) == ["indexed", "nxdomain"]
    assert ("real.test", "A") not in broken.questions


def test_the_next_resolver_takes_over_from_one_that_refuses_only_new_names(web, workspace):
    picky = web.second_resolver()
    picky.records["real.test"] = "REFUSED"
    workspace.configure(dns_servers=[f"127.0.0.1:{picky.port}", *web.general["dns_servers"]])
    web.site("real.test")
    assert ending(*fetch(workspace, ["real.test"])) == "indexed"


def test_a_resolver_that_stays_away_ends_the_crawl(web, workspace, monkeypatch):
    monkeypatch.setattr("zfse.crawl.net.health.RESOLVER_PATIENCE", 0.3)
    web.site("first.test")
    web.site("second.test")
    with fetcher_of(workspace) as fetcher:
        assert ending(*fetch_with(fetcher, ["first.test"])) == "indexed"
        web.dns.fault = "SERVFAIL"
        with pytest.raises(ZfseError, match="Nothing is lost"):
            fetch_with(fetcher, ["second.test"])
        assert fetcher.reports() == []
