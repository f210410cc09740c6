"""Where a workspace keeps its files."""

import os
from pathlib import Path
from typing import Self

from msgspec import Struct

PathLike = str | os.PathLike[str]


class Paths(Struct, frozen=True):
    root: Path
    config: Path
    cache: Path
    zone_files: Path

    @classmethod
    def locate(
        cls,
        root: PathLike | None = None,
        config: PathLike | None = None,
        cache: PathLike | None = None,
        zone_files: PathLike | None = None,
    ) -> Self:
        """Arguments come first, then the environment. With no root given, the workspace is around its config."""
        config = config or os.environ.get("ZFSE_CONF_FILE_PATH") or Path(root or ".", "config.toml")
        config = Path(config, "config.toml") if Path(config).is_dir() else config
        home = Path(root or Path(config).parent).absolute()
        cache = cache or os.environ.get("ZFSE_CACHE_DIR") or home / "cache"
        zone_files = zone_files or os.environ.get("ZFSE_ZONE_FILES_DIR") or home / "zone-files"
        return cls(home, *(Path(path).absolute() for path in (config, cache, zone_files)))

    def holds(self, file: Path) -> bool:
        """Whether zfse keeps or reads a file of this name, so that no other output may go there."""
        own = self.config, self.roots, self.blocked, self.kept, self.excluded, self.templates
        folders = self.zone_files, self.plugins, self.rules, self.indexes
        real = file.resolve()
        return str(real).startswith(str(self.store.resolve())) or any(
            real.is_relative_to(path.resolve()) for path in own + folders
        )

    @property
    def plugins(self) -> Path:
        return self.root / "plugins"

    @property
    def rules(self) -> Path:
        return self.root / "rules"

    @property
    def roots(self) -> Path:
        return self.root / "roots.txt"

    @property
    def excluded(self) -> Path:
        return self.root / "exclude.txt"

    @property
    def blocked(self) -> Path:
        return self.root / "blocked.txt"

    @property
    def kept(self) -> Path:
        return self.root / "kept.txt"

    @property
    def templates(self) -> Path:
        return self.root / "templates.txt"

    @property
    def store(self) -> Path:
        return self.cache / "crawl.db"

    @property
    def indexes(self) -> Path:
        return self.cache / "index"

    def index_files(self) -> list[Path]:
        """Each is named for its indexer's type. Any other file there is the user's."""
        return [file for file in self.indexes.glob("*.db") if file.name.startswith(("builtin.", "plugin."))]

    @property
    def output(self) -> Path:
        return self.cache / "ranking" / "output.txt"

    @property
    def log(self) -> Path:
        return self.cache / "zfse.log"

    @property
    def lock(self) -> Path:
        return self.cache / "pipeline.lock"

    @property
    def scratch(self) -> Path:
        """Working files of a running pipeline."""
        return self.cache / "running"
