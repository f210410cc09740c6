"""A small made-up web, with a name server and a web server on loopback."""

import re
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
import tomli

from zfse.names import without_www

_ADDRESS = "127.0.0.1"
_SOA = "a.nic.example. hostmaster.nic.example. 1 1800 900 604800 900"

SITES: dict[str, Any] = tomli.loads(Path(__file__).with_name("sites.toml").read_text("utf-8"))
ROOTS: list[str] = SITES.pop("roots")


def zone_file() -> str:
    lines = [f"{name}.\t3600\tin\tns\t{site.get('nameserver', 'ns1.host.example')}.\n" for name, site in SITES.items()]
    return "".join([f"example.\t900\tin\tsoa\t{_SOA}\n", *sorted(lines)])


@contextmanager
def running() -> Iterator[dict[str, Any]]:
    """Gives the keys of [General] that lead zfse to this web and nowhere else."""
    with (
        _serving(socketserver.UDPServer((_ADDRESS, 0), _NameServer)) as dns_port,
        _serving(_WebServer((_ADDRESS, 0), _Site)) as http_port,
    ):
        yield {
            "dns_servers": [f"{_ADDRESS}:{dns_port}"],
            "allow_networks": [_ADDRESS],
            "connection_protocol": "http",
            "http_port": http_port,
            "https_port": http_port,
        }


@contextmanager
def _serving(server: socketserver.TCPServer) -> Iterator[int]:
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class _NameServer(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        packet, socket = self.request
        reply = dns.message.make_response(dns.message.from_wire(packet), recursion_available=True)
        question = reply.question[0]
        name, kind = question.name.to_text(omit_final_dot=True).lower(), dns.rdatatype.to_text(question.rdtype)
        records = {"NS": "a.nic.example.", "SOA": _SOA} if name in (".", "example") else {"A": _ADDRESS}
        if "A" in records and not SITES.get(without_www(name)):
            reply.set_rcode(dns.rcode.NXDOMAIN)
        elif kind in records:
            reply.answer.append(dns.rrset.from_text(question.name, 300, "IN", kind, records[kind]))
        socket.sendto(reply.to_wire(), self.client_address)


class _WebServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64


class _Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        site = SITES.get(without_www(self.headers.get("Host", "").partition(":")[0]), {})
        page = site if self.path == "/" else site.get("pages", {}).get(self.path)
        if self.path == "/robots.txt":
            self._answer(200, site.get("robots", ""), {"Content-Type": "text/plain"})
        elif "redirect" in site:
            self._answer(301, "", {"Location": site["redirect"]})
        elif self.path == site.get("feed"):
            self._answer(200, _feed(site), {"Content-Type": "application/atom+xml"})
        elif page:
            self._answer(200, page.get("html") or _html(page), {"Content-Type": "text/html; charset=utf-8"})
        else:
            self._answer(404, "", {})

    def _answer(self, status: int, text: str, headers: dict[str, str]) -> None:
        body = text.encode()
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": str(len(body)), "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _feed(site: dict[str, Any]) -> str:
    posts = [(path, page["published"]) for path, page in site.get("pages", {}).items() if "published" in page]
    entries = "".join(
        f'<entry><link href="{path}"/><published>{day}T12:00:00Z</published></entry>' for path, day in posts
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{escape(site["title"])}</title>{entries}</feed>'


def _html(page: dict[str, Any]) -> str:
    title = escape(page["title"])
    description = f'<meta name="description" content="{escape(page.get("description", ""))}">'
    text = "".join(f"<p>{escape(line)}</p>" for line in page.get("text", "").splitlines())
    linked = re.sub(r"\[(.+?)\]\((.+?)\)", r'<a href="\2">\1</a>', text)
    head = f"<title>{title}</title>{description}{page.get('head', '')}"
    if "feed" in page:
        head += f'<link rel="alternate" type="application/atom+xml" href="{page["feed"]}">'
    return f'<!doctype html><html lang="{page.get("lang", "en")}">{head}<main><h1>{title}</h1>{linked}</main>'
