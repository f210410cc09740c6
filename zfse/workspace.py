"""The Python API. The command line and the web interface do their work through it."""

from typing import TYPE_CHECKING, Any, Self

from zfse.config.paths import PathLike
from zfse.facades.filling import Filling
from zfse.facades.pages import Pages
from zfse.facades.roots import Roots
from zfse.facades.settings import Settings
from zfse.facades.sites import Sites
from zfse.facades.templates import Templates
from zfse.facades.upkeep import Upkeep
from zfse.facades.work import Work
from zfse.facades.zones import Zones

if TYPE_CHECKING:
    from zfse.starter import Preset


class Workspace(Filling, Upkeep):
    """A folder with a config.toml. Its own methods are in facades/: asking.py, filling.py and upkeep.py."""

    def __init__(self, root: PathLike | None = None, **options: Any) -> None:
        """The options `config`, `cache` and `zone_files` say where those are. Others override keys of [General]."""
        super().__init__(root, **options)
        self.pages = Pages(self)
        self.roots = Roots(self)
        self.settings = Settings(self)
        self.sites = Sites(self)
        self.templates = Templates(self)
        self.work = Work(self)
        self.zones = Zones(self)

    @classmethod
    def init(cls, root: PathLike = ".", preset: "Preset | None" = None) -> Self:
        """Write whatever a workspace lacks, and open it."""
        workspace = cls(root)
        workspace.settings.write_missing(preset)
        return workspace
