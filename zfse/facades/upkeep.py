"""The methods of `Workspace` that look after it."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from zfse.config.paths import PathLike
from zfse.errors import ConfigError
from zfse.facades.asking import Asking

if TYPE_CHECKING:
    from zfse.upkeep.compaction import Compaction

log = logging.getLogger(__name__)


class Upkeep(Asking):
    def block(self, domain: str) -> str:
        """Take a site out of results and crawls. Gives the site's name."""
        from zfse.upkeep.one_site import block

        return block(self.config, domain)

    def unblock(self, domain: str) -> str:
        """Undo `block`. Gives the site's name."""
        from zfse.upkeep.one_site import unblock

        return unblock(self.config, domain)

    def keep(self, domain: str, *, undo: bool = False) -> str:
        """Index a site whatever the filters say. Gives the site's name."""
        from zfse.upkeep.one_site import keep

        return keep(self.config, domain, undo=undo)

    def backup(self, file: PathLike, *, indexes: bool = True) -> None:
        """Without `indexes` the file is smaller, and they are rebuilt after a restore."""
        from zfse.upkeep.backup import backup

        try:
            named = [path for step in self.config.steps for path in step.files()]
        except ConfigError as error:  # A backup is wanted most when something is broken.
            if not self.paths.config.exists():
                raise
            log.warning("%s The backup may lack files that only handlers' options name.", error)
            named = []
        backup(self.paths, named, Path(file), indexes=indexes)

    def restore(self, file: PathLike, *, overwrite: bool = False) -> None:
        from zfse.session import session
        from zfse.upkeep.backup import restore

        self.close()
        restore(self.paths, Path(file), overwrite=overwrite)
        if overwrite:  # A list that is newer than the backup has stayed, and its blocks must hold at once.
            with suppress(ConfigError), session(self.config, exclusive=False) as work:
                work.screen.follow_lists()

    def compact(self, *, lean: bool = False) -> "Compaction":
        """`lean` also takes scripts, styles and inline images out of the stored pages, for good."""
        from zfse.upkeep.compaction import compact

        return compact(self.config, lean=lean)

    def purge(self) -> None:
        """Forget every crawl. What the user wrote stays."""
        from zfse.upkeep.purge import purge

        self.close()
        purge(self.config.paths)
