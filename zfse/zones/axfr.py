"""Fetches a zone that its registry opens to transfer (AXFR)."""

import binascii
import socket
from collections.abc import Iterator
from typing import Any

import dns.exception
import dns.message
import dns.query
import dns.rcode
import dns.tsig
import dns.xfr
from dns.rdatatype import DS, NS, SOA

from zfse.errors import UsageError, ZfseError
from zfse.names import dns_endpoint
from zfse.progress import Stage
from zfse.zones.archives import open_gzip
from zfse.zones.downloads import Download

_PATIENCE = 60  # seconds for each message; the whole may take hours


def transfer(download: Download, server: str, tsig: str | None = None) -> None:
    """Keeps the records that zfse reads, in the layout of CZDS."""
    host, port, key = *_endpoint(server), _key(tsig) if tsig else None
    try:
        with (
            Stage(f"Transferring {download.apex}", unit="records") as stage,
            open_gzip(download.draft, "wb") as out,
        ):
            for message in _messages(host, port, download.apex, key):
                for records in message.answer:
                    if records.rdtype in (SOA, NS, DS):
                        out.write(f"{records.to_text()}\n".encode())
                stage.advance(sum(map(len, message.answer)))
        download.install()
    except dns.xfr.TransferError as error:
        raise ZfseError(
            f"{download.apex}: {server} refuses the transfer ({dns.rcode.to_text(error.rcode)}). "
            "Few zones are open: check the server, and whether it needs --tsig."
        ) from None
    except (dns.exception.DNSException, EOFError, OSError, UnicodeError) as error:
        raise ZfseError(f"{download.apex}: the transfer from {server} failed ({error}). Try again later.") from None
    finally:
        download.draft.unlink(missing_ok=True)


def _messages(host: str, port: int, apex: str, key: dns.tsig.Key | None) -> Iterator[dns.message.Message]:
    # dnspython takes one address, so let the system find one that answers.
    with socket.create_connection((host, port), _PATIENCE) as probe:
        address = probe.getpeername()[0]
    signing: dict[str, Any] = {"keyring": {key.name: key}, "keyname": key.name} if key else {}
    yield from dns.query.xfr(address, apex, port=port, timeout=_PATIENCE, relativize=False, **signing)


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
