"""`workspace.settings`: config.toml as a text to edit."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from zfse.config import Config, Step
from zfse.config.lines import with_line
from zfse.errors import ConfigError, ZfseError
from zfse.facades.folder import Facade
from zfse.files import read_text
from zfse.model import Document
from zfse.store import open_store

if TYPE_CHECKING:
    from zfse.starter import Preset
    from zfse.upkeep.dry_run import Change


class Preview(NamedTuple):
    changes: "list[Change]"
    complete: bool  # or else the time ran out, and the true counts are higher


class Settings(Facade):
    def text(self) -> str:
        path = self._folder.paths.config
        return read_text(path) if path.exists() else ""

    def write_missing(self, preset: "Preset | None" = None) -> list[Path]:
        """Write the files that the workspace lacks, and give them. A preset also swaps the filters."""
        from zfse import starter

        return starter.write(self._folder.paths, preset)

    def check(self, text: str, also: Callable[[Config], None] = lambda config: None) -> Config:
        """The configuration that a text gives, if all its handlers start. An error names the line."""
        try:
            config = self._folder.read_config(text)
            self.try_out(config, config.steps, with_models=True)
            also(config)
        except ZfseError as error:
            raise ConfigError(with_line(str(error), text)) from None
        return config

    def try_out(self, config: Config, steps: list[Step], *, with_models: bool = False) -> None:
        """Start handlers, since one may refuse options that have the right types. Indexers get a scratch file."""
        for step in steps:
            try:
                if step in config.indexers:
                    _try_indexer(config, step, with_models)
                else:
                    step.build()
            except Exception as error:
                cause = str(error)
                raise ConfigError(cause if step.type in cause else f"{step.type} does not start: {cause}") from error

    def save(self, text: str, also: Callable[[Config], None] = lambda config: None) -> None:
        """Replace config.toml, unless the text is wrong. The old file is kept beside it."""
        from zfse import starter

        self.check(text, also)
        starter.replace_config(self._folder.paths.config, text)

    def preview(self, text: str, seconds: float = 10) -> Preview:
        """What the filters of a text would change, with so long at most for the names and again for the pages."""
        from zfse.upkeep.dry_run import dry_run

        complete = True

        def in_time(items: Iterator[Any]) -> Iterator[Any]:
            nonlocal complete
            deadline = time.monotonic() + seconds
            for item in items:
                if time.monotonic() > deadline:
                    complete = False
                    return
                yield item

        changes = dry_run(self.check(text), in_time)
        return Preview(changes, complete)


def _try_indexer(config: Config, step: Step, with_models: bool) -> None:
    from zfse.search.index import Index

    with TemporaryDirectory() as folder:
        paths = replace(config.paths, cache=Path(folder))
        with open_store(paths.store) as store, closing(Index(step, replace(config, paths=paths), store)) as index:
            index.open()
            # A model is loaded with the first page. A plugin gets none, since it may index elsewhere than in its file.
            if with_models and step.builtin and index.slow:
                index.indexer.update([Document(id=1, title="Trial")])
