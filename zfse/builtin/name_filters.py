"""The built-in pre-crawl filters. Each runs once for every name in a zone, so each does little per call."""

import re
from pathlib import Path

from zfse import ConfigError, Domain, Outcome, Rejected, pre_crawl_filter
from zfse.lists.patterns import NamePatterns

_PARKING = Path(__file__).with_name("parking_nameservers.txt")
_MOST_REMEMBERED = 50_000


@pre_crawl_filter
def unique_domain(domain: Domain, *, b_nameserver_check: bool = False, b_discard_properties: bool = False) -> bool:
    """Keep each name once, as zfse always does. Optionally demand an NS record, or forget the fields added so far."""
    if b_nameserver_check and domain.zone and not domain.nameservers:
        raise Rejected(Outcome.FILTERED, "it comes from a list, and b_nameserver_check demands an NS record")
    if b_discard_properties:
        domain.fields.clear()
    return True


@pre_crawl_filter
def length_filter(domain: Domain, *, min_length: int = 0, max_length: int = 253) -> bool:
    """Keep names whose length without the last label is within bounds."""
    return min_length <= len(domain.name.rpartition(".")[0]) <= max_length


@pre_crawl_filter
def discard_high_entropy(domain: Domain, *, discard_ratio: float = 0.9) -> bool:
    """Drop names whose distinct characters, without the last label, reach this share of their length."""
    stem = domain.name.rpartition(".")[0]
    return not stem or len(set(stem)) / len(stem) < discard_ratio


@pre_crawl_filter
def url_regex(domain: Domain, *, url_regex: re.Pattern[str]) -> bool:
    """Keep names in which the regular expression is found."""
    return url_regex.search(domain.name) is not None


@pre_crawl_filter
class ParkingNameservers:
    """Drop domains on a parking service's nameservers, before any packet. `also` and `ignore` amend the list."""

    def __init__(self, *, also: tuple[str, ...] = (), ignore: tuple[str, ...] = ()) -> None:
        self._parking, self._ignored = NamePatterns(), NamePatterns()
        self._parking.add_file(_PARKING)
        self._parking.add_all(also, "parking_nameservers: also")
        self._ignored.add_all(ignore, "parking_nameservers: ignore")
        self._verdicts: dict[tuple[str, ...], str] = {}
        self._by_host: dict[str, str] = {}

    def __call__(self, domain: Domain) -> bool:
        service = self._verdicts.get(domain.nameservers)
        if service is None:
            service = self._judge(domain.nameservers)
        if service:
            raise Rejected(Outcome.PARKED_NAMESERVER, service)
        return True

    def _judge(self, hosts: tuple[str, ...]) -> str:
        if len(self._verdicts) > _MOST_REMEMBERED:
            self._verdicts = {}
        if len(self._by_host) > _MOST_REMEMBERED:
            self._by_host = {}
        service = ""
        for host in hosts:
            found = self._by_host.get(host)
            if found is None:
                # Sellers prove that they own a live site by adding such a nameserver to its own.
                harmless = host.startswith("verification-") or self._ignored.match(host)
                found = self._by_host[host] = "" if harmless else self._parking.match(host)
            service = service or found
        self._verdicts[hosts] = service
        return service


@pre_crawl_filter
class BlockList:
    """Drop the domains in `file` and `domains`, with their subdomains, and names that match one of `patterns`."""

    def __init__(
        self,
        *,
        file: Path = Path("exclude.txt"),
        domains: tuple[str, ...] = (),
        patterns: tuple[re.Pattern[str], ...] = (),
    ) -> None:
        if file.name != "exclude.txt" and not file.is_file():
            raise ConfigError(f"block_list: there is no file {file}. Make it, or mend the option `file`.")
        names = NamePatterns(patterns)
        names.add_file(file)
        names.add_all(domains, "block_list: domains")
        self._match = names.match if names else None

    def __call__(self, domain: Domain) -> bool:
        entry = self._match and self._match(domain.name)
        if entry and not domain.root:
            raise Rejected(Outcome.EXCLUDED, f"the block list has {entry}")
        return True
