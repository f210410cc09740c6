"""What the graph gives to its callers."""

from typing import Any, Literal

from msgspec import Struct, structs

from zfse.model import Document
from zfse.names import unicode_name

Level = Literal["site", "page"]


class Ranking(Struct, frozen=True):
    nodes: int
    edges: int
    changes: list[float]  # the mean change of a node's rank in each iteration
    converged: bool


class Node(Struct, frozen=True, gc=False):
    node: str  # a site's name or a page's URL
    in_links: int
    previous_rank: float  # before the latest ranking
    rank: float  # the ranks of all nodes add up to 1

    def as_json(self) -> dict[str, Any]:
        return structs.asdict(self)


class RootPath(Struct, frozen=True):
    urls: list[str]  # from a root to the page, both included

    @property
    def distance(self) -> int:
        return len(self.urls) - 1

    def as_json(self) -> dict[str, Any]:
        return {"root": self.urls[0], "distance": self.distance, "path": self.urls}


class Join(Struct, frozen=True):
    document: Document
    paths: list[RootPath]  # shortest first

    def as_json(self) -> dict[str, Any]:
        return self.document.as_json() | {"paths": [path.as_json() for path in self.paths]}


class MapSite(Struct, frozen=True):
    name: str
    in_links: int
    rank: float  # as a multiple of the mean
    root: bool
    join: bool

    def as_json(self) -> dict[str, Any]:
        figures = {"rank": self.rank, "in_links": self.in_links, "root": self.root, "join": self.join}
        return {"id": self.name, "label": unicode_name(self.name)} | figures


class Map(Struct, frozen=True):
    """The sites worth drawing, best first."""

    sites: list[MapSite]
    links: list[tuple[str, str]]
    joins: list[Join]

    def drawing(self) -> dict[str, Any]:
        links = [{"source": source, "target": target} for source, target in self.links]
        return {"nodes": [site.as_json() for site in self.sites], "links": links}
