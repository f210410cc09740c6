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
        self._good = self._tried = super().config
        self._failure: ZfseError | None = None

    @property
    def config(self) -> Config:
        with self._loading:
            try:
                self._adopt(super().config)
            except (ZfseError, OSError) as error:
                if str(error) != self.problem:
                    log.warning("%s The web interface keeps its last good settings.", error)
                self.problem = str(error)
            return self._good

    def _adopt(self, config: Config) -> None:
        if config is not self._tried:
            self._tried, self._failure = config, None
            try:
                self.settings.try_out(config, config.indexers + config.rankers)
            except ZfseError as error:
                self._failure = error
        if self._failure:
            raise self._failure.with_traceback(None)
        self._good, self.problem = config, ""
