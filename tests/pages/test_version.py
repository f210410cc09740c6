"""Stored readings are trusted for as long as the reader's version and the names of the facts stay the same."""

import hashlib
import json
from pathlib import Path

import msgspec

from zfse.model import Domain, Fetch
from zfse.pages.reader import read_page
from zfse.pages.version import VERSION

SAMPLES = Path(__file__).with_name("samples")
RECORD = SAMPLES / "digests.json"


def reading(sample):
    headers = [("content-type", "text/html")]
    fetch = Fetch(f"https://site.test/{sample.name}", 200, headers, sample.read_bytes(), 1_800_000_000)
    return read_page(Domain("site.test"), fetch, home=sample.stem == "shop")


def digest(pages, name):
    values = [getattr(page, name) for page in pages]
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:12]


def digests():
    pages = [reading(sample) for sample in sorted(SAMPLES.glob("*.html"))]
    return {name: digest(pages, name) for name in pages[0].__struct_fields__ if name not in ("domain", "parse")}


def test_what_the_reader_finds_changes_only_with_its_version():
    record, found = json.loads(RECORD.read_text()), digests()
    assert record["version"] == VERSION, f"Record the new version's output: python {__file__}"
    changed = [name for name, recorded in record["digests"].items() if found.get(name, recorded) != recorded]
    assert not changed, f"Raise VERSION in zfse/pages/version.py, and record the output: python {__file__}"


if __name__ == "__main__":
    RECORD.write_text(json.dumps({"version": VERSION, "digests": digests()}, indent=2) + "\n")
