import random
from array import array

import networkx as nx
import pytest

from zfse.graph.matrix import LinkMatrix
from zfse.graph.pagerank import iterate, vector


@pytest.mark.parametrize("block", [1, 7, 100, 100_000])
def test_ranks_do_not_depend_on_the_size_of_a_block(tmp_path, block):
    rng = random.Random(block)
    nodes = rng.sample(range(1, 200), 80)
    rows = [(node, rng.choices(range(1, rng.choice([5, 250])), k=rng.randrange(9))) for node in nodes * 2]
    graph = nx.DiGraph((node, end) for node, ends in rows for end in ends if end != node and end in nodes)
    graph.add_nodes_from(nodes)

    matrix = LinkMatrix([(node, array("i", ends).tobytes()) for node, ends in rows], tmp_path, block)
    ranks = vector(matrix, [(nodes[0], 0.5), (999, 0.5)], 0.01)
    next(change for change in iterate(matrix, ranks) if change < 1e-12)

    ids = matrix.ids.tolist()
    assert dict(zip(ids, ranks, strict=True)) == pytest.approx(nx.pagerank(graph, tol=1e-13, max_iter=500), abs=1e-9)
    assert dict(zip(ids, matrix.in_links, strict=True)) == dict(graph.in_degree)
    assert {(ids[a], ids[b]) for a, b in matrix.links_among(range(len(ids)))} == set(graph.edges)
