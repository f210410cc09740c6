"""The zones and their names. Zone data may not be passed on, so only the owner sees these."""

from typing import NamedTuple

from aiohttp import web

from zfse.errors import did_you_mean
from zfse.store import browse, fates, zones
from zfse.store.fates import Fate
from zfse.store.zones import Zone
from zfse.web.request import Refusal, Request, json

PER_PAGE = 50
MOST_PER_PAGE = 1_000


class _Listing(NamedTuple):
    zones: list[Zone]
    outcomes: dict[str, int]
    sites: list[Fate]
    next: str | None


def page(request: Request) -> web.Response:
    chosen = {name: request.text(name) for name in ("zone", "outcome", "after")}
    return request.page("zones.html", chosen=chosen, **_listing(request)._asdict())


def api(request: Request) -> web.Response:
    listing = _listing(request)
    known = [{"zone": zone.apex, "domains": zone.domains, "serial": zone.serial} for zone in listing.zones]
    return json({"zones": known, "sites": [fate.as_json() for fate in listing.sites], "next": listing.next})


def _listing(request: Request) -> _Listing:
    apex, limit = request.text("zone"), request.number("limit", PER_PAGE, 1, MOST_PER_PAGE)
    with request.workspace.store() as store:
        known = [zone for zone in zones.every(store) if not zone.removed]
        zone = next((zone for zone in known if zone.apex.lower().strip(".") == apex.lower().strip(".")), None)
        if apex and not zone:
            raise Refusal(404, f'There is no zone "{apex:.80}".{did_you_mean(apex[:80], (z.apex for z in known))}')
        wanted = request.text("outcome").lower(), request.text("after").lower()
        names, after = browse.listing(store, zone.id if apex and zone else None, *wanted, limit)
        sites = [fate for name in names if (fate := fates.fate(store, name))]
        return _Listing(known, fates.status(store).outcomes, sites, after)
