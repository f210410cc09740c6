"""Fetches a zone that its registry opens to transfer (AXFR).

Servers hang up on a slow reader, and parsing is slow, so all of the transfer goes to disk first.
"""

import binascii
import socket
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any

import dns.exception
import dns.message
import dns.name
import dns.rcode
import dns.rdata
import dns.tsig
import dns.wire
import dns.xfr
from dns.rdatatype import DS, NS, SOA, TSIG

from zfse.errors import UsageError, ZfseError
from zfse.names import dns_endpoint
from zfse.progress import Stage
from zfse.zones.archives import open_gzip
from zfse.zones.downloads import Download

_PATIENCE = 60  # seconds of silence; the whole may take hours
_KEPT = {SOA: "SOA", NS: "NS", DS: "DS"}
_SOA_NUMBERS = 20  # bytes: the serial and the four timers


def transfer(download: Download, server: str, tsig: str | None = None) -> None:
    """Keeps the records that zfse reads, in the layout of CZDS."""
    endpoint, query = _endpoint(server), dns.message.make_query(download.name, "AXFR")
    key = _key(tsig) if tsig else None
    if key:
        query.use_tsig(key)
    try:
        with TemporaryFile(dir=download.path.parent) as spool:
            with Stage(f"Transferring {download.name}", unit="bytes") as stage:
                _receive(endpoint, query, spool, stage)
            with Stage(f"Saving {download.name}", spool.tell(), "bytes") as stage:
                spool.seek(0)
                _save(spool, _Reader(query, key), download, stage)
        download.install()
    except dns.xfr.TransferError as error:
        raise ZfseError(
            f"{download.name}: {server} refuses the transfer ({dns.rcode.to_text(error.rcode)}). "
            "Few zones are open: check the server, and whether it needs --tsig."
        ) from None
    except (dns.exception.DNSException, EOFError, OSError, ValueError) as error:
        raise ZfseError(f"{download.name}: the transfer from {server} failed ({error}). Try again later.") from None
    finally:
        download.path.unlink(missing_ok=True)


def _receive(endpoint: tuple[str, int], query: dns.message.Message, spool: IO[bytes], stage: Stage) -> None:
    """The transfer ends where its SOA record comes again, which its numbers show without any parsing."""
    numbers, seen = b"", 0
    with socket.create_connection(endpoint, _PATIENCE) as connection, connection.makefile("rb", 1 << 20) as stream:
        connection.sendall(query.to_wire(prepend_length=True))
        for message in _messages(stream):
            status = dns.rcode.from_flags(int.from_bytes(message[2:4]), 0)
            if status != dns.rcode.NOERROR:
                raise dns.xfr.TransferError(status)  # type: ignore[no-untyped-call]
            spool.write(len(message).to_bytes(2) + message)
            stage.advance(2 + len(message))
            numbers = numbers or _soa_numbers(message)
            seen += message.count(numbers)
            if seen > 1:
                return
    raise EOFError("it ended before the closing SOA record")


def _messages(stream: Any) -> Iterator[bytes]:
    while length := int.from_bytes(stream.read(2)):
        message = stream.read(length)
        if len(message) < length:
            return
        yield message


def _records(message: bytes) -> Iterator[tuple[int, dns.name.Name, Any, Any, int, dns.wire.Parser]]:
    """Where each starts, its owner, type, class and TTL, and a parser of its data. Most data is never needed."""
    parser = dns.wire.Parser(message)
    _, _, questions, *counts = parser.get_struct("!HHHHHH")
    for _ in range(questions):
        parser.get_name(decompress=True)
        parser.get_bytes(4)
    for _ in range(sum(counts)):
        start, owner = parser.current, parser.get_name(decompress=True)
        kind, class_, ttl, length = parser.get_struct("!HHIH")
        with parser.restrict_to(length):
            yield start, owner, kind, class_, ttl, parser
            parser.seek(parser.end)


def _soa_numbers(first_message: bytes) -> bytes:
    for _, _, kind, _, _, data in _records(first_message):
        if kind == SOA and data.remaining() > _SOA_NUMBERS:
            return data.get_remaining()[-_SOA_NUMBERS:]
        break
    raise ValueError("it does not start with an SOA record")


class _Reader:
    """Makes text of the messages of one transfer, and checks their signatures."""

    def __init__(self, query: dns.message.Message, key: dns.tsig.Key | None) -> None:
        self._query, self._key = query, key
        self._digest: Any = None  # of what came since the last signature
        self._signed = self._closed = False

    def text(self, message: bytes) -> str:
        lines, self._signed = [], False
        for start, owner, kind, class_, ttl, data in _records(message):
            if kind in _KEPT:
                lines.append(f"{owner}\t{ttl}\tIN\t{_KEPT[kind]}\t{dns.rdata.from_wire_parser(class_, kind, data)}\n")
                self._closed = kind == SOA
            elif kind == TSIG and self._key:
                self._verify(message, start, owner, dns.rdata.from_wire_parser(class_, kind, data))
        if self._key and not self._signed:
            if self._digest is None:
                raise ValueError("its first message is not signed")
            self._digest.update(message)
        return "".join(lines)

    def finish(self) -> None:
        if not self._closed:
            raise EOFError("it ended before the closing SOA record")
        if self._key and not self._signed:
            raise ValueError("its last message is not signed")

    def _verify(self, message: bytes, start: int, owner: dns.name.Name, signature: Any) -> None:
        # The signature may be hours old by now. It covers that of our query, which shows that it is no replay.
        self._digest = dns.tsig.validate(  # type: ignore[no-untyped-call]
            message, self._key, owner, signature, signature.time_signed, self._query.mac, start, self._digest, True
        )
        self._signed = True


def _save(spool: IO[bytes], reader: _Reader, download: Download, stage: Stage) -> None:
    with open_gzip(download.path, "wb") as out:
        for message in _messages(spool):
            out.write(reader.text(message).encode())
            stage.advance(2 + len(message))
    reader.finish()


def _endpoint(server: str) -> tuple[str, int]:
    try:
        return dns_endpoint(server.removeprefix("@"))
    except ValueError:
        examples = '"zonedata.iis.se" or "192.0.2.1:5353"'
        raise UsageError(f'--axfr needs a server such as {examples}, not "{server:.80}".') from None


def _key(tsig: str) -> dns.tsig.Key:
    try:
        algorithm, name, secret = tsig.split(":")
        key = dns.tsig.Key(name, secret, algorithm)
        dns.tsig.get_context(key)  # type: ignore[no-untyped-call]
    except (ValueError, NotImplementedError, binascii.Error, dns.exception.DNSException):
        raise UsageError("--tsig needs ALGORITHM:NAME:SECRET, as for `dig -y`.") from None
    return key
