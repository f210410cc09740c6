"""The token that proves a visitor to be the owner."""

import hmac
import os
import re
import secrets
import threading
import time
from pathlib import Path

from zfse.config import Paths
from zfse.files import lines_of, write_lines

TOKEN_FILE = ".web-token"
SESSION_SECONDS = 30 * 86_400


class Secret:
    """The token, and the values that stand in for it in a browser, from which it cannot be worked out."""

    def __init__(self, token: str, signed_out: Path) -> None:
        self.token = token
        self._signed_out, self._writing = signed_out, threading.Lock()
        self.form = self.sign("form")
        # A browser shares cookies among all ports of a host, and so among workspaces.
        self.cookie_name = f"zfse_{self.sign('name'):.8}"

    @classmethod
    def of(cls, paths: Paths) -> "Secret":
        """The workspace's token, which is made at first use."""
        paths.cache.mkdir(parents=True, exist_ok=True)
        with open(paths.cache / TOKEN_FILE, "a+", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.seek(0)
            token = file.read().strip()
            if not token:
                token = secrets.token_urlsafe(24)
                file.write(token)
        return cls(token, paths.cache / ".web-signed-out")

    def new_session(self) -> str:
        """A cookie that holds its end, a name of its own and a signature."""
        session = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(12)}"
        return f"{session}.{self.sign(session)}"

    def accepts(self, cookie: str) -> bool:
        session, _, signature = cookie.rpartition(".")
        if not (re.fullmatch(r"[0-9]+\.[0-9a-f]+", session) and matches(signature, self.sign(session))):
            return False
        return _is_current(session) and session not in lines_of(self._signed_out)

    def end_session(self, cookie: str) -> None:
        """A copy of the cookie is refused from now on, also after a restart."""
        if self.accepts(cookie):
            with self._writing:
                ended = [*lines_of(self._signed_out), cookie.rpartition(".")[0]]
                write_lines(self._signed_out, filter(_is_current, ended))

    def sign(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()


def _is_current(session: str) -> bool:
    return int(session.partition(".")[0]) > time.time()


def matches(offered: str | None, expected: str) -> bool:
    return hmac.compare_digest((offered or "").encode(errors="replace"), expected.encode())
