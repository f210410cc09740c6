"""The keys of [Spider], with their defaults and bounds."""

from msgspec import Struct

from zfse.config.settings import Positive


class Spider(Struct, frozen=True, kw_only=True):
    pages_per_site: Positive = 15
    pages_per_root: Positive = 500
