"""A small web on loopback: real DNS, HTTP and TLS servers in a background thread.

    with Web() as web:
        web.site("shy.test", "<title>Shy</title>", robots="User-agent: *\\nDisallow: /private")
        web.site("old.test", redirect("https://shy.test/"))

An answer is HTML as a string, a `Response`, raw bytes for the wire, or a function of the `Request` that gives one of
those. An async function may instead write to `request.writer` itself. A connection ends after anything raw.
"""

import asyncio
import inspect
import random
import socket
import ssl
import string
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import trustme

from tests.support.resolver import Resolver

HOME = "127.0.0.1"
OTHER_ADDRESSES = "127.64.0.0/10"  # for `site(address=...)`; Linux has them all, macOS none


@dataclass
class Response:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0

    def __bytes__(self):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        headers = {"content-type": "text/html; charset=utf-8", "content-length": len(body)}
        headers |= {name.lower(): value for name, value in self.headers.items()}
        lines = [f"HTTP/1.1 {self.status} Status", *(f"{k}: {v}" for k, v in headers.items() if v is not None)]
        return "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape") + body


def redirect(location, status=301):
    return Response(status=status, headers={"Location": location})


def page(title, text="", head=""):
    """A page with enough text of its own not to be junk."""
    filler = f"Notes about {title}, written down over many evenings for whoever shares this interest. " * 3
    # Pages that differ only in their names and numbers would be templates.
    theme = "".join(random.Random(title).choices(string.ascii_lowercase, k=8))
    body = f"<h1>{title}</h1><p>{text}</p><div class={theme}><p>{filler}</p></div>"
    return f"<!doctype html><html lang=en><title>{title}</title>{head}{body}"


@dataclass
class Request:
    host: str
    path: str
    headers: dict  # names in lower case
    scheme: str
    address: str
    connection: int  # equal for requests on one connection
    time: float  # monotonic
    writer: asyncio.StreamWriter


@dataclass
class Site:
    pages: dict
    tls: str | None
    delay: float


class Web:
    def __init__(self):
        self.sites, self.log = {}, []
        self.dns = Resolver()
        self._resolvers = [self.dns]
        self.down = False  # while true, every connection is reset
        self.most_at_once = Counter()  # requests, by address
        self.connections = Counter()  # accepted, by address
        self._at_once, self._contexts, self._servers, self._ports = Counter(), {}, {}, {"http": 0, "https": 0}

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._authority = trustme.CA()
        self.ca_file = Path(self._folder.name, "ca.pem")
        self._authority.cert_pem.write_to_path(self.ca_file)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._call(self.dns.start(HOME))
        self._call(self._listen(HOME))
        self.general = {
            "dns_servers": [f"{HOME}:{self.dns.port}"],
            "http_port": self._ports["http"],
            "https_port": self._ports["https"],
            "allow_networks": [HOME, OTHER_ADDRESSES, "::1"],
        }
        return self

    def __exit__(self, *_):
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._folder.cleanup()

    def site(self, name, html=None, *, robots=None, pages=None, address=HOME, tls="valid", delay=0.0, listen=True):
        """Add or replace a host. `www.` is a host of its own.

        `tls` is "valid", "wrong_name", "expired", "untrusted", "no_intermediate", or None for HTTP only.
        `listen=False` leaves the address without a server.
        """
        if isinstance(robots, str):
            robots = Response(robots, headers={"Content-Type": "text/plain"})
        answers = {"/": page(name) if html is None else html, "/robots.txt": robots} | (pages or {})
        self.sites[name] = Site(answers, tls, delay)
        self.dns.records[name] = [address]
        if listen and address not in self._servers:
            self._call(self._listen(address))
        return self.sites[name]

    def remove(self, name):
        del self.sites[name], self.dns.records[name]

    def stop_listening(self, address):
        for server in self._servers.pop(address):
            self._loop.call_soon_threadsafe(server.close)

    def second_resolver(self):
        resolver = Resolver()
        self._call(resolver.start(HOME))
        self._resolvers.append(resolver)
        return resolver

    def requests(self, name):
        """The paths that were asked of a host, in order."""
        return [request.path for request in self.log if request.host == name]

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _listen(self, address):
        front = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        front.sni_callback = self._choose_certificate
        self._servers[address] = []
        for scheme, context in (("http", None), ("https", front)):
            server = await asyncio.start_server(self._serve, address, self._ports[scheme], ssl=context, backlog=1024)
            self._ports[scheme] = server.sockets[0].getsockname()[1]
            self._servers[address].append(server)

    async def _stop(self):
        for resolver in self._resolvers:
            resolver.close()
        for servers in self._servers.values():
            for server in servers:
                server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _choose_certificate(self, connection, name, _):
        if not (site := self.sites.get(name)) or not site.tls:
            return ssl.ALERT_DESCRIPTION_HANDSHAKE_FAILURE
        if (name, site.tls) not in self._contexts:
            authority = trustme.CA().create_child_ca() if site.tls == "untrusted" else self._authority
            if site.tls == "no_intermediate":
                authority = authority.create_child_ca()
            expiry = {"not_after": trustme.DEFAULT_NOT_BEFORE.replace(year=2001)} if site.tls == "expired" else {}
            context = self._contexts[name, site.tls] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate = authority.issue_cert("other.invalid" if site.tls == "wrong_name" else name, **expiry)
            if site.tls == "no_intermediate":
                certificate = trustme.LeafCert(
                    certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes(), []
                )
            certificate.configure_cert(context)
        connection.context = self._contexts[name, site.tls]
        return None

    async def _serve(self, reader, writer):
        address = writer.get_extra_info("sockname")[0]
        scheme = "https" if writer.get_extra_info("ssl_object") else "http"
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.connections[address] += 1
        number = self.connections.total()
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
                if self.down:
                    break
                headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
                host, path = headers["host"].partition(":")[0], first.split(" ")[1]
                self.log.append(
                    request := Request(host, path, headers, scheme, address, number, time.monotonic(), writer)
                )
                if not await self._answer(request):
                    writer.close()
                    await writer.wait_closed()
                    return
        writer.transport.abort()

    async def _answer(self, request):
        """Whether the connection stays open."""
        site = self.sites.get(request.host) or Site({}, None, 0)
        answer = site.pages.get(request.path)
        answer = Response("Not found", 404) if answer is None else answer
        self._at_once[request.address] += 1
        self.most_at_once |= self._at_once
        try:
            answer = answer(request) if callable(answer) else answer
            answer = await answer if inspect.isawaitable(answer) else answer
            answer = Response(answer) if isinstance(answer, str) else answer
            await asyncio.sleep(site.delay + getattr(answer, "delay", 0))
        finally:
            self._at_once[request.address] -= 1
        if self.down:
            raise ConnectionResetError
        request.writer.write(bytes(answer or b""))
        return isinstance(answer, Response)
