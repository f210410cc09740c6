"""One DNS question on the wire. Whole messages would cost a tenth of a crawl, and little of them is used."""

import asyncio
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from struct import Struct
from typing import NamedTuple

import dns.asyncquery
import dns.exception
import dns.inet
import dns.message
import dns.name
import dns.wire
from dns.flags import AA, QR, RA, RD, TC
from dns.rcode import Rcode
from dns.rdatatype import RdataType

Server = tuple[str, int]

_HEADER = Struct("!6H")  # id, flags, and the sizes of the four sections
_KIND = Struct("!2H")  # type and class
_INTERNET = 1
_FAMILIES = {(RdataType.A, 4): socket.AF_INET, (RdataType.AAAA, 16): socket.AF_INET6}  # by type and size
_RCODE = 0xF
_LARGEST_DATAGRAM = 4_096
# Arithmetic on an enum's members is slow.
_IS_ANSWER, _CUT_SHORT, _IS_FINAL, _RECURSE = int(QR), int(TC), int(RA | AA), int(RD)


class Answer(NamedTuple):
    rcode: int
    records: tuple[str, ...] = ()  # of the type that was asked for: addresses, or else empty texts
    alias: str = ""  # the last name that a CNAME led to


class Question:
    def __init__(self, name: str, kind: RdataType) -> None:
        """Raises DNSException if it cannot be a name."""
        self._kind = kind
        self._asked = dns.name.Name([*filter(None, name.lower().encode().split(b".")), b""]).to_digestable()
        self._asked += _KIND.pack(kind, _INTERNET)
        self.wire = _HEADER.pack(secrets.randbits(16), _RECURSE, 1, 0, 0, 0) + self._asked

    def is_answered_by(self, wire: bytes) -> bool:
        if len(wire) < _HEADER.size or wire[:2] != self.wire[:2]:
            return False
        _, flags, questions, *_ = _HEADER.unpack_from(wire)
        if not questions:  # A refusal need not repeat the question.
            return bool(flags & _IS_ANSWER) and flags & _RCODE not in (Rcode.NOERROR, Rcode.NXDOMAIN)
        repeated = wire[_HEADER.size : len(self.wire)].lower() == self._asked.lower()
        return bool(flags & _IS_ANSWER) and questions == 1 and repeated

    def answer_in(self, wire: bytes) -> Answer:
        """Raises DNSException if it is malformed."""
        _, flags, _, answers, authorities, _ = _HEADER.unpack_from(wire)
        if not answers and (flags & _IS_FINAL or not authorities):
            return Answer(flags & _RCODE)
        parser, records, alias = dns.wire.Parser(wire, len(self.wire)), [], ""
        for _ in range(answers or authorities):
            parser.get_name(decompress=True)
            kind, space, _, size = parser.get_struct("!HHIH")
            start, data = parser.current, parser.get_bytes(size)
            if not answers:
                if kind == RdataType.NS:  # A server that will not recurse for us points to others instead.
                    return Answer(Rcode.REFUSED)
            elif kind == self._kind and space == _INTERNET:
                records.append(_text(kind, data))
            elif kind == RdataType.CNAME:
                alias = _name_at(wire, start)
        return Answer(flags & _RCODE, tuple(dict.fromkeys(records)), alias)


def _name_at(wire: bytes, start: int) -> str:
    return dns.wire.Parser(wire, start).get_name(decompress=True).to_text(omit_final_dot=True).lower()


def _text(kind: RdataType, data: bytes) -> str:
    if kind not in (RdataType.A, RdataType.AAAA):
        return ""
    if (kind, len(data)) not in _FAMILIES:
        raise dns.exception.FormError
    return socket.inet_ntop(_FAMILIES[kind, len(data)], data)


class Exchange:
    """A question to one server, from a port of its own. What is unreadable, or answers another, is ignored."""

    def __init__(self, question: Question, server: Server, on_answer: Callable[[tuple[Server, Answer]], None]) -> None:
        self._question, self._server, self._on_answer = question, server, on_answer
        self._loop = asyncio.get_running_loop()
        self._over_tcp: asyncio.Task[None] | None = None
        self._socket = socket.socket(dns.inet.af_for_address(server[0]), socket.SOCK_DGRAM)
        try:
            self._socket.setblocking(False)
            self._socket.connect(server)
            self._socket.send(question.wire)
        except OSError:
            self._socket.close()
            raise
        self._loop.add_reader(self._socket.fileno(), self._receive)

    def close(self) -> None:
        self._loop.remove_reader(self._socket.fileno())
        self._socket.close()
        if self._over_tcp:
            self._over_tcp.cancel()

    def _receive(self) -> None:
        with suppress(OSError, dns.exception.DNSException):
            wire = self._socket.recv(_LARGEST_DATAGRAM)
            if not self._question.is_answered_by(wire):
                return
            if int.from_bytes(wire[2:4]) & _CUT_SHORT:
                self._over_tcp = self._over_tcp or self._loop.create_task(self._ask_over_tcp())
                return
            self._on_answer((self._server, self._question.answer_in(wire)))
            self._loop.remove_reader(self._socket.fileno())

    async def _ask_over_tcp(self) -> None:
        with suppress(OSError, EOFError, dns.exception.DNSException):
            query, (address, port) = dns.message.from_wire(self._question.wire), self._server
            message = await dns.asyncquery.tcp(query, address, port=port)
            self._on_answer((self._server, self._question.answer_in(message.to_wire())))
