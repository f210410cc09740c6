"""The owner's page: config.toml, the handlers and the blocked sites."""

from collections.abc import Callable
from hashlib import sha256

from aiohttp import web

from zfse.errors import UsageError, ZfseError
from zfse.web.request import Request, redirect

_MOST_BLOCKED = 500
_NOTICES = {
    "saved": "Saved. Rankers apply at once, filters and indexers with the next `zfse run`, and a new address "
    "when the server starts again.",
    "unchanged": "Nothing had changed, so nothing was saved.",
    "blocked": "Blocked. The site has left the results.",
    "unblocked": "Unblocked.",
}


def page(
    request: Request, status: int = 200, error: str = "", draft: str | None = None, base: str = ""
) -> web.Response:
    """A `draft` takes the place of the file, and `base` is the revision that it was made from."""
    stored = request.workspace.settings.text()
    blocked = request.workspace.sites.blocked()
    response = request.page(
        "settings.html",
        status,
        file=request.workspace.paths.config.name,
        text=stored if draft is None else draft,
        revision=base or _revision(stored),
        error=error,
        notice=_NOTICES.get(request.text("done")),
        blocked=blocked[:_MOST_BLOCKED],
        unlisted=len(blocked[_MOST_BLOCKED:]),
        handlers=request.workspace.handlers(),
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def save(request: Request) -> web.Response:
    workspace, base = request.workspace, request.form.get("revision", "")
    if not (draft := request.form.get("config", "").replace("\r\n", "\n").removeprefix("\ufeff")).strip():
        return page(request, 400, "Nothing was saved, since the text was empty.")
    with workspace.editing:
        stored = request.workspace.settings.text()
        if draft == stored:
            return _done(request, "unchanged")
        if base and base != _revision(stored):
            message = "Nothing was saved, since the file changed after you opened it. Save again to replace it anyway."
            return page(request, 409, message, draft)
        try:
            workspace.settings.save(draft)
        except (ZfseError, OSError) as error:
            return page(
                request, 400 if isinstance(error, ZfseError) else 500, f"Nothing was saved. {error}", draft, base
            )
    return _done(request, "saved")


def _revision(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def block(request: Request) -> web.Response:
    return _change_site(request, request.workspace.block, "blocked")


def unblock(request: Request) -> web.Response:
    return _change_site(request, request.workspace.unblock, "unblocked")


def _change_site(request: Request, change: Callable[[str], str], done: str) -> web.Response:
    try:
        site = change(request.form.get("domain", ""))
    except UsageError as error:
        return page(request, 400, str(error))
    return redirect(request.link(f"/site/{site}")) if request.form.get("from") == "site" else _done(request, done)


def _done(request: Request, what: str) -> web.Response:
    return redirect(request.link("/settings", done=what))
