"""`workspace.templates`: the groups of equal home pages, and the owner's choices about them."""

from zfse.facades.folder import Facade
from zfse.templates import listing
from zfse.templates.choices import Choice
from zfse.templates.listing import Template
from zfse.wording import counted


class Templates(Facade):
    def __call__(self, limit: int = 20) -> list[Template]:
        """The biggest groups, dropped or not, and then the others that have a choice."""
        with self._folder.store() as store:
            return listing.biggest(store, limit)

    def choose(self, choice: Choice | None, group: str) -> str:
        """Drop or keep a group, named by its id or by one of its sites. None undoes that. Gives what came of it."""
        from zfse.upkeep.teaching import choose

        template = choose(self._folder.config, group, choice)
        sites = counted(template.sites, "site")
        undo = f"`zfse templates --undo {template.id}` takes that back."
        if choice == "drop":
            return f"Dropping pages like this, now and in future: {sites} so far. Roots and kept sites stay. {undo}"
        if choice == "keep":
            return f"Keeping pages like this, now and in future: {sites} so far. {undo}"
        return f"zfse judges group {template.id} by itself again: {sites}, {template.outcome}."
