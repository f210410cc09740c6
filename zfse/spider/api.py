"""What the spider gives to its callers."""

from typing import Any

from msgspec import Struct, structs

from zfse.store.fates import Fate


class RootFate(Struct, frozen=True):
    url: str
    outcome: str
    detail: str


class SpiderSummary(Struct, frozen=True):
    outcomes: dict[str, int]  # of this run's visits
    roots: list[RootFate]
    frontier: int  # URLs not visited yet, those beyond the depth or a site's cap included
    problems: list[str] = []  # trouble of our own, for which pages were left as they were

    @property
    def fetched(self) -> int:
        return sum(self.outcomes.values())

    @property
    def indexed(self) -> int:
        return self.outcomes.get("indexed", 0)


class FeedState(Struct, frozen=True):
    url: str
    outcome: str  # "read", "pending", or why the last poll failed
    detail: str
    polled_at: int | None
    next_poll: int | None  # None unless its site is followed


class Story(Fate, frozen=True, kw_only=True):
    """The fate of a site, with what the spider knows of it; or with `url`, that of one of its pages."""

    meaning: str  # of the outcome
    url: str | None = None
    posts_known: int = 0
    posts_indexed: int = 0
    feed: FeedState | None = None
    followed_by: tuple[str, ...] = ()  # "roots.txt", and the standing queries that have matched it

    def as_json(self) -> dict[str, Any]:
        if self.url:
            return super().as_json() | {"url": self.url}
        posts = {"posts_known": self.posts_known, "posts_indexed": self.posts_indexed}
        feed = structs.asdict(self.feed) if self.feed else None
        return super().as_json() | posts | {"feed": feed, "followed_by": self.followed_by}
