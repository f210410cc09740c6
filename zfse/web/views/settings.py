"""The owner's page: config.toml, the handlers, and the blocked and kept sites."""

from functools import partial
from hashlib import sha256

from aiohttp import web

from zfse.config import Config
from zfse.errors import UsageError, ZfseError
from zfse.facades.settings import Preview
from zfse.facades.sites import Action
from zfse.web.listening import listen
from zfse.web.request import Request

_MOST_LISTED = 500
_SAVED = (
    "Saved. Rankers apply at once, filters and indexers with the next run, and a new address when the server starts "
    "again."
)


def page(
    request: Request,
    status: int = 200,
    error: str = "",
    *,
    rebased: bool = False,
    preview: Preview | None = None,
) -> web.Response:
    """A posted text takes the place of the file. It keeps the revision that it was made from, unless `rebased`."""
    workspace = request.workspace
    stored = workspace.settings.text()
    blocked, kept = [], []
    try:
        blocked, kept = workspace.sites.blocked(), workspace.sites.kept()
    except UsageError as problem:
        error = error or str(problem)
    response = request.page(
        "settings.html",
        status,
        file=workspace.paths.config.name,
        text=_draft(request) or stored,
        revision=(not rebased and request.form.get("revision")) or _revision(stored),
        error=error,
        preview=preview,
        blocked=blocked,
        kept=kept,
        most_listed=_MOST_LISTED,
        handlers=workspace.handlers(),
        is_new="indexed" not in workspace.status().outcomes,
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def save(request: Request) -> web.Response:
    workspace, draft, base = request.workspace, _draft(request), request.form.get("revision")
    if not draft.strip():
        return page(request, 400, "Nothing was saved, since the text was empty.")
    with workspace.editing:
        stored = workspace.settings.text()
        if draft == stored:
            return request.redirect_saying("/settings", "Nothing had changed, so nothing was saved.")
        if base and base != _revision(stored):
            message = "Nothing was saved, since the file changed after you opened it. Save again to replace it anyway."
            return page(request, 409, message, rebased=True)
        try:
            workspace.settings.save(draft, partial(_check_address, request))
        except (ZfseError, OSError) as error:
            return page(request, 400 if isinstance(error, ZfseError) else 500, f"Nothing was saved. {error}")
    return request.redirect_saying("/settings", _SAVED)


def preview(request: Request) -> web.Response:
    try:
        return page(request, preview=request.workspace.settings.preview(_draft(request)))
    except ZfseError as error:
        return page(request, 400, str(error))


def _check_address(request: Request, config: Config) -> None:
    """The server must be able to start again."""
    now, new = request.general, config.general
    if (new.listen_addr, new.listen_port) == (now.listen_addr, now.listen_port):
        return
    _, own_port, *_ = request.raw.get_extra_info("sockname") or (None, None)
    listen(new.listen_addr, 0 if new.listen_port == own_port else new.listen_port).close()


def _draft(request: Request) -> str:
    return request.form.get("config", "").replace("\r\n", "\n").removeprefix("\ufeff")


def _revision(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def change_site(action: Action, request: Request) -> web.Response:
    sites, typed = request.workspace.sites, request.form.get("domain", "")
    try:
        said = sites.change(action, typed)
    except UsageError as error:
        return page(request, 400, str(error))
    back = f"/site/{sites.name(typed)}" if request.form.get("from") == "site" else "/settings"
    return request.redirect_saying(back, said)
