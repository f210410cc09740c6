import bz2
import gzip
import io
import lzma
import random
import tarfile
import tempfile
import zipfile
from pathlib import Path

import dns.zone
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse import ZfseError
from zfse.lists import text as list_text
from zfse.zones import sorting
from zfse.zones.listing import delegation, read_file

SOA = "dev.\t900\tin\tsoa\ta.nic.dev. admin.nic.dev. 7 1800 900 604800 900\n"
CZDS = (
    f"{SOA}"
    "0fshhkdb8ejpkcu1uijqtsogr98lr498.dev.\t900\tin\tnsec3\t1 1 0 - 0VDS2DMJHK5VGVKS8JI3CIF65NNQPSBK NS DS\n"
    "alpha.dev.\t300\tin\tds\t2371 13 2 4F7A\n"
    "alpha.dev.\t300\tin\tns\tns2.host.example.\n"
    "alpha.dev.\t300\tin\tns\tns1.host.example.\n"
    "alpha.dev.\t300\tin\trrsig\tNS 8 2 300 20250916 20250826 8148 dev. Kkdc\n"
    "dev.\t300\tin\tns\ta.nic.dev.\n"
    "ns.uni.edu.dev.\t300\tin\ta\t192.0.2.1\n"
    "orphan.dev.\t300\tin\tds\t1 13 2 4F7A\n"
    "uni.edu.dev.\t300\tin\tns\tns.uni.edu.dev.\n"
    f"{SOA}"
)
DOMAINS = {"alpha.dev": (("ns1.host.example", "ns2.host.example"), True), "uni.edu.dev": (("ns.uni.edu.dev",), False)}


def listings(content, name="zone"):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as scratch:
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)
        found = {}
        for listing in read_file(Path(folder, name), name, scratch, lambda position: None):
            pairs = [pair for batch in listing.batches(7) for pair in zip(*batch, strict=True)]
            assert [name for name, _ in pairs] == sorted(dict(pairs))
            found[listing.name] = {name: delegation(evidence) for name, evidence in pairs}
        return found


def read(content):
    [domains] = listings(content).values()
    return domains


def tar(members):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


PACKINGS = {
    "gzip": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda data: zipped({"dev.txt": data, "__MACOSX/._dev.txt": b"\0\5"}),
    "tar.gz": lambda data: gzip.compress(tar({"./zones/dev.txt": data})),
    "zip of gzip": lambda data: zipped({"dev.txt.gz": gzip.compress(data)}),
}
BIND = """\
$TTL 1d
$ORIGIN DEV.
@ IN SOA a.nic admin.nic ( 7 ; serial
        1800 900
        604800 900 )
        NS a.nic
note    TXT "not a (comment; really"
ALPHA   NS NS1.HOST.EXAMPLE.
        IN 1h30m NS ns2.host.example. ; the second
        DS ( 2371 13 2
             4F7A )
$ORIGIN edu
uni     NS ns.uni
"""


@pytest.mark.parametrize(
    "text",
    [
        CZDS,
        CZDS.replace("\n", "\r\n"),
        CZDS.replace("\n", "\r"),
        "\ufeff" + CZDS.rstrip(),
        CZDS.upper().replace("\t", " \t\t"),
        "".join(f"  {line}\n\n" for line in CZDS.splitlines()),
        "".join(reversed(CZDS.splitlines(True))) * 2,
        f"\n; <<>> DiG 9.18 <<>> dev AXFR\n;; global options: +cmd\n{CZDS};; XFR size: 11 records\n",
        CZDS.replace(SOA, ""),
        CZDS.replace(".\t", "\t").replace(".\n", "\n"),
        BIND,
    ],
    ids=["czds", "crlf", "cr", "bom", "upper", "indented", "unsorted", "dig", "no-soa", "no-final-dots", "bind"],
)
def test_layouts_of_one_zone_read_alike(text, caplog):
    assert read(text) == DOMAINS
    assert not caplog.records


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_packed_files_are_told_by_content(pack):
    assert listings(pack(CZDS.encode())) == {"dev": DOMAINS}


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
@pytest.mark.parametrize("missing", [4, 100])
def test_truncated_archive_is_an_error_that_names_it(pack, missing):
    with pytest.raises(ZfseError, match=r"dev\.bin is truncated or damaged"):
        listings(pack(CZDS.encode())[:-missing], "dev.bin")


