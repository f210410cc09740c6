"""The keys of [General], with their defaults and bounds."""

from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from zfse.names import dns_endpoint

Positive = Annotated[int, Meta(ge=1)]
Count = Annotated[int, Meta(ge=0)]
Port = Annotated[int, Meta(ge=0, le=65_535)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class General(Struct, frozen=True, kw_only=True):
    version: str | float = ""
    contact: str = ""

    concurrent_connections: Annotated[int, Meta(ge=1, le=100_000)] = 512
    connections_per_address: Positive = 8
    connection_protocol: Literal["https", "http"] = "https"
    request_timeout_in_seconds: Seconds = 15
    content_read_limit_in_bytes: Annotated[int, Meta(ge=0, le=64 << 20)] = 0  # 0: see the two limits below
    min_content_length_in_bytes: Count = 0
    max_content_length_in_bytes: Count = 0  # 0: no limit
    recrawl_after_days: Annotated[float, Meta(gt=0, le=36_500)] = 30
    dns_servers: tuple[str, ...] = ()
    allow_networks: tuple[str, ...] = ()
    http_port: Port = 80
    https_port: Port = 443

    indexer_output_limit: Annotated[int, Meta(ge=1, le=1_000_000)] = 200
    file_bulk_output_qty: Positive = 20_000
    num_thread_hint: Count = 0  # 0: as many as there are cores

    listen_addr: str = "127.0.0.1"
    listen_port: Port = 8080
    public_url: str = ""

    log_file: bool = True
    log_console: bool = True
    metric_output_per_seconds: Annotated[float, Meta(ge=0)] = 10

    def __post_init__(self) -> None:
        if not self.contact.isprintable():
            raise ValueError("contact must be one line of text")
        if 0 < self.max_content_length_in_bytes < self.min_content_length_in_bytes:
            raise ValueError("max_content_length_in_bytes is below min_content_length_in_bytes")
        public = urlsplit(self.public_url)
        if self.public_url and not (public.scheme in ("http", "https") and public.hostname):
            raise ValueError('public_url must be a URL such as "https://search.example.org"')
        self.networks()
        self.resolvers()

    @property
    def read_limit(self) -> int:
        """The most bytes that are read of any page."""
        return self.content_read_limit_in_bytes or 4 << 20

    @property
    def home_read_limit(self) -> int:
        """The bytes after which a zone's home page may stop, once it has given its text."""
        return self.content_read_limit_in_bytes or 256 << 10

    def networks(self) -> list[IPv4Network | IPv6Network]:
        try:
            return [ip_network(network, strict=False) for network in self.allow_networks]
        except ValueError as error:
            raise ValueError(f'allow_networks: {error}; write ranges such as "10.0.0.0/8"') from None

    def resolvers(self) -> list[tuple[str, int]]:
        """The address and port of each of `dns_servers`."""
        try:
            return [(str(ip_address(host)), port) for host, port in map(dns_endpoint, self.dns_servers)]
        except ValueError as error:
            raise ValueError(f'dns_servers: {error}; write addresses such as "127.0.0.1" or "[::1]:5353"') from None
