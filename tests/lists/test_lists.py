"""Each list gives the same sites in zone-files/, as exclude.txt and as roots.txt."""

import json
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse import ZfseError
from zfse.lists import text as list_text
from zfse.lists.patterns import NamePatterns
from zfse.lists.roots import add_roots, root_targets
from zfse.names import without_www
from zfse.zones.listing import read_file

SITES = ["alpha.org", "beta.co.uk", "shop.de"]
LISTS = {
    "plain": "alpha.org\nbeta.co.uk\nshop.de",
    "several a line": "alpha.org beta.co.uk\nshop.de a remark\n",
    "numbered": "My sites\n\n1. alpha.org\n2) [Beta](https://beta.co.uk/)\n3. The shop https://shop.de/\n",
    "vertices": "7\tde.shop\t1\n8\torg.alpha\t12\n9\tuk.co.beta\t1\n",
    "ranks": "#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\t#n_hosts\n"
    + "".join(f"1\t3.2E7\t1\t0.01\t{name}\t3\n" for name in ("org.alpha", "uk.co.beta", "de.shop")),
    "reversed": "de.shop\norg.alpha\nuk.co.beta\n",
    "ranked and counted": "1\talpha.org\t5\n2\tbeta.co.uk\t4\n3\tshop.de\t1\n",
    "hosts": """# hosts
127.0.0.1 localhost
127.0.0.1\tlocalhost.localdomain local
255.255.255.255 broadcasthost
::1 ip6-localhost ip6-loopback
fe80::1%lo0 localhost
0.0.0.0 0.0.0.0
0.0.0.0 alpha.org www.alpha.org beta.co.uk # not.this.org
::  shop.de#nor.this.org
""",
    "adblock": """[Adblock Plus 2.0]
! Homepage: https://lists.example/ by someone.example
||alpha.org^
||beta.co.uk^$third-party,domain=~other.example|more.example
|https://shop.de/|
@@||good.example^
||gone.example^$badfilter
||part.example/ads/*$script
||*.com^$popup,domain=x.example
||org.
news.example##.banner
news.example,more.example#@#.ad > a[href="https://x.example/"]
news.example#?#div:has(> .ad)
##.sponsored
/ads/
/banner/*/img^
.com/ads/
-advert-
&ad_type=
""",
    "ublacklist": """---
name: Spam
homepage: https://lists.example/
---
*://*.alpha.org/*
*://beta.co.uk/*  # why
https://www.shop.de/*
*://platform.example/@spammer/*
@*://good.example/*
@1*://*.fine.example/*
title/buy now/i
title *= "casino"
""",
    "json": json.dumps(["alpha.org", "https://beta.co.uk/", "SHOP.de"]),
    "json objects": json.dumps([{"name": "Node.js", "url": f"https://{s}/", "tags": ["a.b"]} for s in SITES], indent=1),
    "json object": json.dumps({"name": "lists.example", "version": 3, "list": SITES, "types": ["domain"]}, indent=1),
    "json lines": "".join(json.dumps({"domainName": s, "nameservers": ["ns.host.example"]}) + "\n" for s in SITES),
    "json and a line": '[\n"alpha.org",\n"beta.co.uk"\n]\nhttps://shop.de/\n',
    "pasted json": f"```json\n// mine\n{json.dumps(SITES)}\n```\n",
    "long cells": 'Notes,URL,More\n"a\nx.io",alpha.org,"a ""b""\n\nc"\n,beta.co.uk,\n"one",shop.de,"y\nz.io"\n',
    "header": "domain\nalpha.org\nbeta.co.uk\nshop.de\n",
    "csv": 'sep=;\nAdded;Domain;Score;Why\n01.02.2024;alpha.org;1.5;\n;;;\n;beta.co.uk;2;"x.example; no"\n;shop.de;;!',
    "name and url": "Name,URL\nBooking.com,https://alpha.org/\nNode.js,https://beta.co.uk/\nLast.fm,shop.de\n",
    "site name": "Site name\tWebsite\nBooking.com\talpha.org\n!Wow\tbeta.co.uk\nOdd.one\t\nA shop\tshop.de\n",
    "no header": "Booking.com,https://alpha.org/\nNode.js,https://beta.co.uk/\nLast.fm,https://shop.de/\n",
    "url and name": "https://alpha.org/,Booking.com\nhttps://beta.co.uk/,My blog\nhttps://shop.de/,Shop\n",
    "markdown": "| Name | URL |\n|---|---|\n| A.js | https://alpha.org/ |\n| B | beta.co.uk |\n| C | shop.de |\n",
}


