"""Every path, with its view and who may see it."""

from zfse.web.access import for_owner, for_this_machine, sign_in, sign_out
from zfse.web.request import View
from zfse.web.views import about, graph, search, settings, site, status, zones

ROUTES: dict[tuple[str, str], View] = {
    ("GET", "/"): search.page,
    ("GET", "/search"): search.page,
    ("GET", "/surprise"): search.surprise,
    ("GET", "/feed.atom"): search.feed,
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
    ("GET", "/api/site/{domain:.+}"): site.api,
    ("GET", "/api/status"): status.api,
    ("GET", "/api/graph"): graph.api,
    ("POST", "/v1/ranker/query"): for_this_machine(search.rank),
    ("POST", "/sign-in"): sign_in,
    ("POST", "/sign-out"): for_owner(sign_out),
    ("GET", "/settings"): for_owner(settings.page),
    ("POST", "/settings"): for_owner(settings.save),
    ("POST", "/settings/block"): for_owner(settings.block),
    ("POST", "/settings/unblock"): for_owner(settings.unblock),
    ("GET", "/zones"): for_owner(zones.page),
    ("GET", "/api/zones"): for_owner(zones.api),
}