def test_checksum_after_a_tar_is_checked():
    packed = gzip.compress(tar({"dev.txt": CZDS.encode()}) + bytes(1 << 20))
    with pytest.raises(ZfseError, match="damaged"):
        read(packed[:-8] + bytes(8))


def test_zip_member_without_a_name_is_read():
    assert read(zipped({"?": CZDS.encode()}).replace(b"\0?", b"\0\0")) == DOMAINS


def test_archive_gives_each_of_its_zones_and_lists(caplog):
    members = {"dev.txt": CZDS.encode(), "more.csv": b"1,beta.org\n", "README": b"Some zones\n"}
    assert listings(zipped(members), "all.zip") == {"dev": DOMAINS, "all/more.csv": {"beta.org": ((), False)}}
    assert "all.zip/README holds no zone records" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "alpha.org\nxn--bcher-kva.de\n",
        "# mine\n\n  ALPHA.org.  \nhttps://www.Bücher.de/a?b=1,2;3#c\nalpha.org # again",
        "1,alpha.org\n2,bücher.de\n",
        "#N/A,alpha.org\n2,bücher.de\n#3,off.org\n",
        "Rank;Domain;Score\n1;alpha.org;1,5\n;;\n2;bücher.de;2.5\n",
        'Exported from tool.example\n\nHost,Domain\nns.host.example,"alpha.org"\nns.host.example,bücher.de\n',
        "My sites\nalpha.org - a fine one\nbücher.de\n",
        "- alpha.org\n- bücher.de\n",
        "alpha.org, bücher.de\n",
        "0.0.0.0 alpha.org\n0.0.0.0\tbücher.de\n",
        'title\tsite\n"A, ""B"""\talpha.org\n"stray\tbücher.de\n',
        '"Nom de domaine";"Date de retrait du WHOIS"\n"alpha.org";""\n"gone.fr";"01-02-2020"\n"bücher.de";\n',
    ],
)
def test_lists_as_people_write_them(text, caplog):
    assert list(read(text)) == ["alpha.org", "xn--bcher-kva.de"]
    assert not caplog.records


def test_unreadable_lines_are_counted_and_the_first_shown(caplog):
    bad = ["what is this", "a..b.dev. 1 in ns x.example.", "c.dev. 1 in ns", "\x1b[2J", f"{'x' * 64}.dev. 1 in ns x.y."]
    assert read(CZDS + "\n".join(bad)) == DOMAINS
    assert caplog.messages == [
        "zone: skipped 5 unreadable lines.",
        "  zone, line 12: what is this",
        "  zone, line 13: a..b.dev. 1 in ns x.example.",
        "  zone, line 14: c.dev. 1 in ns",
    ]


def test_line_numbers_stay_right_across_chunks(caplog):
    lines = [f"d{n}.dev.\t1\tin\tns\tns.host.example.\n" for n in range(9_000)]
    lines[7_000] = "oops\n"
    assert len(read("".join(lines))) == 8_999
    assert "zone, line 7001: oops" in caplog.text


