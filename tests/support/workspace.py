"""A workspace with shortcuts for tests."""

import json
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from zfse import Workspace
from zfse.crawl.recorder import Recorder
from zfse.model import Fetch
from zfse.names import home_key, host_of, page_key
from zfse.pipeline import update_indexes
from zfse.reports import Job, JobKind, Report
from zfse.session import session
from zfse.store import sites

ZFSE = [sys.executable, "-m", "zfse"]

# Without a test web, names are asked of this socket, which never answers.
_DEAF = socket.socket(type=socket.SOCK_DGRAM)
_DEAF.bind(("127.0.0.1", 0))


def page(title, text="", description="", head=""):
    meta = f'<meta name="description" content="{description}">' if description else ""
    return f"<!doctype html><html><head><title>{title}</title>{meta}{head}</head><body><p>{text}</p></body></html>"


def cli(*arguments, cwd, **options):
    """Run the real command. Gives `.returncode`, `.stdout` and `.stderr`."""
    options = {"capture_output": True, "text": True, "timeout": 120, "input": ""} | options
    return subprocess.run([*ZFSE, *map(str, arguments)], cwd=cwd, **options)


class Sandbox(Workspace):
    def __init__(self, root: Path, general):
        super().__init__(root)
        self.root = root
        self.general = {"dns_servers": [f"127.0.0.1:{_DEAF.getsockname()[1]}"], **general}
        for folder in (self.paths.zone_files, self.paths.plugins):
            folder.mkdir(parents=True)
        self.configure()

    def configure(self, toml="", **general):
        """Replace config.toml. Keys of [General] add up over calls."""
        self.general |= general
        keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in self.general.items())
        self.paths.config.write_text(f"[General]\n{keys}\n{textwrap.dedent(toml)}")

    def zone(self, *names, file="test.txt", nameserver="ns1.dns.example"):
        """Replace a zone file that delegates these names."""
        soa = "test.\t900\tin\tsoa\ta.nic.test. hostmaster.nic.test. 1 1800 900 604800 900\n"
        lines = "".join(f"{name}.\t3600\tin\tns\t{nameserver}.\n" for name in names)
        (self.paths.zone_files / file).write_text(soa + lines)

    def plugin(self, source, name="mine"):
        header = "from zfse import Domain, Page, Rejected, indexer, post_crawl_filter, pre_crawl_filter, ranker"
        (self.paths.plugins / f"{name}.py").write_text(f"{header}\n{textwrap.dedent(source).strip()}\n")

    def add_pages(self, pages, headers=()):
        """Filter, store and index {url: html} as if it had just been fetched."""
        headers = [("content-type", "text/html; charset=utf-8"), *dict(headers).items()]
        with session(self.config) as work:
            work.screen.follow_filters()
            reports = []
            for url, html in pages.items():
                site = sites.owner(work.store, host_of(url))
                if domain := work.screen.admit([site]).get(site):
                    home = page_key(url) == home_key(site)
                    fetch = Fetch(url, 200, headers, html.encode(), time.time())
                    reports.append(
                        Report(
                            Job(domain) if home else Job(domain, JobKind.PAGE, url),
                            work.judge.capture(domain, fetch, home=home),
                        )
                    )
            Recorder(work).record(reports, last=True)
            update_indexes(work)

    def found(self, query, **options):
        """The sites of a search's results, in order."""
        return [result.document.site for result in self.search(query, **options)]

    def cli(self, *arguments, **options):
        return cli(*arguments, cwd=self.root, **options)

    def start(self, *arguments, **options):
        """Start the real command and let it run."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([*ZFSE, *map(str, arguments)], cwd=self.root, stdin=subprocess.DEVNULL, **options)
