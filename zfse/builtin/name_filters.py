"""The built-in pre-crawl filters. Each runs once for every name in a zone, so each does little per call."""

import re
from collections.abc import Iterable
from pathlib import Path

from zfse import ConfigError, Domain, Outcome, Rejected, pre_crawl_filter
from zfse.files import entries
from zfse.names import ascii_name, without_www

_PARKING = Path(__file__).with_name("parking_nameservers.txt")
_MOST_REMEMBERED = 50_000
_HEADING = re.compile(r"(?:(?:domain|host|name|rank|site|url|website)s?\b\W*)*", re.I)
_ADDRESS_OR_NUMBER = re.compile(r"[\d.]*")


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
        self._parking, self._ignored = _Names(), _Names()
        self._parking.add_file(_PARKING)
        self._parking.add_all(also, "parking_nameservers: also")
        self._ignored.add_all(ignore, "parking_nameservers: ignore")
        self._verdicts: dict[tuple[str, ...], str] = {}
        self._by_host: dict[str, str] = {}

    def __call__(self, domain: Domain) -> bool:
        if (service := self._verdicts.get(domain.nameservers)) is None:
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
            if (found := self._by_host.get(host)) is None:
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
        names = _Names(patterns)
        names.add_file(file)
        names.add_all(domains, "block_list: domains")
        self._match = names.match if names else None

    def __call__(self, domain: Domain) -> bool:
        if self._match and (entry := self._match(domain.name)) and not domain.root:
            raise Rejected(Outcome.EXCLUDED, f"the block list has {entry}")
        return True


class _Names:
    """Domains, which cover their subdomains, wildcards such as *casino*, and /regular expressions/."""

    def __init__(self, patterns: Iterable[re.Pattern[str]] = ()) -> None:
        self._domains: set[str] = set()
        self._patterns = {f"/{pattern.pattern}/": pattern for pattern in patterns}

    def __bool__(self) -> bool:
        return bool(self._domains or self._patterns)

    def add_file(self, file: Path) -> None:
        for number, line in entries(file):
            self._add_line(line, f"{file.name}, line {number}")

    def add_all(self, lines: Iterable[str], place: str) -> None:
        for line in lines:
            self._add_line(line, place)

    def _add_line(self, line: str, place: str) -> None:
        if len(line) > 2 and line[0] == line[-1] == "/":
            try:
                self._patterns[line] = re.compile(line[1:-1])
            except re.error as error:
                raise ConfigError(f"{place}: {line:.80} is not a regular expression ({error}).") from None
            return
        # Lines come pasted from spreadsheets, hosts files ("0.0.0.0 a.com") and ad blockers ("||a.com^").
        words = [word.strip("\"'|^") for word in re.split(r"[\s,;]+", line)]
        words = [word for word in words if not _ADDRESS_OR_NUMBER.fullmatch(word) and word not in ("-", "*")]
        names = [word for word in words if "." in word or "*" in word]
        # Among other words, the first name is the entry and the rest is a remark.
        if not (names or _HEADING.fullmatch(" ".join(words))) or not all(
            map(self._add, names if names == words else names[:1])
        ):
            raise ConfigError(f'{place}: "{line:.80}" is not a domain, a .tld, a *wildcard* or a /regular expression/.')

    def _add(self, entry: str) -> bool:
        name = entry.lower().removeprefix("*.").removeprefix(".")
        if "*" in name and re.fullmatch(r"[a-z0-9_.*-]+", name):
            first, *middle, last = map(re.escape, name.removesuffix(".").split("*"))
            # A star at the end takes the remaining labels too. Atomic groups keep many stars from taking long.
            inner = "".join(f"(?>[^.]*?{part})" for part in middle)
            self._patterns[entry] = re.compile(rf"(?:^|\.){first}{inner}" + (f"[^.]*{last}$" if last else ""))
        elif domain := ascii_name(name):
            self._domains.add(without_www(domain))
        else:
            return False
        return True

    def match(self, name: str) -> str:
        """The entry that covers a name, or an empty string."""
        parent = name if self._domains else ""
        while parent:
            if parent in self._domains:
                return parent
            parent = parent.partition(".")[2]
        if not self._patterns:
            return ""
        for entry, pattern in self._patterns.items():
            if pattern.search(name):
                return entry
        return ""
