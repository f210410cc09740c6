"""URLs as the crawler requests them and follows them."""

import re
from contextlib import suppress
from typing import NamedTuple, Self
from urllib.parse import quote

from ada_url import join_url

from zfse.outcomes import Outcome, Rejected

_PARTS = re.compile(r"(https?)://(?:[^/?#]*@)?(\[[0-9a-f:.]+\]|[a-z0-9_.-]+)(?::(\d{1,5}))?(/[!-\"$-~]*)(?:#.*)?")
_PRINTABLE = bytes(range(32, 127))
_LONGEST = 8_000
_STAND_IN = "stand-in.invalid"
# The other low ports belong to mail, SSH and the like, which a hostile redirect could aim us at.
_WEB_PORTS = {*range(80, 90), 443, 444}


class Url(NamedTuple):
    scheme: str
    host: str
    port: int = 0  # 0: the scheme's own
    path: str = "/"  # with the query

    @classmethod
    def parse(cls, text: str) -> Self:
        """An absolute URL. Raises if it is not one that a crawler may request."""
        match = _PARTS.fullmatch(text)
        if not match:
            with suppress(ValueError):
                match = _PARTS.fullmatch(join_url(text, text).replace(" ", "%20"))
        if not match or len(text) > _LONGEST:
            raise Rejected(Outcome.BAD_REDIRECT, f"{text!a:.200} is not a web address")
        scheme, host, port = match[1], match[2].removesuffix("."), int(match[3] or 0)
        if match[3] and not (port in _WEB_PORTS or 1024 <= port <= 65_535):
            raise Rejected(Outcome.BAD_REDIRECT, f"port {port} of {host} is not for the web")
        return cls(scheme, host, port, match[4])

    @property
    def authority(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    def __str__(self) -> str:
        return self.origin + self.path

    def follow(self, location: str) -> Self:
        """Where a browser would go. Bytes that are not ASCII travel on as they came."""
        location = quote(location.encode(errors="surrogateescape"), _PRINTABLE)
        with suppress(ValueError):
            return self.parse(join_url(str(self), location))
        # Zones hold names that IDNA refuses, and those must still be able to redirect within themselves.
        with suppress(ValueError):
            joined = join_url(str(self._replace(host=_STAND_IN)), location.replace(self.host, _STAND_IN))
            return self.parse(joined.replace(_STAND_IN, self.host))
        raise Rejected(Outcome.BAD_REDIRECT, f"{self} redirects to {location!a:.200}, which is not a URL")
