import gzip
import zipfile
from io import BufferedReader, BytesIO, RawIOBase

import pytest
from warcio import ArchiveIterator

from tests.support.workspace import Sandbox, page
from zfse import ZfseError
from zfse.archives.warc import DamagedArchive, read_warc


def record(url, body, *headers, status=200, date="2024-05-01T10:00:00Z", kind="response", media="text/html"):
    body = body.encode() if isinstance(body, str) else body
    head = "".join(f"{line}\r\n" for line in [f"HTTP/1.1 {status} X", f"Content-Type: {media}", *headers, ""])
    block = head.encode("latin-1") + body
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\nContent-Length: {len(block)}"
    return f"WARC/1.0\r\n{fields}\r\n\r\n".encode() + block + b"\r\n\r\n"


def archive(workspace, *records, name="pages.warc"):
    (workspace.root / name).write_bytes(b"".join(records))
    return workspace.root / name


def titles(workspace):
    return {entry["url"]: entry["title"] for entry in workspace.export()}


def home(name, title="Boats", **options):
    return record(f"https://{name}/", page(title, "A wooden dinghy"), **options)


@pytest.mark.parametrize(
    "pack", [b"".join, lambda records: b"".join(map(gzip.compress, records)), lambda r: gzip.compress(b"".join(r))]
)
def test_pages_go_through_the_filters_into_the_index(workspace, pack):
    records = [
        record("https://a.test/", "GET", kind="request"),
        record("<https://www.a.test/>", page("Boats", "A wooden dinghy"), "X-Odd: \xff"),
        record("https://a.test/oars", page("Oars", "Ash is best")),
        record("https://a.test/logo.png", "PNG", media="image/png"),
        record("https://a.test/robots.txt", page("Robots")),
        record("https://sale.test/", "<h1>This domain is for sale</h1>"),
        record("https://shy.test/", page("Shy"), "X-Robots-Tag: noindex"),
        record("http://[/", page("Broken")),
        record("dns:a.test", "1.2.3.4"),
        home("gone.test", status=404),
    ]
    assert workspace.import_warc(archive(workspace, pack(records))) == 4
    assert workspace.status().outcomes == {"noindex": 1, "parked": 1, "indexed": 1}
    assert titles(workspace) == {"https://www.a.test/": "Boats", "https://a.test/oars": "Oars"}
    assert workspace.found("dinghy") == ["a.test"]


def test_bodies_are_taken_as_they_came_over_the_wire(workspace):
    workspace.configure(content_read_limit_in_bytes=1_000)
    packed = gzip.compress(page("Boats", "dinghy " + " " * 5_000_000 + "beyond").encode())
    chunked = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in (packed[:9], packed[9:], b""))
    headers = "Transfer-Encoding: chunked", "Content-Encoding: gzip"
    workspace.import_warc(archive(workspace, record("https://a.test/", chunked, *headers)))
    assert (workspace.found("dinghy"), workspace.found("beyond")) == (["a.test"], [])


@pytest.mark.parametrize(
    "move",
    [
        record("http://a.test/", "", "Location: https://www.a.test/en/", status=301),
        record("https://www.a.test/", '<meta http-equiv=refresh content="0;url=/en/">'),
    ],
)
def test_home_page_is_where_the_root_redirects(workspace, move):
    workspace.import_warc(archive(workspace, move, record("https://www.a.test/en/", page("Boats", "dinghy"))))
    (result,) = workspace.search("dinghy")
    assert (result.document.home, result.document.url) == (True, "https://www.a.test/en/")


def test_older_capture_never_replaces_a_newer_one(workspace):
    old, new = home("a.test", "Old", date="2020-01-01T00:00:00Z"), home("a.test", "New")
    assert workspace.import_warc(archive(workspace, new, old)) == 1
    assert workspace.import_warc(archive(workspace, old)) == 0
    assert titles(workspace) == {"https://a.test/": "New"}


def test_blocked_and_filtered_sites_are_not_taken(workspace):
    workspace.configure('[[PreCrawlFilters]]\ntype = "builtin.block_list"\ndomains = ["b.test"]')
    workspace.block("c.test")
    assert workspace.import_warc(archive(workspace, home("a.test"), home("b.test"), home("c.test"))) == 1


