"""`workspace.roots`: roots.txt."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from zfse.errors import UsageError
from zfse.facades.folder import Facade
from zfse.files import locking


class Roots(Facade):
    def __call__(self) -> list[str]:
        from zfse.lists.roots import root_targets

        return [target.url for target in root_targets(self._folder.paths.roots)]

    def add(self, name: str, content: IO[bytes]) -> list[str]:
        """Take the roots of an OPML file, of bookmarks or of a list. Gives those that are new."""
        from zfse.lists.bookmarks import roots_in
        from zfse.lists.roots import add_roots

        paths = self._folder.paths
        with TemporaryDirectory(dir=paths.cache) as folder:
            copy = Path(folder, "zfse-upload")
            with copy.open("wb") as file:
                shutil.copyfileobj(content, file)
            try:
                found = roots_in(copy)
            except UsageError as error:
                raise UsageError(str(error).replace(copy.name, name)) from None
        with locking(paths.cache / "roots.lock"):
            return add_roots(paths.roots, found)
