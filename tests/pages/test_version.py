"""Stored readings are trusted for as long as the reader's version stays the same."""

import hashlib
from pathlib import Path

import msgspec

from zfse.model import Domain, Fetch
from zfse.pages.reader import read_page
from zfse.pages.version import VERSION

SAMPLES = Path(__file__).with_name("samples")
# A released version's line never changes.
DIGESTS = {
    1: "8ed96f15e55571f4",
}


def reading(sample):
    headers = [("content-type", "text/html")]
    fetch = Fetch(f"https://site.test/{sample.name}", 200, headers, sample.read_bytes(), 1_800_000_000)
    page = read_page(Domain("site.test"), fetch, home=sample.stem == "shop")
    found = {name: getattr(page, name) for name in page.__struct_fields__ if name not in ("domain", "parse")}
    return {name: value for name, value in found.items() if value}


def test_what_the_reader_finds_changes_only_with_its_version():
    readings = [reading(sample) for sample in sorted(SAMPLES.glob("*.html"))]
    digest = hashlib.sha256(msgspec.json.encode(readings, order="sorted")).hexdigest()[:16]
    assert DIGESTS.get(VERSION) == digest, f"Raise VERSION in zfse/pages/version.py, and record {digest} for it here."
