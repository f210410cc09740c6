"""Which addresses may be connected to, and which are not worth it."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from pathlib import Path

from zfse.errors import ConfigError
from zfse.files import entries
from zfse.names import ascii_name
from zfse.outcomes import Outcome, Rejected

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

PARKED_LIST = Path(__file__).with_name("parked_addresses.txt")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")  # which older Pythons take for public


def literal(host: str) -> str | None:
    """The address that a URL's host stands for without DNS."""
    if host == "localhost" or host.endswith(".localhost"):
        return "127.0.0.1"
    try:
        return str(ip_address(host.strip("[]"))) if host[-1:] in "0123456789]" else None
    except ValueError:
        return None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    embedded = IPv4Address(int(address) & 0xFFFF_FFFF) if address in _NAT64 else address.sixtofour
    if embedded:
        return is_public(embedded)
    return address in _GLOBAL_UNICAST and address.is_global


def read_parked(rules: Path) -> list[str]:
    """The parking list: the workspace's own if it has one."""
    own = rules / PARKED_LIST.name
    path = own if own.exists() else PARKED_LIST
    parked = []
    for number, entry in entries(path):
        try:
            parked.append(str(ip_network(entry, strict=False)))
        except ValueError:
            name = ascii_name(entry)
            if not name or not name[-1].isalpha():
                problem = f'"{entry:.80}" is not an address, a range such as 192.0.2.0/24, or a host name'
                raise ConfigError(f"{path.name}, line {number}: {problem}.") from None
            parked.append(name)
    return parked


class AddressRules:
    def __init__(self, allowed: Sequence[Network], parked: Sequence[str] = ()) -> None:
        self._allowed = allowed
        self._parked = [ip_network(entry) for entry in parked if "/" in entry]
        self._parking_hosts = {entry for entry in parked if "/" not in entry}

    def usable(self, host: str, addresses: Sequence[str], alias: str = "", *, even_parked: bool = False) -> list[str]:
        """Those of a host's addresses that may be connected to. Raises if there are none."""
        # ::ffff:10.0.0.1 is 10.0.0.1, for the guard and for politeness alike.
        parsed = [getattr(address, "ipv4_mapped", None) or address for address in map(ip_address, addresses)]
        if not even_parked and (alias in self._parking_hosts or all(_within(a, self._parked) for a in parsed)):
            raise Rejected(Outcome.PARKED_ADDRESS, f"{host} is at {alias or addresses[0]}")
        usable = [str(address) for address in parsed if _within(address, self._allowed) or is_public(address)]
        if usable:
            return usable
        raise Rejected(Outcome.PRIVATE_ADDRESS, f"{host} is at {parsed[0]}, which allow_networks does not list")


def _within(address: Address, networks: Sequence[Network]) -> bool:
    return any(address in network for network in networks)
