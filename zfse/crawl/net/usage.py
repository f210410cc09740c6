"""How much of each limited thing a crawl has used."""

from collections import Counter, defaultdict

_MOST_ADDRESSES = 20_000
_CROWD = 5  # visits; fewer say nothing of an address's share in the whole


class Usage:
    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self.resolving = 0.0  # seconds, summed over all visits
        self._connected = 0.0
        self._stays: Counter[str] = Counter()
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def stayed(self, address: str, seconds: float) -> None:
        self._connected += seconds
        if address in self._stays or len(self._stays) < _MOST_ADDRESSES:
            self._stays[address] += 1
            self._seconds[address] += seconds

    def least_seconds(self, per_address: int) -> dict[str, float]:
        """How long the work so far takes under each limit, if that limit is in full use all the time."""
        limits = {"concurrent_connections": max(self._connected, self.resolving) / self._concurrency}
        for address, stays in self._stays.items():
            if stays >= _CROWD:
                limits[f"connections_per_address at {address}"] = self._seconds[address] / per_address
        return limits
