"""The keys of [Spider], with their defaults and bounds."""

from typing import Annotated

from msgspec import Meta, Struct, field

from zfse.config.settings import Count, Positive
from zfse.names import ascii_name

Weight = Annotated[float, Meta(ge=-1_000, le=1_000)]


class Spider(Struct, frozen=True, kw_only=True):
    pages_per_site: Positive = 15
    pages_per_root: Count = 0  # 0: as many as `root_cap`, while they are posts
    follow: tuple[str, ...] = ()
    pause_in_seconds: Annotated[float, Meta(ge=0, le=3_600)] = 1

    domain_weights: dict[str, Weight] = {}
    keyword_weights: dict[str, Weight] = {}
    url_weights: dict[str, Weight] = field(default_factory=lambda: {"article": 0.3, "essay": 0.3, "paper": 0.3})
    new_site_bonus: Weight = 1
    path_penalty: Weight = 0.1
    inheritance: Annotated[float, Meta(ge=0, le=1)] = 0.5

    def __post_init__(self) -> None:
        self.domains()
        if not all(word.strip() for word in (*self.keyword_weights, *self.url_weights)):
            raise ValueError("keyword_weights and url_weights cannot weigh an empty word")

    @property
    def root_cap(self) -> int:
        return self.pages_per_root or 10_000

    def domains(self) -> dict[str, float]:
        """`domain_weights`, spelled as hosts are. ".edu" and "*.edu" mean "edu"."""
        weights = {}
        for typed, weight in self.domain_weights.items():
            if not (name := ascii_name(typed.lstrip("*."))):
                raise ValueError(f'domain_weights: "{typed:.80}" is not a domain name')
            weights[name.removeprefix("www.")] = weight
        return weights
