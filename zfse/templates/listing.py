"""The groups, as the owner sees them."""

from collections import Counter
from typing import Any

from msgspec import Struct, to_builtins

from zfse.outcomes import Outcome
from zfse.store import Store, contents, groups
from zfse.templates.choices import id_of

_SAMPLE = 100  # members, whose outcomes speak for the group
_EXAMPLES = 5
_OPENING = 200  # characters


class Template(Struct, frozen=True):
    """Home pages that differ at most in names and numbers."""

    id: str
    sites: int
    outcome: str  # of most of them
    detail: str
    choice: str | None  # the owner's: "drop" or "keep"
    examples: list[str]
    title: str  # these two are of the first example
    text: str

    @property
    def dropped(self) -> bool:
        return self.outcome not in (Outcome.INDEXED, Outcome.ALIAS)

    def as_json(self) -> dict[str, Any]:
        return {**to_builtins(self), "dropped": self.dropped}


def biggest(store: Store, limit: int) -> list[Template]:
    """Then those that the owner has decided on, however small."""
    shapes = dict.fromkeys([*groups.biggest(store, limit), *groups.choices(store)])
    return [described(store, shape) for shape in shapes]


def described(store: Store, shape: int) -> Template:
    group, sample = groups.get(store, shape), groups.sample(store, shape, _SAMPLE)
    size, choice = (group.size, group.choice) if group else (len(sample), None)
    if not sample:
        return Template(
            id_of(shape), 0, Outcome.TEMPLATE if choice == "drop" else Outcome.INDEXED, "", choice, [], "", ""
        )
    ((outcome, _),) = Counter(member.outcome for member in sample).most_common(1)
    detail = next(member.detail for member in sample if member.outcome == outcome)
    examples, page = [member.site for member in sample[:_EXAMPLES]], sample[0].page
    opening = " ".join(contents.text(store, page)[:_OPENING].split())
    return Template(id_of(shape), size, outcome, detail, choice, examples, contents.facts(store, page).title, opening)
