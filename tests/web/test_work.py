import gzip
import io
import json
import socket
import time

import pytest

from tests.web.sample import site
from zfse import Workspace, ZfseError
from zfse.session import locked

ZONE = "/work/zones/upload"


def files(workspace):
    return sorted(path.name for path in workspace.paths.zone_files.iterdir())


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("../../config.toml", "config.toml"),
        ("C:\\\\Lists\\\\my sites.txt", "my-sites.txt"),
        ("..", "upload.txt"),
        (".hidden.bak", "hidden.bak.txt"),
    ],
)
def test_an_upload_stays_in_zone_files_under_a_name_that_is_loaded(workspace, server, given, stored):
    config = workspace.paths.config.read_text()
    assert server.owner.upload(ZONE, given, gzip.compress(b"a.test\n")).status == 303
    assert files(workspace) == [stored] and workspace.paths.config.read_text() == config
    assert workspace.run(until="zones").status.domains == 1


def test_an_upload_replaces_a_file_only_when_asked(workspace, server):
    for content, form in ((b"a.test", {}), (b"b.test", {}), (b"c.test", {"replace": "on"})):
        server.owner.upload(ZONE, "list.txt", content, **form)
    assert [(workspace.paths.zone_files / name).read_text() for name in files(workspace)] == ["b.test", "c.test"]
    server.owner.post("/work/zones/discard", file="list-2.txt")
    assert server.owner.post("/work/zones/discard", file="../config.toml").status == 400
    assert files(workspace) == ["list.txt"]


@pytest.mark.parametrize("path", [ZONE, "/work/roots/upload"])
@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0\xff"])
def test_a_file_without_names_is_refused_by_its_name(workspace, server, path, content):
    answer = server.owner.upload(path, "holiday.png", content)
    assert answer.status == 400 and "holiday.png" in answer.texts("[role=alert]")[0]
    assert files(workspace) == workspace.roots() == []


@pytest.mark.parametrize(("as_owner", "status"), [(True, b"413"), (False, b"403")])
def test_an_upload_is_refused_before_it_is_sent(server, as_owner, status):
    head = f"POST {ZONE} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000000\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall(f"{head}Authorization: Bearer {server.token * as_owner}\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


def test_an_upload_that_breaks_off_leaves_nothing(workspace, server):
    body = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\na.test\nb.te'
    sender = server.owner.sending({"Content-Type": "multipart/form-data; boundary=edge"})
    assert sender.request("POST", ZONE, body).status == 400
    assert files(workspace) == []


def test_due_work_follows_files_filters_and_visits(workspace):
    def due():
        return [(work.action, work.count) for work in workspace.work.due()]

    workspace.add_pages({"https://kept.test/": site("Kept")})
    assert due() == []
    workspace.zone("a.test", "b.test")
    assert due() == [("Load", 1)]
    workspace.run(until="zones")
    workspace.plugin(
        "@pre_crawl_filter\ndef one(d):\n    return True\n@post_crawl_filter\ndef two(p):\n    return True"
    )
    assert due() == [("Filter", 3), ("Judge", 1), ("Visit", 2)]


def test_a_run_that_cannot_start_says_why(workspace):
    with locked(workspace.paths), pytest.raises(ZfseError, match=r"did not start\. Another zfse"):
        workspace.work.start()


def test_only_the_owner_reads_the_problems_of_a_run(workspace, server):
    (workspace.paths.zone_files / "private.txt").write_bytes(b"\0\1\2")
    workspace.run(until="zones")
    assert "private.txt" in server.owner.get("/status").texts("#run")[0]
    assert "with problems" in server.get("/status").text and "private.txt" not in server.get("/status").text
    assert server.get("/api/status").json["run"]["state"] == "finished"


def test_a_link_cannot_put_words_on_a_page(server):
    assert "Call us" not in server.owner.get("/settings", said="Call us", seal="0").text


def test_a_preview_that_runs_out_of_time_says_so(workspace):
    workspace.add_pages({"https://a.test/": site("A")})
    assert workspace.settings.preview("").complete and not workspace.settings.preview("", seconds=-1).complete


def test_a_started_run_has_the_overrides_of_its_workspace(web, tmp_path):
    web.site("a.test", site("A"))
    (tmp_path / "config.toml").write_text(f"[General]\ndns_servers = {json.dumps(web.general['dns_servers'])}\n")
    workspace = Workspace(tmp_path, **web.general)
    workspace.zones.add_file("list.txt", io.BytesIO(b"a.test\n"))
    workspace.work.start()
    while workspace.work.running():
        time.sleep(0.05)
    assert workspace.status().outcomes == {"indexed": 1}
