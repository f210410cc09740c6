"""One request, as a view sees it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from typing import IO, Any, NamedTuple
from urllib.parse import parse_qsl, quote_plus, urlsplit

from aiohttp import web

from zfse.errors import UsageError
from zfse.files import json_line
from zfse.names import host_of, is_within
from zfse.web.rendering import render
from zfse.web.secret import Secret, matches
from zfse.web.served import ServedWorkspace

_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
MOST_FIELDS = 50


class Refusal(Exception):
    """Ends a request with a status and a sentence for the visitor."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Upload(NamedTuple):
    name: str  # as the browser gave it
    file: IO[bytes]
    fields: dict[str, str]  # the rest of the form


class Request:
    def __init__(self, raw: web.Request, body: bytes | Upload, workspace: ServedWorkspace, secret: Secret) -> None:
        self.raw, self.workspace, self.secret = raw, workspace, secret
        self.body = body if isinstance(body, bytes) else b""
        self.upload = body if isinstance(body, Upload) else None
        self.general = workspace.config.general
        self.host = host_of(f"http://{raw.host}").strip("[]").removesuffix(".")

    # What was asked

    def text(self, name: str) -> str:
        """A part of the path, or else a parameter."""
        value = self.raw.match_info.get(name) or self.raw.query.get(name, "")
        return value.encode(errors="replace").decode().strip()

    def number(self, name: str, default: int, least: int, most: int) -> int:
        typed = self.text(name) or str(default)
        if not (typed.isascii() and typed.isdigit() and len(typed) < 10 and least <= int(typed) <= most):
            raise UsageError(f'"{name}" must be a whole number from {least:,} to {most:,}.')
        return int(typed)

    @cached_property
    def form(self) -> dict[str, str]:
        if self.upload:
            return self.upload.fields
        try:
            return dict(parse_qsl(self.body.decode(), errors="strict", max_num_fields=MOST_FIELDS))
        except ValueError:
            raise UsageError(f"Send the form as URL-encoded UTF-8, with at most {MOST_FIELDS} fields.") from None

    @property
    def draft(self) -> str:
        """The long text of a form, to be shown again if the request fails."""
        with suppress(UsageError):
            return self.form.get("config") or self.form.get("roots") or ""
        return ""

    @property
    def notice(self) -> str:
        """What `redirect_saying` said."""
        said = self.text("said")
        return said if said and matches(self.text("seal"), self._seal(said)) else ""

    # Who asks

    @cached_property
    def has_token(self) -> bool:
        scheme, _, credentials = self.raw.headers.get("Authorization", "").partition(" ")
        offers = (credentials.strip() if scheme.lower() == "bearer" else "", self.text("token"))
        return any(matches(offer, self.secret.token) for offer in offers)

    @property
    def cookie(self) -> str:
        return self.raw.cookies.get(self.secret.cookie_name, "")

    @cached_property
    def is_owner(self) -> bool:
        return self.has_token or self.secret.accepts(self.cookie)

    @cached_property
    def names_this_machine(self) -> bool:
        """The Host is one that no stranger's DNS can point here."""
        try:
            return bool(ip_address(self.host))
        except ValueError:
            return is_within(self.host, "localhost") or self.host == self.general.listen_addr.lower()

    @cached_property
    def is_proxied(self) -> bool:
        return not self.names_this_machine or any(name in self.raw.headers for name in _PROXY_HEADERS)

    # Answering

    @cached_property
    def prefix(self) -> str:
        """The folder in which a reverse proxy shows zfse."""
        return urlsplit(self.general.public_url).path.rstrip("/") if self.is_proxied else ""

    def link(self, path: str, **parameters: object) -> str:
        return self.prefix + _with_query(path, parameters)

    def full_link(self, path: str, **parameters: object) -> str:
        return (self.general.public_url.rstrip("/") or f"http://{self.raw.host}") + _with_query(path, parameters)

    def redirect_saying(self, path: str, message: str) -> web.Response:
        return redirect(self.link(path, said=message, seal=message and self._seal(message)))

    def _seal(self, message: str) -> str:
        """Without it, a stranger's link could put words on the page."""
        return self.secret.sign(f"notice {message}")[:16]

    def page(self, template: str, status: int = 200, kind: str = "text/html", /, **values: Any) -> web.Response:
        text = render(template, request=self, link=self.link, **values)
        return web.Response(text=text, status=status, content_type=kind)


View = Callable[[Request], web.Response]


def json(value: Any, status: int = 200) -> web.Response:
    return web.Response(body=json_line(value), status=status, content_type="application/json")


def redirect(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})


def _with_query(path: str, parameters: dict[str, object]) -> str:
    query = "&".join(f"{name}={quote_plus(str(value), ':')}" for name, value in parameters.items() if value)
    return f"{path}?{query}" if query else path
