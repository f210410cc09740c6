"""The workspace as a long-running server sees it."""

import logging
import threading
from typing import Any

from zfse.config import Config, Paths
from zfse.errors import ZfseError
from zfse.workspace import Workspace

log = logging.getLogger(__name__)


class ServedWorkspace(Workspace):
    """Keeps its last good configuration while config.toml or a plugin is broken."""

    def __init__(self, paths: Paths, overrides: dict[str, Any]) -> None:
        super().__init__(paths.root, config=paths.config, cache=paths.cache, zone_files=paths.zone_files, **overrides)
        self.problem = ""
        self.editing = threading.Lock()
        self._loading = threading.Lock()
        self._good = super().config

    @property
    def config(self) -> Config:
        with self._loading:
            try:
                if (config := super().config) is not self._good:
                    for step in config.rankers:
                        step.build()
                self._good, self.problem = config, ""
            except (ZfseError, OSError) as error:
                if str(error) != self.problem:
                    log.warning("%s The web interface keeps its last good settings.", error)
                self.problem = str(error)
            return self._good
