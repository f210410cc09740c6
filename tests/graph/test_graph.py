import json
import random

import networkx as nx
import pytest

from tests.support.web import page


def add(workspace, links, footers=None):
    """`links` gives each page's targets; "a" stands for https://a.test/ and "a/x" for https://a.test/x."""

    def anchors(targets):
        return " ".join(f'<a href="{url(target)}">see</a>' for target in targets.split())

    def html(name):
        return page(name, anchors(links[name])) + f"<footer>{anchors((footers or {}).get(name, ''))}</footer>"

    workspace.add_pages({url(name): html(name) for name in links})


def url(name):
    host, _, path = name.partition("/")
    return f"https://{host if '.' in host else f'{host}.test'}/{path}"


def joins(workspace, roots):
    workspace.paths.roots.write_text("\n".join(map(url, roots.split())))
    return [[path.urls for path in join.paths] for join in workspace.graph.joins()]


def route(names):
    return [url(name) for name in names.split()]


@pytest.mark.parametrize("level", ["site", "page"])
def test_ranks_are_those_of_networkx(workspace, level):
    rng = random.Random(1)
    names = [f"s{n // 2}/{'x' * (n % 2)}" for n in range(60)]
    links = {name: rng.choices([*names[: rng.randint(1, 50)], "unknown"], k=rng.randrange(5)) for name in names}
    add(workspace, {name: " ".join(targets) for name, targets in links.items()})
    node = url if level == "page" else lambda name: f"{name.split('/')[0]}.test"
    graph = nx.DiGraph((node(a), node(b)) for a in names for b in links[a] if b != "unknown" and node(a) != node(b))
    graph.add_nodes_from(map(node, names))
    expected = nx.pagerank(graph, tol=1e-12, max_iter=500)

    assert workspace.graph.rank(level=level).converged
    dumped = list(workspace.graph.dump(level))
    assert {n.node: n.in_links for n in dumped} == {name: count for name, count in graph.in_degree if count}
    assert [n.rank for n in dumped] == pytest.approx(sorted((expected[n.node] for n in dumped), reverse=True), abs=1e-6)
    exported = nx.node_link_graph(workspace.graph.export(1000, level))
    assert set(exported.edges) == set(graph.edges)
    assert dict(exported.nodes(data="rank")) == pytest.approx(expected, abs=1e-6)


def test_ranking_goes_on_from_the_stored_ranks_until_a_reset(workspace):
    add(workspace, {"a": "b c", "b": "c", "c": "a", "d": "c"})
    graph = workspace.graph
    graph.reset()
    assert {node.rank for node in graph.dump()} == {0.25}
    first = graph.rank(1).changes
    after_one = {node.node: node.rank for node in graph.dump()}
    assert after_one["c.test"] == pytest.approx(0.15 / 4 + 0.85 * 2.5 / 4)
    later = graph.rank(2).changes
    assert {node.node: node.previous_rank for node in graph.dump()} == pytest.approx(after_one)
    graph.reset()
    assert graph.rank(3).changes == pytest.approx(first + later)


def test_anchor_text_finds_a_page_that_is_indexed_later_and_goes_with_the_link(workspace):
    workspace.add_pages({"https://a.test/": page("A", '<a href="http://www.b.test/?utm_source=a">zymurgy</a>')})
    add(workspace, {"b": ""})
    assert set(workspace.found("zymurgy")) == {"a.test", "b.test"}
    assert workspace.found("is:unlinked") == workspace.found("links:b.test") == ["a.test"]
    assert (workspace.graph.links_in("b.test"), workspace.graph.links_out("a.test")) == (["a.test"], ["b.test"])
    add(workspace, {"a": ""})
    assert workspace.found("zymurgy") == []
    assert set(workspace.found("is:unlinked")) == {"a.test", "b.test"}


def test_a_blocked_site_has_no_say(workspace):
    add(workspace, {"a": "b", "b": ""})
    workspace.block("a.test")
    assert list(workspace.graph.dump()) == []
    workspace.unblock("a.test")
    assert [node.node for node in workspace.graph.dump()] == ["b.test"]


