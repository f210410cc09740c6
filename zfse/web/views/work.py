"""The owner's page for filling the index: roots, files, what is due, and runs."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO

from aiohttp import web

from zfse.errors import UsageError, ZfseError
from zfse.web.request import Request, View, redirect
from zfse.wording import counted

MOST_ZONE_BYTES = 1_000_000_000
MOST_ROOTS_BYTES = 20_000_000
_SPIDER_PAGES, _MOST_SPIDER_PAGES = 1_000, 100_000_000
_LISTED = 50


def page(request: Request, status: int = 200, error: str = "") -> web.Response:
    workspace = request.workspace
    running = workspace.work.running()
    roots, due, files = [], [], []
    try:
        roots, files = workspace.roots(), workspace.zones.waiting_files()
        due = [] if running else workspace.work.due()
    except ZfseError as problem:  # A wrong line in a list must not hide the button that stops a run.
        error = error or str(problem)
    return request.page(
        "work.html",
        status,
        error=error,
        run=workspace.work.latest(),
        output=workspace.work.output(),
        waiting=workspace.work.waiting(),
        status=workspace.status(),
        due=due,
        files=files[:_LISTED],
        roots=roots[::-1][:_LISTED],
        root_count=len(roots),
        spider_pages=_SPIDER_PAGES,
        limits={"zone": MOST_ZONE_BYTES, "roots": MOST_ROOTS_BYTES},
    )


def _action(act: Callable[[Request], str]) -> View:
    """Leads back to the page with what the action says, or else to the run. An error shows beside what was typed."""

    @wraps(act)
    def view(request: Request) -> web.Response:
        try:
            said = act(request)
        except ZfseError as error:
            return page(request, 400, str(error))
        return request.redirect_saying("/work", said) if said else redirect(request.link("/work#next"))

    return view


@_action
def add_roots(request: Request) -> str:
    typed = request.form.get("roots", "")
    return _added(request.workspace.roots.add("The text", BytesIO(typed.encode())))


@_action
def upload_roots(request: Request) -> str:
    assert request.upload
    return _added(request.workspace.roots.add(request.upload.name, request.upload.file))


def _added(roots: list[str]) -> str:
    return f"Added {counted(len(roots), 'root')}." if roots else "Nothing was added: those are roots already."


@_action
def upload_zone(request: Request) -> str:
    assert request.upload
    name = request.workspace.zones.add_file(request.upload.name, request.upload.file, replace="replace" in request.form)
    return f"Saved as zone-files/{name}. The next run loads it."


@_action
def discard_zone(request: Request) -> str:
    name = request.form.get("file", "")
    request.workspace.zones.discard_file(name)
    return f"Deleted zone-files/{name}."


@_action
def start(request: Request) -> str:
    workspace, form = request.workspace, request.form
    pages = form.get("spider", str(_SPIDER_PAGES))
    if not (pages.isascii() and pages.isdigit() and len(pages) < 10 and int(pages) <= _MOST_SPIDER_PAGES):
        raise UsageError(f"The number of pages must be from 0 to {_MOST_SPIDER_PAGES:,}.")
    workspace.work.start(spider=int(pages), retry="retry" in form, confirmed="confirmed" in form)
    return ""


@_action
def stop(request: Request) -> str:
    request.workspace.work.stop()
    return ""
