"""The owner's page: config.toml, the handlers and the blocked sites."""

from collections.abc import Callable

from aiohttp import web

from zfse import starter
from zfse.config import load
from zfse.config.steps import fingerprint
from zfse.errors import UsageError, ZfseError
from zfse.files import read_text
from zfse.store import graph_sites
from zfse.web.visit import Visit, redirect

_MOST_BLOCKED = 500
_NOTICES = {
    "saved": "Saved. Rankers apply at once, filters and indexers with the next `zfse run`, and a new address "
    "when the server starts again.",
    "unchanged": "Nothing had changed, so nothing was saved.",
    "blocked": "Blocked. The site has left the results.",
    "unblocked": "Unblocked.",
}


def page(visit: Visit, status: int = 200, error: str = "", draft: str | None = None, base: str = "") -> web.Response:
    """A `draft` takes the place of the file, and `base` is the revision that it was made from."""
    stored = _stored(visit)
    with visit.workspace.store() as store:
        blocked = graph_sites.blocked(store)
    response = visit.page(
        "settings.html",
        status,
        file=visit.workspace.paths.config.name,
        text=stored if draft is None else draft,
        revision=base or fingerprint([stored]),
        error=error,
        notice=_NOTICES.get(visit.text("done")),
        blocked=blocked[:_MOST_BLOCKED],
        unlisted=len(blocked[_MOST_BLOCKED:]),
        handlers=visit.workspace.handlers(),
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def save(visit: Visit) -> web.Response:
    workspace, base = visit.workspace, visit.form.get("revision", "")
    if not (draft := visit.form.get("config", "").replace("\r\n", "\n").removeprefix("\ufeff")).strip():
        return page(visit, 400, "Nothing was saved, since the text was empty.")
    with workspace.editing:
        stored = _stored(visit)
        if draft == stored:
            return _done(visit, "unchanged")
        if base and base != fingerprint([stored]):
            message = "Nothing was saved, since the file changed after you opened it. Save again to replace it anyway."
            return page(visit, 409, message, draft)
        try:
            _check(visit, draft)
            starter.replace_config(workspace.paths.config, draft)
        except (ZfseError, OSError) as error:
            return page(visit, 400 if isinstance(error, ZfseError) else 500, f"Nothing was saved. {error}", draft, base)
    return _done(visit, "saved")


def _check(visit: Visit, draft: str) -> None:
    config = load(visit.workspace.paths, draft, visit.workspace.overrides)
    # A handler may refuse options that have the right types.
    for step in config.pre_crawl_filters + config.post_crawl_filters + config.rankers:
        step.build()


def _stored(visit: Visit) -> str:
    path = visit.workspace.paths.config
    return read_text(path) if path.exists() else ""


def block(visit: Visit) -> web.Response:
    return _change_site(visit, visit.workspace.block, "blocked")


def unblock(visit: Visit) -> web.Response:
    return _change_site(visit, visit.workspace.unblock, "unblocked")


def _change_site(visit: Visit, change: Callable[[str], str], done: str) -> web.Response:
    try:
        site = change(visit.form.get("domain", ""))
    except UsageError as error:
        return page(visit, 400, str(error))
    return redirect(visit.link(f"/site/{site}")) if visit.form.get("from") == "site" else _done(visit, done)


def _done(visit: Visit, what: str) -> web.Response:
    return redirect(visit.link("/settings", done=what))