def test_a_large_graph_loses_a_blocked_sites_links_at_once_and_regains_them_in_a_run(workspace, monkeypatch):
    monkeypatch.setattr("zfse.graph.refresh.SMALL_GRAPH", 1)
    add(workspace, {"a": "b", "b": "", "c": ""})
    assert set(workspace.found("see")) == {"a.test", "b.test"}
    workspace.block("a.test")
    assert workspace.found("see") == []
    workspace.unblock("a.test")
    assert workspace.found("see") == ["a.test"]
    workspace.run()
    assert set(workspace.found("see")) == {"a.test", "b.test"}
    assert [node.node for node in workspace.graph.dump()] == ["b.test"]


def test_hosts_on_a_shared_suffix_and_listed_subdomains_are_sites(workspace):
    (workspace.paths.zone_files / "list.txt").write_text("blog.uni.test\n")
    workspace.run(until="zones")
    add(workspace, {"x.github.io": "y.github.io blog.uni.test", "y.github.io": ""})
    add(workspace, {"blog.uni.test": ""})
    assert {node.node for node in workspace.graph.dump()} == {"y.github.io", "blog.uni.test"}


def test_only_pages_whose_standing_changed_are_indexed_again(workspace):
    add(workspace, {"a": "b", "b": "", "c": ""})
    with workspace.store() as store:
        before = store.value("SELECT max(sequence) FROM changes")
        add(workspace, {"d": "b"})
        changed = store.execute("SELECT site FROM changes JOIN pages ON id = page WHERE sequence > ?", (before,))
        assert changed.fetchall() == [("d.test",)]


def test_a_join_is_the_first_meeting_and_stands_once_for_its_site(workspace):
    web = {"a": "m b/x far1", "b": "b/x n", "b/x": "m beyond_b far2", "n": "", "beyond_b": ""}
    web |= {"m": "m/about behind", "m/about": "m behind", "behind": ""}
    web |= {"far1": "w/1", "far2": "w/2", "w/1": "w fan", "w/2": "w fan", "w": "", "fan": ""}
    add(workspace, web)
    assert joins(workspace, "a b") == [
        [route("a m"), route("b b/x m")],
        [route("a far1 w/1 w"), route("b b/x far2 w/2 w")],
    ]
    assert set(workspace.found("is:join")) == {"m.test", "w.test"}
    assert [path.urls for path in workspace.graph.paths("behind.test")] == [
        route("a m behind"),
        route("b b/x m behind"),
    ]
    assert joins(workspace, "a") == workspace.found("is:join") == []


def test_boilerplate_is_no_join(workspace):
    add(workspace, {"a": "gohugo.io", "b": "gohugo.io", "gohugo.io": "", "theme": ""}, {"a": "theme", "b": "theme"})
    assert joins(workspace, "a b") == []


def test_rankers(workspace):
    workspace.paths.roots.write_text("near.test")
    add(workspace, {f"fan{n}": "hub" for n in range(30)})
    titles = {"hub": "Bonsai", "near": "Bonsai", "plain": "Bonsai", "best": "Juniper"}
    workspace.add_pages({url(n): page(title, f"{n} {'juniper' * (n == 'hub')}") for n, title in titles.items()})
    assert workspace.found("bonsai")[0] == "hub.test"
    assert workspace.found("juniper") == ["best.test", "hub.test"]
    workspace.configure('[[Rankers]]\ntype = "builtin.root_distance_ranker"')
    assert workspace.found("bonsai")[0] == "near.test"


def test_commands(workspace):
    assert workspace.graph.rank().nodes == 0
    assert workspace.graph.export()["nodes"] == []
    workspace.paths.roots.write_text("a.test\nb.test\n")
    add(workspace, {"a": "m", "b": "m", "m": ""})
    assert workspace.cli("graph", "rank", "--iterations", 2).stdout.count("mean change") == 2
    node = json.loads(workspace.cli("graph", "dump", "--json").stdout)
    assert (list(node), node["node"], node["in_links"]) == (["node", "in_links", "previous_rank", "rank"], "m.test", 2)
    assert "1 link: https://b.test/ > https://m.test/" in workspace.cli("graph", "joins").stdout
    assert [n["id"] for n in json.loads(workspace.cli("graph", "export", "--top", 1).stdout)["nodes"]] == ["m.test"]
