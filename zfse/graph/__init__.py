"""The link graph, and the priorities of the spider that extends it."""
