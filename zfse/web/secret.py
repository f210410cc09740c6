"""The token that proves a visitor to be the owner."""

import hmac
import os
import secrets

from zfse.config import Paths

TOKEN_FILE = ".web-token"


class Secret:
    """The token, and the values that stand in for it in a browser, from which it cannot be worked out."""

    def __init__(self, token: str) -> None:
        self.token = token
        self.cookie = self._derive("cookie")
        self.form = self._derive("form")
        # A browser shares cookies among all ports of a host, and so among workspaces.
        self.cookie_name = f"zfse_{self._derive('name'):.8}"

    @classmethod
    def of(cls, paths: Paths) -> "Secret":
        """The workspace's token, which is made at first use."""
        paths.cache.mkdir(parents=True, exist_ok=True)
        with open(paths.cache / TOKEN_FILE, "a+", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.seek(0)
            if not (token := file.read().strip()):
                file.write(token := secrets.token_urlsafe(24))
        return cls(token)

    def _derive(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()


def matches(offered: str | None, expected: str) -> bool:
    return hmac.compare_digest((offered or "").encode(errors="replace"), expected.encode())
