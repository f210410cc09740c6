"""The zones and their names. Zone data may not be passed on, so only the owner sees these."""

from typing import NamedTuple

from aiohttp import web

from zfse.errors import did_you_mean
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
    workspace = request.workspace
    known = workspace.zones.named()
    matching = [zone for zone in known if apex and zone.apex.lower().strip(".") == apex.lower().strip(".")]
    if apex and not matching:
        raise Refusal(404, f'There is no zone "{apex:.80}".{did_you_mean(apex[:80], (z.apex for z in known))}')
    outcome, after = request.text("outcome").lower(), request.text("after").lower()
    names = workspace.zones.names(matching[0] if matching else None, outcome, after, limit)
    return _Listing(known, workspace.status().outcomes, names.sites, names.next)
