import base64
import gzip
import json
import socketserver
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import dns.message
import dns.rcode
import dns.rrset
import dns.tsig
import pytest

from zfse.cli.main import invoke
from zfse.zones import resuming

PASSWORD = "open sesame"


def zone_file(apex, count=300):
    soa = f"{apex}.\t900\tin\tsoa\ta.nic.{apex}. admin.nic.{apex}. 1 1800 900 604800 900\n"
    lines = "".join(f"d{n}.{apex}.\t300\tin\tns\tns.dns.example.\n" for n in range(count))
    return gzip.compress((soa + lines).encode(), mtime=0)


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Icann(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", headers=(), cut=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut])

    def do_POST(self):
        czds = self.server
        czds.logins += 1
        login = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if login != {"username": "me", "password": PASSWORD} or "login" in czds.statuses:
            return self.answer(czds.statuses.get("login", 401))
        claims = base64.urlsafe_b64encode(json.dumps({"exp": time.time() + 86_400}).encode()).rstrip(b"=")
        czds.token = f"head.{claims.decode()}.secret{czds.logins}"
        return self.answer(200, json.dumps({"accessToken": czds.token}).encode())

    def do_GET(self):
        czds, zone = self.server, self.path.rpartition("/")[2].removesuffix(".zone")
        czds.requests.append((zone, self.headers))
        if self.headers["Host"].startswith("localhost"):  # stands for a host that is not ICANN's
            return self.answer(200, czds.files[zone])
        if self.headers["Authorization"] != f"Bearer {czds.token}":
            return self.answer(401)
        elsewhere = f"http://localhost:{czds.server_port}/{zone}.zone"
        if zone in czds.statuses:
            return self.answer(czds.statuses[zone], headers={"Location": elsewhere})
        if zone == "links":
            return self.answer(200, json.dumps([f"{czds.link_base}/{name}.zone" for name in czds.files]).encode())
        body, headers = czds.files[zone], {"Last-Modified": "Mon,04 Mar 2019 19:45:43 GMT"}
        cut = czds.cuts.pop(0) if czds.cuts else None
        if czds.ranges and (asked := self.headers["Range"]):
            start = int(asked[6:-1])
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            return self.answer(206, body[start:], headers, cut)
        return self.answer(200, body, headers, cut)


@pytest.fixture
def czds(monkeypatch):
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Icann)) as server:
        base = f"http://127.0.0.1:{server.server_port}"
        files = {apex: zone_file(apex) for apex in ("bank", "softbank")}
        vars(server).update(files=files, logins=0, token="", requests=[], statuses={}, cuts=[], ranges=True)
        server.link_base = base
        settings = {"LOGIN_URL": f"{base}/login", "LINKS_URL": f"{base}/links", "USERNAME": "me", "PASSWORD": PASSWORD}
        for name, value in settings.items():
            monkeypatch.setenv(f"ZFSE_CZDS_{name}", value)
        monkeypatch.setenv("no_proxy", "*")
        yield server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that downloads would have waited."""
    monkeypatch.setattr(resuming, "time", SimpleNamespace(sleep=(seconds := []).append))
    return seconds


@pytest.fixture
def download(workspace, capsys):
    def run(*arguments):
        code = invoke(["zones", "download", "-config", str(workspace.paths.config), *arguments])
        return code, capsys.readouterr().err

    return run


def saved(workspace):
    return {file.name.removesuffix(".txt.gz"): file.read_bytes() for file in workspace.paths.zone_files.glob("[!.]*")}


def test_named_zone_is_fetched_once_a_day_with_one_private_token(workspace, czds, download):
    assert download(".BANK")[0] == 0
    assert saved(workspace) == {"bank": czds.files["bank"]}
    code, said = download()
    assert (code, "one download a day" in said) == (0, True)
    assert [zone for zone, _ in czds.requests] == ["links", "bank", "links", "softbank"]
    assert all(headers["User-Agent"].startswith("zfse/") for _, headers in czds.requests)
    assert czds.logins == 1
    assert workspace.run(until="zones").status.domains == 600
    files = {file: file.read_bytes() for file in workspace.root.rglob("*") if file.is_file()}
    assert not any(PASSWORD.encode() in content for content in files.values())
    assert [file.stat().st_mode & 0o777 for file, content in files.items() if czds.token.encode() in content] == [0o600]


def test_expired_token_is_replaced_once(czds, download):
    download("bank")
    czds.token = "revoked"
    assert (download("softbank")[0], czds.logins) == (0, 2)
    czds.statuses = {"bank": 401, "softbank": 401}
    assert (download("--force")[0], czds.logins) == (1, 3)


@pytest.mark.parametrize(
    ("place", "status", "advice"),
    [
        ("login", 401, "wrong user name or password"),
        ("login", 429, "Wait 5 minutes"),
        ("login", 415, "JSON"),
        ("links", 428, "new terms"),
        ("links", 503, "maintenance"),
        ("links", 200, "not the JSON expected"),
        ("bank", 403, "not approved"),
        ("bank", 409, "new terms"),
        ("bank", 500, "server failed"),
    ],
)
def test_each_status_has_its_advice(workspace, czds, download, place, status, advice):
    czds.statuses[place] = status
    code, said = download()
    assert (code, advice in said, czds.logins) == (1, True, 1)
    assert list(saved(workspace)) == ["softbank"] * (place == "bank")


def test_missing_login_and_unapproved_zone_are_explained(czds, download, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("ZFSE_CZDS_PASSWORD")
        code, said = download("bank")
        assert (code, "ZFSE_CZDS_PASSWORD" in said) == (2, True)
    code, said = download("dev")
    assert (code, "dev is not approved" in said) == (1, True)


def test_token_goes_to_no_other_host(workspace, czds, download):
    czds.statuses["bank"] = 302
    assert download("bank")[0] == 0
    czds.link_base = f"http://localhost:{czds.server_port}"
    code, said = download("softbank")
    assert (code, "not one of ICANN's" in said) == (1, True)
    assert [headers["Authorization"] for _, headers in czds.requests if "localhost" in headers["Host"]] == [None]


def test_only_icanns_https_hosts_are_trusted_by_default(tmp_path):
    from zfse.zones.czds import Czds

    trusts = Czds(tmp_path / "token", tuple).trusts
    assert trusts("https://czds-download-api.icann.org/czds/downloads/dev.zone")
    others = ["http://czds-api.icann.org/", "https://noticann.org/", "https://icann.org@x.example/", "https://[/"]
    assert not any(map(trusts, others))


@pytest.mark.parametrize("ranges", [True, False])
def test_broken_download_goes_on_where_the_server_allows(workspace, czds, download, ranges):
    czds.ranges, czds.cuts = ranges, [200]
    assert download("bank")[0] == 0
    assert saved(workspace) == {"bank": czds.files["bank"]}
    assert czds.requests[-1][1]["Range"] == "bytes=200-"


def test_retries_wait_for_minutes_and_an_outage_ends_the_command(czds, download, pauses):
    czds.files["third"], czds.cuts = zone_file("third"), [0] * 9
    code, said = download()
    assert (code, "Trying again in 4 min" in said, pauses) == (1, True, [60, 240] * 2)
    assert "third" not in [zone for zone, _ in czds.requests]


def test_part_of_an_older_file_is_not_continued(workspace, czds, download):
    czds.cuts = [200, 0, 0]
    code, said = download("bank")
    assert (code, "bytes arrived" in said, saved(workspace)) == (1, True, {})
    czds.files["bank"] = zone_file("bank", 400)
    assert download("bank")[0] == 0
    assert saved(workspace) == {"bank": czds.files["bank"]}


@pytest.mark.parametrize(
    "bad",
    [gzip.compress(b""), gzip.compress(b"; Transfer failed.\n"), zone_file("bank")[:-5], zone_file("dev"), b"<html>"],
    ids=["empty", "failed", "no-trailer", "another-zone", "html"],
)
def test_bad_download_leaves_the_previous_file(workspace, czds, download, bad):
    download("bank")
    czds.files["bank"] = bad
    code, said = download("bank", "--force")
    assert (code, "thrown away" in said) == (1, True)
    assert saved(workspace) == {"bank": zone_file("bank")}


class Transfer(socketserver.StreamRequestHandler):
    def handle(self):
        if not (length := self.rfile.read(2)):
            return
        query = dns.message.from_wire(self.rfile.read(int.from_bytes(length)), keyring=self.server.key)
        soa = dns.rrset.from_text("se.", 60, "IN", "SOA", "a.ns.se. admin.se. 9 1 1 1 1")
        response = dns.message.make_response(query)
        if self.server.key and not query.had_tsig:
            response.set_rcode(dns.rcode.REFUSED)
        else:
            response.answer = [
                soa,
                dns.rrset.from_text("se.", 60, "IN", "NS", "a.ns.se."),
                dns.rrset.from_text("Fika.se.", 60, "IN", "NS", "ns1.dns.example.", "ns2.dns.example."),
                dns.rrset.from_text("fika.se.", 60, "IN", "DS", f"1 8 1 {'ab' * 20}"),
                *[soa] * self.server.whole,
            ]
        self.wfile.write(response.to_wire(prepend_length=True).replace(*self.server.forgery))


@pytest.fixture
def axfr():
    with serving(socketserver.TCPServer(("127.0.0.1", 0), Transfer)) as server:
        server.whole, server.key, server.option = True, None, f"--axfr=127.0.0.1:{server.server_address[1]}"
        server.forgery = b"", b""
        yield server


def test_open_zone_is_transferred_and_a_broken_transfer_changes_nothing(workspace, axfr, download):
    assert download("se", axfr.option)[0] == 0
    before, axfr.whole = saved(workspace), False
    code, said = download("se", axfr.option)
    assert (code, "transfer from" in said, saved(workspace)) == (1, True, before)
    assert workspace.run(until="zones").status.domains == 1
    domain = workspace.why("fika.se").domain
    assert (domain.zone, domain.nameservers, domain.signed) == ("se", ("ns1.dns.example", "ns2.dns.example"), True)


def test_transfer_with_a_key(axfr, download):
    axfr.key = dns.tsig.Key("public.", "c2VjcmV0", "hmac-sha512")
    code, said = download("se", axfr.option)
    assert (code, "REFUSED" in said) == (1, True)
    assert download("se", axfr.option, "--tsig", "nonsense")[0] == 2
    assert download("se", axfr.option, "--tsig", "hmac-sha512:public:c2VjcmV0")[0] == 0
    axfr.forgery = b"Fika", b"Fake"
    code, said = download("se", axfr.option, "--tsig", "hmac-sha512:public:c2VjcmV0")
    assert (code, "TSIG signature fails" in said) == (1, True)


def test_nothing_is_parsed_before_the_transfer_has_ended_however_long_that_takes(axfr, download, monkeypatch):
    from zfse.zones import axfr as client

    real, an_hour_later = client._receive, time.time() + 3_600

    def receive(*arguments):
        real(*arguments)
        monkeypatch.setattr(time, "time", lambda: an_hour_later)

    monkeypatch.setattr(client, "_receive", receive)
    axfr.key = dns.tsig.Key("public.", "c2VjcmV0", "hmac-sha512")
    assert download("se", axfr.option, "--tsig", "hmac-sha512:public:c2VjcmV0")[0] == 0


class CommonCrawl(Icann):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Range"]))
        if self.path == "/graphinfo.json":
            return self.answer(200, json.dumps([{"id": server.release, "crawls": []}, {"id": "older"}]).encode())
        if self.path != f"/projects/hyperlinkgraph/{server.release}/domain/{server.release}-domain-vertices.txt.gz":
            return self.answer(404)
        trouble = server.troubles.pop(0) if server.troubles else None
        if trouble == "busy":
            return self.answer(403)
        if asked := self.headers["Range"]:
            start, length = int(asked[6:-1]), len(server.graph)
            headers = {"Content-Range": f"bytes {start}-{length - 1}/{length}"}
            return self.answer(206, server.graph[start:], headers, trouble)
        return self.answer(200, server.graph, cut=trouble)


def graph(*names):
    return gzip.compress("".join(f"{number}\t{name}\t1\n" for number, name in enumerate(sorted(names))).encode())


@pytest.fixture
def common_crawl(monkeypatch):
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), CommonCrawl)) as server:
        names = ["com.de", "de.100", "de.shop", "dev.tools", "de-x.odd", "fr.xn--caf-dma", "uk.co.tea", "uk.org.jam"]
        vars(server).update(release="cc-2026", requests=[], troubles=[], graph=graph(*names))
        base = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("ZFSE_COMMON_CRAWL_RELEASES_URL", f"{base}/graphinfo.json")
        monkeypatch.setenv("ZFSE_COMMON_CRAWL_DATA_URL", base)
        monkeypatch.setenv("no_proxy", "*")
        yield server


def pending(workspace):
    assert workspace.run(until="zones").problems == []
    return [site["domainName"] for site in workspace.export("pending")]


def test_common_crawl_gives_the_names_of_each_suffix_once_a_release(workspace, common_crawl, download):
    assert download("de", ".FR", "co.uk", "--common-crawl")[0] == 0
    assert pending(workspace) == ["100.de", "shop.de", "tea.co.uk", "xn--caf-dma.fr"]
    assert not list(workspace.paths.zone_files.glob("*.part"))
    code, said = download("de", "--common-crawl")
    assert (code, "already" in said, len(common_crawl.requests)) == (0, True, 3)
    common_crawl.release, common_crawl.graph = "cc-2027", graph("de.neu", "de.shop")
    code, said = download("de", "fr", "--common-crawl")
    assert (code, "no names under .fr" in said) == (1, True)
    assert pending(workspace) == ["neu.de", "shop.de", "tea.co.uk", "xn--caf-dma.fr"]
    assert download("--common-crawl")[0] == 2


def test_common_crawl_is_resumed_within_a_command_and_by_the_next(workspace, common_crawl, download, pauses):
    common_crawl.troubles = [30, "busy", "busy"]
    code, said = download("de", "--common-crawl")
    assert (code, "limits the rate" in said, pauses, saved(workspace)) == (1, True, [240], {})
    assert download("de", "--common-crawl")[0] == 0
    assert common_crawl.requests[-1][1] == "bytes=30-"
    assert pending(workspace) == ["100.de", "shop.de"]


@pytest.mark.parametrize("spoil", [lambda b: b[:-4], lambda b: b[:-8] + bytes(8), lambda _: b"<html>", lambda _: b""])
def test_bad_graph_leaves_the_previous_list(workspace, common_crawl, download, spoil):
    download("de", "--common-crawl")
    before = saved(workspace)
    common_crawl.graph = spoil(graph(*(f"de.n{n}" for n in range(70_000))))
    code, said = download("de", "--common-crawl", "--force")
    assert (code, "thrown away" in said, saved(workspace)) == (1, True, before)
