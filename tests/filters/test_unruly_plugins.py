"""A plugin that exits, hangs or prints."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.filters.test_plugins import garden
from zfse import ConfigError, ZfseError

STAGES = {"pre_crawl_filter": "item.name", "post_crawl_filter": "item.domain.name"}
MISDEEDS = {
    "exit": ("sys.exit(3)", "SystemExit: 3"),
    "loop": ("while True: pass", "took more than"),
    "regex": ("re.match('(a+)+$', 'a' * 99 + 'b')", "took more than"),
    "retry": ("while True:\n            try: time.sleep(60)\n            except: pass", "took more than"),
}


@pytest.fixture
def misbehave(workspace, monkeypatch):
    def install(stage, misdeed):
        workspace.add_pages(garden(5))
        monkeypatch.setattr("zfse.filters.time_limit.TICK", 0.02)
        body = f"    if {STAGES[stage]} == 'site1.test':\n        {misdeed}\n    return True"
        workspace.plugin(f"import re, sys, time\n@{stage}\ndef unruly(item):\n{body}")

    return install


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_it_costs_one_item(workspace, misbehave, stage, misdeed):
    code, detail = MISDEEDS[misdeed]
    misbehave(stage, code)
    handler = signal.getsignal(signal.SIGALRM)
    assert workspace.run().status.outcomes == {"plugin_error": 1, "indexed": 4}
    assert "mine.py, line" in workspace.why("site1.test").detail and detail in workspace.why("site1.test").detail
    assert signal.getsignal(signal.SIGALRM) is handler


def test_a_loop_ends_on_another_thread_too(workspace, misbehave):
    misbehave("post_crawl_filter", MISDEEDS["loop"][0])
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(workspace.run).result().status.outcomes == {"plugin_error": 1, "indexed": 4}


def test_many_slow_items_are_no_fault(workspace, monkeypatch):
    monkeypatch.setattr("zfse.filters.time_limit.TICK", 0.02)
    workspace.zone(*[f"s{n}.test" for n in range(20)])
    workspace.plugin("import time\n@pre_crawl_filter\ndef slow(domain):\n    return not time.sleep(0.015)")
    assert workspace.run(until="zones").status.outcomes == {"pending": 20}


def test_exit_elsewhere_is_an_error_with_its_line(workspace):
    workspace.add_pages(garden(2))
    workspace.plugin("@ranker\ndef leaves(candidates, query):\n    raise SystemExit(0)")
    workspace.configure('[[Rankers]]\ntype = "plugin.leaves"')
    with pytest.raises(ZfseError, match=r"mine\.py, line 4: .*sys\.exit\(0\)"):
        workspace.search("roses")
    workspace.plugin("raise SystemExit")
    with pytest.raises(ConfigError, match=r"mine\.py, line 2: .*sys\.exit"):
        workspace.run()


def test_nothing_printed_reaches_standard_output(workspace):
    workspace.add_pages(garden(2))
    (workspace.paths.plugins / "_talk.py").write_text("print('helper')\ndef say(word): return print(word) or True")
    workspace.plugin("""
        import atexit, sys
        from _talk import say

        sys.stdout.write("import\\n")
        atexit.register(print, "atexit")

        @pre_crawl_filter
        def before(domain):
            return say("pre")

        @post_crawl_filter
        class After:
            def __init__(self):
                say("init")

            def __call__(self, page):
                return say("post")

        @ranker
        def rank(candidates, query):
            for candidate in candidates:
                yield say("rank")

        @indexer
        class Index:
            def __init__(self, db): say("open")
            def update(self, documents): say("update")
            def remove(self, ids): pass
            def search(self, query):
                yield 1, float(say("search"))
    """)
    workspace.configure('[[Indexer]]\ntype = "plugin.index"\n[[Rankers]]\ntype = "plugin.rank"')
    run, search = workspace.cli("run"), workspace.cli("search", "roses", "--json")
    words = {"helper", "import", "atexit", "pre", "init", "post", "rank", "open", "update", "search"}
    assert words <= set((run.stderr + search.stderr).splitlines())
    assert words.isdisjoint(run.stdout.splitlines())
    assert [json.loads(line)["domainName"] for line in search.stdout.splitlines()] == ["site0.test"]
