"""The funnel, and what the pipeline is doing."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from aiohttp import web

from zfse.outcomes import Outcome
from zfse.store.fates import Status
from zfse.web.refining import as_filter
from zfse.web.request import Request, json


def _between(first: Outcome, last: Outcome) -> list[Outcome]:
    outcomes = list(Outcome)
    return outcomes[outcomes.index(first) : outcomes.index(last) + 1]


# Each step's name, and the outcomes that do not reach it. The last step loses all others.
_STEPS = (
    ("Worth a visit", "parked, filtered or blocked by name", _between(Outcome.LAPSED, Outcome.PLUGIN_ERROR)),
    ("Visited", "still to visit", [Outcome.PENDING]),
    ("Has a server", "with no usable address", _between(Outcome.NXDOMAIN, Outcome.PARKED_ADDRESS)),
    ("Gave a page", "failed, redirected or kept us out", _between(Outcome.REFUSED, Outcome.TOO_LONG)),
)


class Step(NamedTuple):
    name: str
    reached: int
    lost: int = 0
    reason: str = ""


def funnel(status: Status) -> Iterator[Step]:
    left = status.domains
    yield Step("Known", left)
    for name, reason, outcomes in _STEPS:
        lost = sum(status.outcomes.get(outcome, 0) for outcome in outcomes)
        left -= lost
        yield Step(name, left, lost, reason)
    indexed = status.outcomes.get(Outcome.INDEXED, 0)
    yield Step("Indexed", indexed, left - indexed, "junk or unwanted")


def page(request: Request) -> web.Response:
    status, sites = request.workspace.status(), request.workspace.sites
    languages, generators = sites.pages_by("lang"), sites.pages_by("generator")
    return request.page(
        "status.html",
        status=status,
        funnel=funnel(status),
        figures={
            "Domains known": status.domains,
            "Sites indexed": status.outcomes.get(Outcome.INDEXED, 0),
            "Pages kept": sum(languages.values()),
            "Still to visit": status.outcomes.get(Outcome.PENDING, 0),
        },
        languages=languages,
        generators=generators,
        run=request.workspace.work.latest(),
        as_filter=as_filter,
    )


def api(request: Request) -> web.Response:
    counts, sites = request.workspace.status().as_json(), request.workspace.sites
    counts |= {"languages": sites.pages_by("lang"), "generators": sites.pages_by("generator")}
    run = request.workspace.work.latest()
    activity = run.activity if run and run.state == "running" else None
    state = run and {"state": run.state, "started_at": run.started_at, "updated_at": run.updated_at}
    return json(counts | {"activity": msgspec.to_builtins(activity), "run": state})
