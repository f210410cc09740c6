"""`workspace.work`: what the pipeline has to do, and what it is doing."""

from zfse import activity
from zfse.activity import Activity
from zfse.facades.folder import Facade
from zfse.store import schedule


class Work(Facade):
    def activity(self) -> Activity | None:
        return activity.current(self._folder.paths)

    def waiting(self) -> int:
        """How many sites wait for another try."""
        with self._folder.store() as store:
            return schedule.count_waiting(store)
