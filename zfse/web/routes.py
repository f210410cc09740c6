"""Every path, with its view and who may see it."""

from functools import partial

from zfse.web.access import for_owner, for_this_machine, sign_in, sign_out
from zfse.web.request import View
from zfse.web.views import (
    about,
    feed,
    graph,
    page,
    posts,
    search,
    searxng,
    settings,
    site,
    status,
    templates,
    work,
    zones,
)

ROUTES: dict[tuple[str, str], View] = {
    ("GET", "/"): searxng.or_else(search.page),
    ("GET", "/search"): searxng.or_else(search.page),
    ("GET", "/search/dates"): posts.filter_by_date,
    ("GET", "/posts"): posts.page,
    ("GET", "/page"): page.page,
    ("GET", "/surprise"): search.surprise,
    ("GET", "/feed.atom"): feed.atom,
    ("GET", "/site"): site.look_up,
    ("GET", "/site/{domain:.+}"): site.page,
    ("GET", "/status"): status.page,
    ("GET", "/graph"): graph.page,
    ("GET", "/help"): about.syntax,
    ("GET", "/opensearch.xml"): about.opensearch,
    ("GET", "/robots.txt"): about.robots,
    ("GET", "/healthz"): about.health,
    ("GET", "/static/{name}"): about.asset,
    ("GET", "/api/search"): search.api,
    ("GET", "/api/page"): page.api,
    ("GET", "/api/site/{domain:.+}"): site.api,
    ("GET", "/api/status"): status.api,
    ("GET", "/api/graph"): graph.api,
    ("POST", "/v1/ranker/query"): for_this_machine(search.rank),
    ("POST", "/sign-in"): sign_in,
    ("POST", "/sign-out"): for_owner(sign_out),
    ("GET", "/settings"): for_owner(settings.page),
    ("POST", "/settings"): for_owner(settings.save),
    ("POST", "/settings/preview"): for_owner(settings.preview),
    ("POST", "/settings/block"): for_owner(partial(settings.change_site, "block")),
    ("POST", "/settings/unblock"): for_owner(partial(settings.change_site, "unblock")),
    ("POST", "/settings/keep"): for_owner(partial(settings.change_site, "keep")),
    ("POST", "/settings/unkeep"): for_owner(partial(settings.change_site, "unkeep")),
    ("GET", "/templates"): for_owner(templates.page),
    ("POST", "/templates/drop"): for_owner(partial(templates.choose, "drop")),
    ("POST", "/templates/keep"): for_owner(partial(templates.choose, "keep")),
    ("POST", "/templates/undo"): for_owner(partial(templates.choose, None)),
    ("GET", "/work"): for_owner(work.page),
    ("POST", "/work/roots"): for_owner(work.add_roots),
    ("POST", "/work/zones/discard"): for_owner(work.discard_zone),
    ("POST", "/work/start"): for_owner(work.start),
    ("POST", "/work/stop"): for_owner(work.stop),
    ("GET", "/zones"): for_owner(zones.page),
    ("GET", "/api/zones"): for_owner(zones.api),
}

# Each with the most bytes that its file may have.
UPLOADS: dict[str, tuple[View, int]] = {
    "/work/roots/upload": (for_owner(work.upload_roots), work.MOST_ROOTS_BYTES),
    "/work/zones/upload": (for_owner(work.upload_zone), work.MOST_ZONE_BYTES),
}
