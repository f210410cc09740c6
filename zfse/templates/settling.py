"""Gives stored home pages the outcomes that follow from their groups. It works through a queue, and so resumes."""

from functools import cache, partial
from itertools import count, islice

from zfse.model import Sign
from zfse.outcomes import Outcome
from zfse.reports import Verdict
from zfse.store import Store, damage, groups, imprints
from zfse.store.groups import Group
from zfse.store.imprints import Member
from zfse.templates import rulings
from zfse.templates.choices import id_of
from zfse.templates.rulings import Ruling

_BATCH = 500


def settle(store: Store, most_batches: int | None = None) -> None:
    for _ in islice(count(), most_batches):
        if not imprints.any_unsettled(store):
            return
        with store.write():
            _settle_batch(store)


def foreseen(store: Store, page: int, verdict: Verdict) -> str:
    """The outcome that a new verdict would come to, among the groups as they are. Writes nothing."""
    member, imprint = imprints.member(store, page), verdict.imprint
    if not (member and imprint) or verdict.outcome != Outcome.INDEXED:
        return verdict.outcome
    member = member._replace(shape=imprint.shape, signs=imprint.signs)
    shape, wording = groups.get(store, imprint.shape), groups.get(store, imprint.wording)
    return _outcome(member, shape.choice if shape else None, _ruling(store, shape), _ruling(store, wording))[0]


def _settle_batch(store: Store) -> None:
    rule_on = cache(partial(_rule_on, store))
    for member in imprints.take_unsettled(store, _BATCH):
        choice, by_shape = rule_on(member.shape)
        _, by_wording = rule_on(member.wording)
        if member.passed:
            _apply(store, member, *_outcome(member, choice, by_shape, by_wording))
        # Only the filters can let through what they have dropped, or drop it again.
        was_let_in = bool(member.signs & Sign.KEPT_GROUP)
        if (choice == "keep" and member.is_junk_by_rule) or (choice != "keep" and was_let_in):
            imprints.judge_again(store, member.page)


def _rule_on(store: Store, key: int) -> tuple[str | None, Ruling]:
    """Gives the owner's choice too."""
    group = groups.get(store, key)
    ruling = _ruling(store, group)
    if not group:
        return None, ruling
    groups.note_ruling(store, group, str(tuple(ruling)))
    return group.choice, ruling


def _ruling(store: Store, group: Group | None) -> Ruling:
    if not group:
        return Ruling()
    if group.is_shape:
        return rulings.on_shape(group.size, groups.families(store, group.key))
    return rulings.on_wording(group.size, groups.candidates(store, group.key))


def _outcome(member: Member, choice: str | None, by_shape: Ruling, by_wording: Ruling) -> tuple[str, str]:
    """With its detail. The owner's word on a site goes first, then that on its group, and then the evidence."""
    stays = Outcome.INDEXED, ""
    if member.signs & Sign.CHOSEN_SITE or choice == "keep":
        return stays
    if choice == "drop":
        return Outcome.TEMPLATE, f"you dropped pages like this (group {id_of(member.shape)})"
    if member.signs & Sign.LET_THROUGH:
        return stays
    if not by_wording.has_original:
        for ruling in (by_shape, by_wording):
            if ruling.reason and not member.signs & ruling.spares:
                return Outcome.TEMPLATE, f"{ruling.reason} (group {id_of(member.shape)})"
    if by_wording.keeper not in ("", member.site):
        return Outcome.ALIAS, f"the same site as {by_wording.keeper}"
    return stays


def _apply(store: Store, member: Member, outcome: str, detail: str) -> None:
    if (outcome, detail) == (member.outcome, member.detail):
        return
    if outcome == Outcome.INDEXED and not imprints.has_text(store, member.page):
        damage.fetch_again(store, member.page)  # `compact` has freed it.
    else:
        imprints.set_outcome(store, member, outcome, detail)
