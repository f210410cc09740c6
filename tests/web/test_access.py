import logging
import socket
import zipfile

import pytest

from tests.web.client import served
from tests.web.sample import site

RANK = "POST", "/v1/ranker/query", '{"user_query": "loom"}'
GUARDED = [
    ("GET", "/settings"),
    ("GET", "/zones"),
    ("GET", "/api/zones"),
    ("POST", "/settings"),
    ("POST", "/settings/block"),
    ("POST", "/settings/unblock"),
    *(("POST", f"/settings/{action}") for action in ("keep", "unkeep", "preview")),
    ("GET", "/work"),
    *(("POST", f"/work/{action}") for action in ("start", "stop", "roots", "roots/upload", "zones/upload")),
    ("POST", "/work/zones/discard"),
]
AS_BROWSER = {"Accept": "text/html"}


def signed_in(server):
    answer = server.sending(AS_BROWSER).get("/settings", token=server.token)
    return server.sending({"Cookie": answer.headers["Set-Cookie"].partition(";")[0]})


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_without_the_token_the_answer_is_403(sample, method, path):
    wrong = [{}, {"Authorization": "Bearer "}, {"Authorization": "Bearer wröng"}, {"X-Forwarded-For": "127.0.0.1"}]
    assert {sample.sending(headers).request(method, f"{path}?token=x").status for headers in wrong} == {403}


def test_the_link_signs_a_browser_in_and_leaves_its_address_bar(sample):
    answer = sample.sending(AS_BROWSER).get("/zones", token=sample.token, zone="test")
    assert (answer.status, answer.headers["Location"]) == (303, "/zones?zone=test")
    assert "HttpOnly" in answer.headers["Set-Cookie"] and sample.token not in str(answer.headers)
    page = signed_in(sample).get("/settings")
    assert page.status == 200 and sample.token not in page.text
    assert page.headers["Referrer-Policy"] == "same-origin"
    assert sample.get("/settings", token=sample.token).status == 200


def test_the_token_or_its_link_can_be_pasted(sample):
    for pasted in (f" {sample.token} ", f"{sample.url}/settings?token={sample.token}"):
        assert "Set-Cookie" in sample.post("/sign-in", token=pasted).headers
    assert sample.post("/sign-in", token="wrong").status == 403


def test_a_cookie_alone_changes_nothing(workspace, server):
    browser = signed_in(server)
    csrf = browser.get("/settings").all("[name=csrf]")[0].attributes["value"]
    assert browser.post("/settings/block", domain="a.test").status == 403
    for headers in ({"Origin": "http://localhost:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert browser.sending(headers).post("/settings/block", domain="a.test", csrf=csrf).status == 403
    assert not workspace.paths.blocked.exists()
    assert browser.sending({"Origin": server.url}).post("/settings/block", domain="a.test", csrf=csrf).status == 303


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9999", 200),
        ("LOCALHOST.", 200),
        ("[::1]:8080", 200),
        ("192.0.2.7:8080", 200),
        ("rebound.test", 421),
        ("localhost.rebound.test", 421),
        ("127.0.0.1.rebound.test:8080", 421),
    ],
)
def test_unknown_host_names_are_refused(sample, host, status):
    assert {sample.sending({"Host": host}).get(path).status for path in ("/", "/api/status")} == {status}


def test_the_public_url_names_a_host_and_makes_the_cookie_secure(workspace, server):
    workspace.configure(public_url="https://Bücher.test")
    proxied = server.sending({"Host": "xn--bcher-kva.test", "Origin": "https://xn--bcher-kva.test"})
    assert proxied.get("/").status == 200
    assert "Secure" in proxied.post("/sign-in", token=server.token).headers["Set-Cookie"]


def test_the_ranker_endpoint_is_open_only_to_direct_local_requests(workspace, server):
    for headers in ({"X-Forwarded-For": "192.0.2.7"}, {"Forwarded": "for=x"}, {"Origin": "https://other.test"}):
        assert server.sending(headers).request(*RANK).status == 403
    assert not workspace.paths.output.exists()
    assert server.request(*RANK).status == 200
    workspace.configure(public_url="https://example.test")
    assert server.request(*RANK).status == 403
    assert server.owner.request(*RANK).status == 200


def test_only_the_owner_pages_deep(sample):
    assert sample.get("/api/search", q="tld:test", offset=995).status == 400
    assert sample.get("/search", q="tld:test", page=101).status == 400
    assert sample.owner.found("tld:test", offset=995) == []


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (b"POST /v1/ranker/query HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000000\r\n\r\n", b"413"),
        (
            b"POST /sign-in HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nffffff\r\n"
            + b"x" * 510_000,
            b"413",
        ),
        (b"GET /search?q=" + b"x" * 50_000, b"400"),
        (b"GET /search?q=" + b"x" * 3_000 + b" HTTP/1.1\r\nHost: localhost\r\n\r\n", b"400"),
    ],
    ids=["declared", "chunked", "address", "query"],
)
def test_oversized_requests_are_refused_without_waiting_for_the_rest(sample, request_, status):
    with socket.create_connection(("127.0.0.1", sample.port), timeout=10) as connection:
        connection.sendall(request_)
        assert connection.recv(100).split()[1] == status


@pytest.mark.parametrize("log_requests", [False, True])
def test_queries_are_logged_only_on_request_and_the_token_never(workspace, caplog, log_requests):
    workspace.add_pages({"https://a.test/": site("A")})
    with caplog.at_level(logging.DEBUG), served(workspace, log_requests) as server:
        server.get("/search", q="marmalade", token=server.token)
        server.sending({"Bad Header": "x"}).get("/search", q="marmalade", token=server.token)
    assert ("marmalade" in caplog.text) == log_requests
    assert server.token not in caplog.text


def test_the_token_is_private_lasting_and_in_no_backup(workspace, server, tmp_path):
    assert (workspace.paths.cache / ".web-token").stat().st_mode & 0o077 == 0
    workspace.backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert not any(server.token.encode() in archive.read(name) for name in archive.namelist())
    workspace.purge()
    with served(workspace) as restarted:
        assert restarted.token == server.token