def test_imported_site_is_fetched_only_once_a_zone_names_it(web, workspace):
    web.site("a.test", page("Live", "A new dinghy"))
    workspace.import_warc(archive(workspace, home("a.test")))
    workspace.run()
    assert web.requests("a.test") == [] and workspace.why("a.test").next_visit is None
    workspace.zone("a.test")
    workspace.run(until="zones")
    assert workspace.why("a.test").next_visit is not None


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (home("a.test") + home("b.test")[:-30], "is cut short"),
        (home("a.test") + home("b.test")[:40], "is cut short"),
        (gzip.compress(home("a.test")) + gzip.compress(home("b.test"))[:-30], "is cut short"),
        (gzip.compress(home("a.test")) + b"\x1f\x8b\x08" + b"\0" * 7 + b"\xff" * 50, "is damaged"),
        (home("a.test") + b"nonsense\r\n", "is damaged"),
    ],
)
def test_damaged_archive_is_named_and_other_pages_are_kept(workspace, data, fault):
    files = archive(workspace, data, name="bad.warc"), archive(workspace, home("c.test"))
    with pytest.raises(ZfseError, match=f"bad.warc {fault}"):
        workspace.import_warc(*files)
    assert set(titles(workspace)) == {"https://a.test/", "https://c.test/"}


@pytest.mark.parametrize(("data", "fault"), [(b"<html>", "is not a WARC file"), (b"", "is empty")])
def test_other_files_are_refused(workspace, data, fault):
    with pytest.raises(ZfseError, match=fault):
        workspace.import_warc(archive(workspace, data))


@pytest.mark.parametrize("compress", [False, True])
def test_export_reads_back_to_the_same_sites_and_pages(workspace, tmp_path, compress):
    (workspace.paths.zone_files / "list.txt").write_text("blog.b.test\n")
    workspace.run(until="zones")
    latin = "<title>Café</title>".encode("latin-1")
    records = [
        record("https://a.test/", "", "Location: /en/", status=302),
        record("https://a.test/en/", gzip.compress(latin), "Content-Encoding: gzip", media="text/html; charset=latin1"),
        record("https://a.test/é?q=1", page("Inner"), "X-Name: Zo\xeb"),
        home("blog.b.test"),
    ]
    workspace.import_warc(archive(workspace, *records))
    out = BytesIO()
    workspace.export_to(out, "warc", compress=compress)

    bodies = [read.content_stream().read() for read in ArchiveIterator(BytesIO(out.getvalue()), check_digests="raise")]
    assert len(bodies) == 4 and bodies[1] == latin
    copy = Sandbox(tmp_path / "copy", {})
    assert copy.import_warc(archive(copy, out.getvalue())) == 3
    assert list(copy.export()) == list(workspace.export()) and copy.status() == workspace.status()
    assert copy.search("café")[0].document.home
    copy.close()


class Endless(RawIOBase):
    def __init__(self, start, repeated):
        self.start, self.repeated, self.given = start, repeated, 0

    def readable(self):
        return True

    def readinto(self, buffer):
        data, self.start = self.start or self.repeated * (len(buffer) // len(self.repeated)), b""
        buffer[: len(data)] = data
        self.given += len(data)
        assert self.given < 1 << 20
        return len(data)


@pytest.mark.parametrize("start", [b"WARC/", b"WARC/1.0\r\nWARC-Type: ", home("a.test"), home("a.test")[:-4]])
@pytest.mark.parametrize("repeated", [b"a", b"X: y\r\n", b" more\r\n"])
def test_headers_without_end_are_refused_at_once(start, repeated):
    with pytest.raises(DamagedArchive, match="is damaged"):
        list(read_warc(BufferedReader(Endless(start, repeated), 1 << 16), 1 << 20))


def test_a_response_with_a_huge_header_costs_only_itself(workspace):
    huge = record("https://big.test/", page("Big"), "X-Long: " + "a" * 3_000_000)
    assert workspace.import_warc(archive(workspace, huge, home("a.test"))) == 1


def test_a_wacz_gives_the_pages_of_its_archives_and_another_zip_is_described(workspace):
    with zipfile.ZipFile(wacz := workspace.root / "pages.wacz", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("datapackage.json", "{}")
        zipped.writestr("archive/one.warc.gz", gzip.compress(home("a.test")))
        zipped.writestr("archive/two.warc", home("b.test", "Oars"))
    assert workspace.import_warc(wacz) == 2
    with zipfile.ZipFile(other := workspace.root / "other.zip", "w") as zipped:
        zipped.writestr("index.html", "<p>Boats")
    with pytest.raises(ZfseError, match=r"without a WARC: it holds index\.html"):
        workspace.import_warc(other)
    with pytest.raises(ZfseError, match="zip file that cannot be read"):
        workspace.import_warc(archive(workspace, wacz.read_bytes()[:-40]))
