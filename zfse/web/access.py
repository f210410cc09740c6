"""Who may ask for what."""

from functools import wraps
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web

from zfse.names import ascii_name, host_of
from zfse.web.secret import matches
from zfse.web.visit import Refusal, View, Visit, redirect

_COOKIE_SECONDS = 30 * 86_400
_READING = ("GET", "HEAD")


class TokenNeeded(Refusal):
    def __init__(self, message: str = "This needs the token that `zfse serve` prints.") -> None:
        super().__init__(403, message)


def check_request(visit: Visit) -> None:
    """What holds for every request: a known Host, against DNS rebinding, and no change asked for by another site."""
    public = ascii_name(visit.general.public_url)
    if not visit.names_this_machine and visit.host != public:
        raise Refusal(421, "This server does not know that host name. Behind a proxy, set public_url in config.toml.")
    if visit.request.method not in _READING and _is_cross_site(visit, public):
        raise Refusal(403, "Another site sent this request, so nothing was changed.")


def _is_cross_site(visit: Visit, public: str | None) -> bool:
    headers = visit.request.headers
    if relation := headers.get("Sec-Fetch-Site"):
        return relation not in ("same-origin", "none")
    if (origin := headers.get("Origin")) is None:  # not a browser
        return False
    return origin.lower().partition("://")[2] != visit.request.host.lower() and host_of(origin) != public


def for_owner(view: View) -> View:
    @wraps(view)
    def guarded(visit: Visit) -> web.Response:
        request = visit.request
        if not visit.is_owner:
            raise TokenNeeded
        if request.method not in _READING:
            # A browser sends the cookie by itself, whoever asks it to.
            if not (visit.has_token or matches(visit.form.get("csrf"), visit.secret.form)):
                raise Refusal(403, "The form did not come from this site, or is out of date. Load it again.")
        elif visit.has_token and visit.text("token"):
            # A browser is sent on, so that the token leaves its address bar.
            browser = "text/html" in request.headers.get("Accept", "")
            onward = visit.prefix + str(request.rel_url.without_query_params("token"))
            return _signed_in(visit, redirect(onward) if browser else view(visit))
        return view(visit)

    return guarded


def for_this_machine(view: View) -> View:
    """Open to direct loopback requests while the server has no public address; else to the owner."""

    @wraps(view)
    def guarded(visit: Visit) -> web.Response:
        peer = (visit.request.remote or "").removeprefix("::ffff:")
        direct = peer and ip_address(peer).is_loopback and not (visit.is_proxied or visit.general.public_url)
        return view(visit) if direct else for_owner(view)(visit)

    return guarded


def sign_in(visit: Visit) -> web.Response:
    # People paste the whole link as often as the token in it.
    if not matches(visit.form.get("token", "").strip().rpartition("token=")[2], visit.secret.token):
        raise TokenNeeded("That is not this workspace's token.")
    return _signed_in(visit, redirect(visit.link("/settings")))


def sign_out(visit: Visit) -> web.Response:
    response = redirect(visit.link("/"))
    response.del_cookie(visit.secret.cookie_name, path=visit.link("/"))
    return response


def _signed_in(visit: Visit, response: web.Response) -> web.Response:
    response.set_cookie(
        visit.secret.cookie_name,
        visit.secret.cookie,
        path=visit.link("/"),
        max_age=_COOKIE_SECONDS,
        httponly=True,
        samesite="Lax",
        secure=visit.is_proxied and urlsplit(visit.general.public_url).scheme == "https",
    )
    return response
