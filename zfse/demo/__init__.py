"""`zfse demo`: the real pipeline, offline, on a made-up web."""

from pathlib import Path

from zfse import starter
from zfse.demo import web
from zfse.errors import UsageError
from zfse.workspace import Workspace

QUERY = "MMORPG"


def build(folder: Path) -> Workspace:
    """Make the folder a workspace that has crawled the demo's web. One that already has is only searched again."""
    # Named outright, so that no ZFSE_* variable leads the demo into the user's own data.
    places = {"config": folder / "config.toml", "cache": folder / "cache", "zone_files": folder / "zone-files"}
    workspace = Workspace(folder, **places)
    paths, zone = workspace.paths, places["zone_files"] / "demo.txt"
    if not zone.exists():
        # The demo's name server would declare every real domain dead.
        if paths.config.exists() or paths.store.exists() or paths.roots.exists() or any(zone.parent.glob("*")):
            raise UsageError(f"{folder} is already a workspace. Give the demo a folder of its own.")
        starter.write(paths, examples=False)
        with web.running() as general:
            zone.write_text(web.zone_file())
            crawler = Workspace(folder, **places, **general)
            crawler.run()
            crawler.spider(web.ROOTS, pause_in_seconds=0)
    workspace.rank(QUERY)
    return workspace
