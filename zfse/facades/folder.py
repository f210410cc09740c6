"""What every part of a workspace starts from: its places, its configuration and its store."""

import os
from typing import Any

from zfse.config import Config, Paths, load
from zfse.config.paths import PathLike
from zfse.spider.settings import Spider
from zfse.store import Store, open_store
from zfse.upkeep.upgrade import upgrade


class Folder:
    def __init__(
        self,
        root: PathLike | None = None,
        *,
        config: PathLike | None = None,
        cache: PathLike | None = None,
        zone_files: PathLike | None = None,
        **general: Any,
    ) -> None:
        self.paths = Paths.locate(root, config, cache, zone_files)
        self.overrides = general
        self._loaded: tuple[object, Config] | None = None

    @property
    def config(self) -> Config:
        """The checked configuration, read again whenever config.toml or a plugin has changed."""
        if not self._loaded:
            upgrade(self.paths)
        files = (self.paths.config, *sorted(self.paths.plugins.glob("*.py")))
        variables = [(name, os.environ[name]) for name in os.environ if name.startswith("ZFSE_")]
        sources = [(file, file.read_bytes()) for file in files if file.is_file()], variables, dict(self.overrides)
        if not self._loaded or self._loaded[0] != sources:
            self._loaded = sources, self.read_config()
        return self._loaded[1]

    def read_config(self, text: str | None = None) -> Config:
        """The checked configuration as it is on disk, or as it would be with `text` as config.toml."""
        config = load(self.paths, text, self.overrides)
        config.table(Spider)
        return config

    def store(self) -> Store:
        """A connection of its own to the store, for a `with` block."""
        if not self.paths.store.exists():
            _ = self.config  # Outside a workspace, say so rather than leave a store there.
        return open_store(self.paths.store)


class Facade:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
