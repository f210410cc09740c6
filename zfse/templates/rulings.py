"""What a group of equal pages is: a template, one site under several names, or too uncertain to touch.

A ruling follows from the group's present members alone, so the order in which they came does not matter.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from zfse.model import Sign
from zfse.templates.kinship import count_unrelated

SEVERAL = 3
MOST_ALIASES = 50
_MANY, _A_GREAT_MANY = 5, 10  # unrelated domains
_VERY_MANY_FAMILIES = 25
VERY_MANY_SITES = 1_000

_OWN_ADDRESS = (Sign.NAMES_DOMAIN, Sign.CANONICAL)
_VERY_MANY = "the same page stands on very many domains"


class Ruling(NamedTuple):
    reason: str = ""  # why it is a template, if it is
    spares: int = 0  # the signs by which a member shows that the page is its own
    keeper: str = ""  # the one name under which a real site stays
    has_original: bool = False  # the page itself points to that name


def on_shape(size: int, members: Iterable[tuple[str, int]]) -> Ruling:
    """For pages that differ at most in names and numbers. `members` are families and signs, in order of family."""
    families: dict[str, list[int]] = defaultdict(list)
    for family, signs in members:
        families[family].append(signs)
        if len(families) >= _VERY_MANY_FAMILIES or (size >= VERY_MANY_SITES and len(families[family]) > MOST_ALIASES):
            return Ruling(_VERY_MANY, _rare_signs(families))
    if size >= VERY_MANY_SITES:
        return Ruling(_VERY_MANY, _rare_signs(families))
    needed, reason = _case_against(_common_signs(families))
    if count_unrelated(families) < needed:
        return Ruling()
    return Ruling(reason, _rare_signs(families))


def _case_against(signs: int) -> tuple[int, str]:
    """On how many unrelated domains such a page must stand to be a template, and why it is one then."""
    speaks = "the same page stands on unrelated domains, and speaks of whichever it is served on"
    repeated = "the same page stands on many unrelated domains"
    if signs & Sign.NAMES_DOMAIN:
        return _MANY if signs & Sign.SUBSTANTIAL else SEVERAL, speaks
    if signs & Sign.SUBSTANTIAL:
        return _VERY_MANY_FAMILIES, repeated
    if signs & (Sign.NAMED | Sign.INNER_PAGES):
        return _A_GREAT_MANY, repeated
    if signs & Sign.SHORT:
        return SEVERAL, "the same short page stands on unrelated domains"
    if signs & Sign.CATCH_ALL:
        return SEVERAL, "the same page stands on unrelated domains, even in place of robots.txt"
    return _MANY, repeated


def _common_signs(families: dict[str, list[int]]) -> int:
    """Those that most families show."""
    return sum(sign for sign in Sign if 2 * len(_showing(families, sign)) > len(families))


def _rare_signs(families: dict[str, list[int]]) -> int:
    """A page that names one fixed address belongs to the site at that address."""
    everyone = [signs for family in families.values() for signs in family]
    rare = [sign for sign in _OWN_ADDRESS if 2 * sum(bool(signs & sign) for signs in everyone) < len(everyone)]
    return sum(sign for sign in rare if len(_showing(families, sign)) <= 1)


def _showing(families: dict[str, list[int]], sign: int) -> list[str]:
    return [family for family, members in families.items() if any(signs & sign for signs in members)]


def on_wording(size: int, members: Iterable[tuple[str, str, int]]) -> Ruling:
    """For pages that say the very same. `members` are the sites that could stay, with their families and signs."""
    if size > MOST_ALIASES:
        return Ruling(_VERY_MANY, sum(_OWN_ADDRESS))
    candidates = sorted(members, key=_preference)
    if len(candidates) < SEVERAL:
        return Ruling()
    claims = sum(_OWN_ADDRESS) | Sign.NAMED
    # What every name shows, such as a canonical address made from the request, points to none of them.
    for sign in (*_OWN_ADDRESS, Sign.NAMED):
        if all(signs & sign for _, _, signs in candidates):
            claims &= ~sign
    claimants = {family for _, family, signs in candidates if signs & claims}
    return Ruling(keeper=candidates[0][0], has_original=count_unrelated(claimants) == 1)


def _preference(member: tuple[str, str, int]) -> tuple[object, ...]:
    site, _, signs = member
    best_first = Sign.CHOSEN_SITE, Sign.CANONICAL, Sign.NAMES_DOMAIN, Sign.INNER_PAGES, Sign.NAMED
    return *[not signs & sign for sign in best_first], len(site), site
