"""ICANN's Centralized Zone Data Service: logging in, and what each answer means."""

import base64
import json
import os
import time
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit
from urllib.request import BaseHandler, Request, build_opener

import msgspec

from zfse.errors import UsageError, ZfseError
from zfse.names import ascii_name, is_within
from zfse.version import __version__
from zfse.zones.resuming import Broken, Refused, ask

T = TypeVar("T")

_LOGIN = "https://account-api.icann.org/api/authenticate"
_LINKS = "https://czds-api.icann.org/czds/downloads/links"
_LONGEST_ANSWER = 1 << 22

_PORTAL = "https://czds.icann.org"
_TERMS = f"ICANN has new terms. Accept them at {_PORTAL}, then try again."
_ADVICE = {
    400: "ICANN found the request malformed. Upgrade zfse.",
    401: f"ICANN does not accept the token, even a new one. Check your account at {_PORTAL}.",
    403: f"the zone is not approved for you, or does not exist. Request it at {_PORTAL}.",
    404: "ICANN has no such file or address. Try again later, and upgrade zfse if it stays so.",
    409: _TERMS,
    415: "ICANN did not take the login as JSON. Check any proxy in between, or upgrade zfse.",
    428: _TERMS,
    429: "too many requests; ICANN allows 8 logins in 5 minutes. Wait 5 minutes.",
    500: "ICANN's server failed. Try again later.",
    503: "CZDS is unavailable, perhaps for maintenance. Try again later.",
}
_LOGIN_ADVICE = _ADVICE | {401: f"wrong user name or password. They are those of {_PORTAL}."}


class AccountError(ZfseError):
    """No other zone will fare better."""


class _Token(msgspec.Struct):
    issuer: str
    user: str
    value: str
    expires_at: float


class Czds(BaseHandler):
    """`credentials` gives the user name and the password, and is called only when there is no valid token."""

    def __init__(self, token_file: Path, credentials: Callable[[], tuple[str, str]], user: str | None = None) -> None:
        self._token_file, self._credentials = token_file, credentials
        self._login_url = os.environ.get("ZFSE_CZDS_LOGIN_URL") or _LOGIN
        self._links_url = os.environ.get("ZFSE_CZDS_LINKS_URL") or _LINKS
        self._token = self._cached_token(user)
        self._opener = build_opener(self)

    def links(self) -> dict[str, str]:
        """The address of each approved zone, by its apex."""
        urls = _decoded(self.get(self._links_url, "CZDS"), list[str], "CZDS")
        named = {url.partition("?")[0].rpartition("/")[2].removesuffix(".zone"): url for url in urls}
        return {apex: url for name, url in named.items() if (apex := ascii_name(name))}

    def get(self, url: str, place: str, headers: dict[str, str] | None = None) -> HTTPResponse:
        if not self.trusts(url):
            raise ZfseError(f"{place}: {url:.100} is not one of ICANN's HTTPS addresses, so it was not asked.")
        if self._token:
            try:
                return self._open(Request(url, headers=headers or {}), place)
            except Refused as error:
                if error.status != 401:
                    raise
        try:
            self._log_in()
        except UsageError:
            raise
        except ZfseError as error:
            raise AccountError(str(error)) from None
        return self._open(Request(url, headers=headers or {}), place)

    def trusts(self, url: str) -> bool:
        """Whether the token may go there."""
        try:
            asked, own = urlsplit(url), urlsplit(self._links_url)
        except ValueError:
            return False
        if self._links_url == _LINKS:
            return asked.scheme == "https" and is_within(asked.hostname or "", "icann.org")
        return (asked.scheme, asked.hostname) == (own.scheme, own.hostname)

    def https_request(self, request: Request) -> Request:
        """urllib calls this for each hop, so a redirect cannot carry the token elsewhere."""
        request.add_unredirected_header("User-Agent", f"zfse/{__version__}")
        if self._token and self.trusts(request.full_url):
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        return request

    http_request = https_request
    handler_order = 400  # ahead of the handler that sets urllib's own User-Agent

    def _open(self, request: Request, place: str, advice: dict[int, str] = _ADVICE) -> HTTPResponse:
        return ask(self._opener, request, place, advice)

    def _log_in(self) -> None:
        self._token, (user, password) = None, self._credentials()
        body = json.dumps({"username": user, "password": password}).encode()
        request = Request(self._login_url, body, {"Content-Type": "application/json", "Accept": "application/json"})
        answer = _decoded(self._open(request, "CZDS login", _LOGIN_ADVICE), dict[str, object], "CZDS login")
        token = answer.get("accessToken")
        if not (isinstance(token, str) and token.isascii() and token.isprintable()):
            raise ZfseError("CZDS login: ICANN's answer has no token. Try again later.")
        self._token = token
        self._token_file.parent.mkdir(parents=True, exist_ok=True)
        self._token_file.unlink(missing_ok=True)
        self._token_file.touch(0o600)
        self._token_file.write_bytes(msgspec.json.encode(_Token(self._links_url, user, token, _expiry(token))))

    def _cached_token(self, user: str | None) -> str | None:
        try:
            token = msgspec.json.decode(self._token_file.read_bytes(), type=_Token)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        fits = token.issuer == self._links_url and user in (None, token.user) and token.expires_at > time.time() + 60
        return token.value if fits else None


def _decoded(response: HTTPResponse, kind: type[T], place: str) -> T:
    with response:
        try:
            return msgspec.json.decode(response.read(_LONGEST_ANSWER), type=kind)
        except msgspec.DecodeError:
            raise ZfseError(
                f"{place}: the answer is not the JSON expected, perhaps for maintenance. Try later."
            ) from None
        except (OSError, HTTPException) as error:
            raise Broken(place, error) from None


def _expiry(token: str) -> float:
    """A JWT says when it ends. ICANN's last a day."""
    try:
        return float(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["exp"])
    except (LookupError, TypeError, ValueError):
        return time.time() + 86_400
