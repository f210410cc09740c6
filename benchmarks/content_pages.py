"""Pages with their true main content and date, as WCXB publishes them: ID.html beside ID.json."""

import hashlib
import json
import re
import sys
from collections import Counter
from typing import NamedTuple

from zfse.model import Domain, Fetch
from zfse.names import host_of, site_of


class Example(NamedTuple):
    kind: str
    domain: Domain
    fetch: Fetch
    content: str
    published: str

    @property
    def held_out(self):
        """A third of the sites, on which nothing is trained or tuned."""
        return int(hashlib.sha256(self.domain.name.encode()).hexdigest(), 16) % 3 == 0


def examples(folder):
    for file in sorted(folder.glob("*.json")):
        try:
            entry = json.loads(file.read_text())
        except ValueError as error:
            print(f"Left out {file.name}: {error}", file=sys.stderr)
            continue
        url, truth = entry.get("url") or f"https://{file.stem}.example/page", entry["ground_truth"]
        body, headers = file.with_suffix(".html").read_bytes(), [("content-type", "text/html; charset=utf-8")]
        kind = entry["_internal"]["page_type"]
        yield Example(
            kind["primary"] if isinstance(kind, dict) else kind,
            Domain(site_of(host_of(url))),
            Fetch(url, 200, headers, body, file.stat().st_mtime),
            truth.get("main_content") or "",
            truth.get("publish_date") or "",
        )


def words(text):
    return re.findall(r"\w+", text.lower())


def word_f1(found, truth):
    found, truth = Counter(words(found)), Counter(words(truth))
    total = found.total() + truth.total()
    return 2 * (found & truth).total() / total if total else 1.0
