import re
from xml.etree import ElementTree

import pytest

from tests.web.sample import GARDENS, ROOTS
from zfse import activity
from zfse.progress import Stage
from zfse.store import browse
from zfse.web.routes import ROUTES

PAGES = ["/", "/search?q=loom", "/site/meet.test", "/status", "/graph", "/help", "/settings", "/zones"]


def facts(answer):
    return dict(zip(answer.texts(".facts dt"), answer.texts(".facts dd"), strict=True))


def test_a_site_shows_its_pages_links_zone_and_similar_sites(sample):
    answer, site = sample.get("/site/anna.test"), sample.get("/api/site/anna.test").json
    assert answer.link("Anna's looms") == "https://anna.test/looms"
    assert facts(answer).items() >= {"Language": "English", "Nameservers": "ns1.dns.example"}.items()
    assert (site["outcome"], site["zone"], len(site["pages"])) == ("indexed", "test", 2)
    assert (site["links_in"], site["links_out"]) == (["meet.test"], ["meet.test", GARDENS[0]])
    assert site["similar"] and "anna.test" not in site["similar"]
    assert answer.texts(".site-link bdi") == site["links_in"] + site["links_out"] + site["similar"]


def test_a_site_without_pages_shows_its_fate(sample):
    assert facts(sample.get("/site/unvisited.test")).items() >= {"Outcome": "pending", "Stage": "crawl"}.items()


@pytest.mark.parametrize("typed", ["B%C3%9Ccher.test", "www.xn--bcher-kva.test.", "https://b%C3%BCcher.test/a"])
def test_a_site_is_found_however_its_name_is_typed(sample, typed):
    assert sample.get(f"/site/{typed}").texts("h1") == ["bücher.test"]
    assert sample.get(f"/site?domain={typed}").headers["Location"] == "/site/xn--bcher-kva.test"


@pytest.mark.parametrize(
    ("path", "status"),
    [("/site/nobody.test", 404), ("/site/%3Cb%3E%ff", 400), ("/nowhere", 404), ("/static/..%2Fapp.py", 404)],
)
def test_errors_are_pages_with_a_search_box(sample, path, status):
    answer = sample.get(path)
    assert answer.status == status and answer.all(".empty h1") and answer.all(".box")


def test_errors_of_the_api_are_json(sample):
    assert "nobody.test" in sample.get("/api/site/nobody.test").json["error"]
    answer = sample.get("/v1/ranker/query")
    assert (answer.status, answer.headers["Allow"], answer.json["success"]) == (405, "POST", False)


def test_the_funnel_narrows_to_the_indexed_sites(sample):
    answer, status = sample.get("/status"), sample.get("/api/status").json
    assert answer.texts(".funnel .number") == ["33", "33", "31", "31", "31", "31"]
    assert (status["domains"], status["outcomes"]) == (33, {"pending": 2, "indexed": 31})
    assert (status["languages"]["de"], status["generators"]["shopify"]) == (1, 1)
    assert sample.get(answer.link("shopify")).texts(".result h3") == ["Loom shop"]


def test_status_shows_the_rate_and_time_left_of_a_running_stage(workspace, server, monkeypatch):
    monkeypatch.setattr("zfse.progress._INTERVAL", 0)
    with activity.publishing(workspace.paths), Stage("Crawling", 1000, "sites") as stage:
        stage.advance(250)
        assert re.fullmatch(
            r"Crawling 250 of 1,000 sites · .* a second · .* left", server.get("/status").texts(".activity")[0]
        )
        assert server.get("/api/status").json["activity"]["done"] == 250
    assert server.get("/api/status").json["activity"] is None


def test_the_graph_marks_roots_and_joins(sample):
    graph = sample.get("/api/graph").json
    assert graph["nodes"][0]["id"] == "meet.test"
    assert [node["id"] for node in graph["nodes"] if node["root"]] == ROOTS
    assert [node["id"] for node in graph["nodes"] if node["join"]] == ["meet.test"]
    assert {"source": "bert.test", "target": "meet.test"} in graph["links"]
    assert sorted(sample.get("/graph").texts(".trail")) == [f"{root} → meet.test" for root in ROOTS]
    assert len(sample.get("/api/graph", top=5).json["nodes"]) == 5


@pytest.mark.parametrize("most_scanned", [4, 1000])
def test_the_owner_pages_through_a_zone(sample, monkeypatch, most_scanned):
    monkeypatch.setattr(browse, "_MOST_SCANNED", most_scanned)

    def names(**chosen):
        found, after = [], ""
        while after is not None:
            listing = sample.owner.get("/api/zones", after=after, limit=10, **chosen).json
            found, after = found + [site["domainName"] for site in listing["sites"]], listing["next"]
        return found

    assert names(zone="TEST.") == sorted([*GARDENS, *ROOTS, "meet.test", "unvisited.test", "secret-name.test"])
    assert names(outcome="pending") == ["secret-name.test", "unvisited.test"]
    assert len(names()) == 33
    assert sample.owner.get("/zones", zone="tset").status == 404


def test_no_open_page_names_a_domain_that_is_not_indexed(sample):
    paths = [f"{path}?q=tld:test&limit=100" for method, path in ROUTES if method == "GET" and "{" not in path]
    assert [path for path in paths if "secret-name" in sample.get(path).text] == []
    assert "secret-name" in sample.owner.get("/zones").text


@pytest.mark.parametrize("path", PAGES)
def test_an_empty_workspace_has_every_page(server, path):
    answer = server.owner.get(path)
    assert answer.status == (404 if path.startswith("/site/") else 200)
    assert len(answer.all("h1")) == 1


def test_opensearch_and_feeds_use_the_public_url(workspace, server):
    def templates():
        return [url.get("template") for url in ElementTree.fromstring(server.get("/opensearch.xml").text)][-3:-1]

    assert templates() == [f"{server.url}/search?q={{searchTerms}}", f"{server.url}/feed.atom?q={{searchTerms}}"]
    workspace.configure(public_url="https://example.test/find/")
    assert templates()[0] == "https://example.test/find/search?q={searchTerms}"
    assert "<id>https://example.test/find/feed.atom?q=loom</id>" in server.get("/feed.atom", q="loom").text


def test_links_stay_in_the_folder_of_the_public_url(workspace, server):
    workspace.configure(public_url="https://example.test/find")
    answer = server.sending({"Host": "example.test"}).get("/help")
    links = {node.attributes["href"] for node in answer.all("[href]:not(.skip)")}
    assert links and all(link.startswith("/find/") for link in links)
    assert server.get("/help").all(".brand")[0].attributes["href"] == "/"


def test_health(server):
    assert server.get("/healthz").json == {"status": "ok"}
    assert server.request("HEAD", "/healthz").status == 200
