"""What the spider gives to its callers."""

from msgspec import Struct


class RootFate(Struct, frozen=True):
    url: str
    outcome: str
    detail: str


class SpiderSummary(Struct, frozen=True):
    outcomes: dict[str, int]  # of this run's visits
    roots: list[RootFate]
    frontier: int  # URLs not visited yet, those beyond the depth or a site's cap included

    @property
    def fetched(self) -> int:
        return sum(self.outcomes.values())

    @property
    def indexed(self) -> int:
        return self.outcomes.get("indexed", 0)