def test_list_entries_that_name_no_site_are_unreadable(caplog):
    assert list(read("alpha.org\n192.0.2.1\nlocalhost\nme@mail.example\n1.5\n")) == ["alpha.org"]
    assert "skipped 4 unreadable lines" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "zone holds nothing"),
        ("just some words\n", "zone holds no zone records or domain names"),
        ("alpha.org\n".encode("utf-16-le"), "not UTF-8"),
        ("; Transfer failed.\n", "only a failed zone transfer"),
        (f"{SOA}$INCLUDE /etc/passwd\n", r"line 2: \$INCLUDE"),
        ("@ IN SOA a b 1 2 3 4 5\nx NS a.example.\n", r"\$ORIGIN"),
        (f"{SOA}x.dev. TXT ( a\n" + "y.dev. 1 in ns a.example.\n" * 5_000, r'line 2: "\(" is never closed'),
        (CZDS.replace("\t", ","), "holds no zone records"),
        ("x" * 3_000_000, "a line of over"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a.org"))))), "Unpack it first"),
    ],
    ids=range(10),
)
def test_files_that_cannot_be_used_say_why(content, message):
    with pytest.raises(ZfseError, match=message):
        read(content)


def test_shuffled_zone_merges_across_many_runs(monkeypatch):
    monkeypatch.setattr(list_text, "_CHUNK", 2_000)
    monkeypatch.setattr(sorting, "RUN", 300)
    expected = {f"d{n}.dev": (tuple(f"ns{k}.example" for k in range(n % 6 + 1)), n % 5 == 0) for n in range(2_000)}
    lines = [f"{name}. 1 in ns {host}.\n" for name, (hosts, _) in expected.items() for host in hosts]
    lines += [f"{name}. 1 in ds 1 2 3 AB\n" for name, (_, signed) in expected.items() if signed]
    assert read(SOA + "".join(sorted(lines))) == expected
    random.Random(1).shuffle(lines)
    assert read(SOA + "".join(lines)) == expected


def test_odd_nameserver_reads_alike_in_any_layout():
    line = "a.dev. 1 in ns ns..example.\n"
    assert read(line) == read(f"; a comment\n{line}") == {"a.dev": (("ns..example",), False)}


def test_endless_nameservers_are_capped():
    hosts = [f"ns{n:04}.host.example" for n in range(5_000)]
    assert read("".join(f"a.dev. 1 in ns {host}.\n" for host in hosts[::-1])) == {"a.dev": (tuple(hosts[:32]), False)}


RECORDS = st.tuples(
    st.sampled_from(["", "@", "a", "A", "b.c", "in", "ns", "300", "a.dev.", "x-1.dev.", "p.q.r.dev.", "b.c.DEV."]),
    st.sampled_from(["", "300", "IN", "300 IN", "in 300", "1h IN"]),
    st.sampled_from(
        [
            *["NS ns1", "NS ns2.host.example.", "ns NS3.example.", "NS ( ns4.example.\n )", "NS @", "A 192.0.2.1"],
            *[f"DS 1 8 1 {'ab' * 20}", 'TXT "NS ; ( \\" x"', "NSEC z NS DS", "MX ( 1 ; NS\nns )", "TYPE999 \\# 0"],
        ]
    ),
    st.sampled_from(["", "", " ; NS x", "\n", "\n$ORIGIN sub.dev.", "\n$ORIGIN dev.", "\n; ("]),
)
COMMON_RECORDS = st.tuples(
    st.sampled_from(["a.dev.", "b.c.dev."]),
    st.just("300\tin"),
    st.sampled_from(["ns\tns1.example.", "ns\tns2.example.", "a\t192.0.2.1"]),
    st.just(""),
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(RECORDS | COMMON_RECORDS, max_size=14), st.integers(10, 200))
def test_reader_agrees_with_dnspython(records, chunk):
    text = f"$ORIGIN dev.\n$TTL 60\n{SOA}" + "".join(f"{o}\t{ttl}\t{data}{end}\n" for o, ttl, data, end in records)
    expected = {}
    for name, node in dns.zone.from_text(text, "dev.", relativize=False, check_origin=False).items():
        kinds = {records.rdtype.name: records for records in node}
        if "NS" in kinds and (owner := name.to_text(True).lower()) != "dev":
            expected[owner] = tuple(sorted(ns.target.to_text(True).lower() for ns in kinds["NS"])), "DS" in kinds
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(list_text, "_CHUNK", chunk)
        assert read(text) == expected