def in_zone_files(path):
    with tempfile.TemporaryFile() as scratch:
        [listing] = read_file(path, path.name, scratch, lambda position: None)
        return [name for batch in listing.batches(1_000) for name in batch.names]


def blocked_by(path):
    patterns = NamePatterns()
    patterns.add_file(path)
    return sorted([*patterns._domains, *patterns._patterns, *patterns._url_patterns])


def as_roots(path):
    return sorted({without_www(target.host) for target in root_targets(path)})


@pytest.fixture
def file(tmp_path):
    return tmp_path / "list.txt"


@pytest.mark.parametrize("form", LISTS)
def test_each_form_gives_the_same_sites_everywhere(file, form, caplog):
    for encoding, line_end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
        file.write_text(LISTS[form], encoding, newline=line_end)
        assert (in_zone_files(file), blocked_by(file), as_roots(file)) == (SITES,) * 3
    assert not caplog.records


@pytest.mark.parametrize("form", LISTS)
def test_a_root_can_be_added_to_any_form(file, form):
    file.write_text(LISTS[form], "utf-16")
    assert add_roots(file, ["new.net/a", "alpha.org"]) == ["https://new.net/a"]
    assert "https://new.net/a" in [target.url for target in root_targets(file)]
    assert as_roots(file) == sorted([*SITES, "new.net"])


def test_roots_keep_their_paths(file):
    for others in ("", "b.org\nc.org\n", "Name,URL\nB,b.org\nC,c.org\n"):
        file.write_text(f"{others}https://a.org/x,y\n")
        assert root_targets(file)[-1].url == "https://a.org/x,y"
    file.write_text('Domain,URL,Notes\na.org,https://a.org/links,good\nb.org,"https://b.org/x,y",\n')
    assert [target.url for target in root_targets(file)] == ["https://a.org/links", "https://b.org/x,y"]


def test_patterns_of_block_lists_and_own_entries_below_a_pasted_one(file):
    rules = [
        "*://*.xyz/*",
        "*://*.pins.*/*",
        r"/^https?:\/\/spam\d/",
        r"/JUNK\./i",
        "! pasted",
        "/ads/",
        "||ad*.x.org^",
    ]
    file.write_text("\n".join([*rules, "*casino*", r"/^\d{4}\./", "mine.org  # why", ".top"]))
    patterns = NamePatterns()
    patterns.add_file(file)
    drops = "a.xyz pins.de spam1.org myjunk.org ads.x.org casinos.org 1234.org mine.org a.top".split()  # noqa: SIM905
    assert list(filter(patterns.match, [*drops, "roads.org", "x.org", "spam.org", "pinsel.de"])) == drops


@pytest.mark.parametrize("read", [in_zone_files, blocked_by, as_roots])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alpha.org\nbeta.org\norg.gamma\norg.epsilon\n", r'both names such as "alpha\.org" and reversed'),
        ('[\n"alpha.org",\n"beta.o', "line 3: its JSON is cut short"),
        ('["alpha.org"', "its JSON is cut short"),
    ],
)
def test_a_file_that_cannot_be_read_for_certain_says_why(file, read, text, message):
    file.write_text(text)
    with pytest.raises(ZfseError, match=message):
        read(file)


def test_names_that_start_like_a_top_level_domain_are_not_turned(file):
    file.write_text("blog.google\ncom.br\nde.wikipedia.org\nshop.exmaple\n")
    assert blocked_by(file) == ["blog.google", "com.br", "de.wikipedia.org", "shop.exmaple"]
    file.write_text("com.au\ncom.br\n")
    assert blocked_by(file) == ["com.au", "com.br"]
    file.write_text("com.google\ncom.youtube\n")
    assert blocked_by(file) == ["google.com", "youtube.com"]


def test_json_on_one_line_may_be_longer_than_any_line(file, monkeypatch):
    monkeypatch.setattr(list_text, "_CHUNK", 100)
    monkeypatch.setattr(list_text, "_LONGEST_LINE", 50)
    names = sorted(f"site{n}.org" for n in range(500))
    for value in (names, {"domains": names}, [{"url": name} for name in names]):
        file.write_text(json.dumps(value))
        assert in_zone_files(file) == names


PIECES = [*'|^$#!@*/.,;:"[]{}- \t\n', "||", "\n", "a.org", "org.a", "https://", "0.0.0.0 ", "Domain", "URL", "é", "1"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_sites_or_a_message(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "any.txt"
    file.write_text(text, "utf-8")
    for read in (in_zone_files, blocked_by, as_roots):
        try:
            assert all(name and name == name.strip() for name in read(file))
        except ZfseError as error:
            assert "any.txt" in str(error)
