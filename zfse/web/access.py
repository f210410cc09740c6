"""Who may ask for what."""

from functools import wraps
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web

from zfse.names import ascii_name, host_of
from zfse.web.request import Refusal, Request, View, redirect
from zfse.web.secret import SESSION_SECONDS, matches

_READING = ("GET", "HEAD")


class TokenNeeded(Refusal):
    def __init__(self, message: str = "This needs the token that `zfse serve` prints.") -> None:
        super().__init__(403, message)


def check_request(request: Request) -> None:
    """What holds for every request: a known Host, against DNS rebinding, and no change asked for by another site."""
    public = ascii_name(request.general.public_url)
    if not request.names_this_machine and request.host != public:
        raise Refusal(421, "This server does not know that host name. Behind a proxy, set public_url in config.toml.")
    if request.raw.method not in _READING and _is_cross_site(request, public):
        raise Refusal(403, "Another site sent this request, so nothing was changed.")


def _is_cross_site(request: Request, public: str | None) -> bool:
    headers = request.raw.headers
    if relation := headers.get("Sec-Fetch-Site"):
        return relation not in ("same-origin", "none")
    if (origin := headers.get("Origin")) is None:  # not a browser
        return False
    return origin.lower().partition("://")[2] != request.raw.host.lower() and host_of(origin) != public


def for_owner(view: View) -> View:
    @wraps(view)
    def guarded(request: Request) -> web.Response:
        raw = request.raw
        if not request.is_owner:
            raise TokenNeeded
        if raw.method not in _READING:
            # A browser sends the cookie by itself, whoever asks it to.
            if not (request.has_token or matches(request.form.get("csrf"), request.secret.form)):
                raise Refusal(403, "The form did not come from this site, or is out of date. Load it again.")
        elif request.has_token and request.text("token"):
            # A browser is sent on, so that the token leaves its address bar.
            browser = "text/html" in raw.headers.get("Accept", "")
            onward = request.prefix + str(raw.rel_url.without_query_params("token"))
            return _signed_in(request, redirect(onward) if browser else view(request))
        return view(request)

    return guarded


def for_this_machine(view: View) -> View:
    """Open to direct loopback requests while the server has no public address; else to the owner."""

    @wraps(view)
    def guarded(request: Request) -> web.Response:
        peer = (request.raw.remote or "").removeprefix("::ffff:")
        direct = peer and ip_address(peer).is_loopback and not (request.is_proxied or request.general.public_url)
        return view(request) if direct else for_owner(view)(request)

    return guarded


def sign_in(request: Request) -> web.Response:
    # People paste the whole link as often as the token in it.
    if not matches(request.form.get("token", "").strip().rpartition("token=")[2], request.secret.token):
        raise TokenNeeded("That is not this workspace's token.")
    onward = "/work" if request.form.get("for") == "work" else "/settings"
    return _signed_in(request, redirect(request.link(onward)))


def sign_out(request: Request) -> web.Response:
    request.secret.end_session(request.cookie)
    response = redirect(request.link("/"))
    response.del_cookie(request.secret.cookie_name, path=request.link("/"))
    return response


def _signed_in(request: Request, response: web.Response) -> web.Response:
    response.set_cookie(
        request.secret.cookie_name,
        request.cookie if request.secret.accepts(request.cookie) else request.secret.new_session(),
        path=request.link("/"),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="Lax",
        secure=request.is_proxied and urlsplit(request.general.public_url).scheme == "https",
    )
    return response
