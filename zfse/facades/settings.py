"""`workspace.settings`: config.toml as a text to edit."""

from pathlib import Path
from typing import TYPE_CHECKING

from zfse.facades.folder import Facade
from zfse.files import read_text

if TYPE_CHECKING:
    from zfse.starter import Preset


class Settings(Facade):
    def text(self) -> str:
        path = self._folder.paths.config
        return read_text(path) if path.exists() else ""

    def write_missing(self, preset: "Preset | None" = None) -> list[Path]:
        """Write the files that the workspace lacks, and give them. A preset also swaps the filters."""
        from zfse import starter

        return starter.write(self._folder.paths, preset)

    def save(self, text: str) -> None:
        """Replace config.toml, unless the text is wrong. The old file is kept beside it."""
        from zfse import starter

        config = self._folder.read_config(text)
        # A handler may refuse options that have the right types.
        for step in config.pre_crawl_filters + config.post_crawl_filters + config.rankers:
            step.build()
        starter.replace_config(self._folder.paths.config, text)
