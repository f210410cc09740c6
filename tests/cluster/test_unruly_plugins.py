from tests.support.web import page

NAMES = ["regex", "exit", "good", "fine", "sound", "well"]


def test_a_workers_filter_that_hangs_or_exits_costs_that_page(web, workspace, cluster):
    for name in NAMES:
        web.site(f"{name}.test", page(name))
    workspace.zone(*[f"{name}.test" for name in NAMES])
    workspace.plugin("""
        import re, sys

        if sys.argv[0].endswith("judging.py"):  # in the worker's child
            sys.modules["zfse.filters.time_limit"].TICK = 0.05

        @post_crawl_filter
        def unruly(page):
            if page.title == "exit":
                sys.exit()
            return page.title != "regex" or re.match("(a+)+$", "a" * 99 + "b")
    """)
    cluster.scale(1)
    assert workspace.run(scheduler=cluster.address).status.outcomes == {"plugin_error": 2, "indexed": 4}
    assert "line 11: Overdue: it took more than" in workspace.why("regex.test").detail
