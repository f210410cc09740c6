"""What the quality ranker holds against a page, and the queries that ask for just that."""

import re
from typing import NamedTuple

from zfse.model import Document
from zfse.search.matching import matches
from zfse.search.tree import Filter, Query, leaves


class Demotion(NamedTuple):
    pages: Filter
    factor: float  # of the page's quality, which starts at 1
    reason: str


def _flaw(name: str) -> Filter:
    return Filter("field", f"flaws={name}")


DEMOTIONS = [
    Demotion(_flaw("spam"), 0.0, "spam on a name that was chosen for something else"),
    Demotion(_flaw("stuffed"), 0.0, "keyword stuffing"),
    Demotion(_flaw("link_farm"), 0.1, "a link farm"),
    Demotion(Filter("is", "gambling"), 0.4, "gambling"),
    Demotion(Filter("is", "adult"), 0.4, "adult content"),
    Demotion(_flaw("thin"), 0.55, "thin: next to no text of its own"),
    Demotion(_flaw("brief"), 0.95, "little text of its own"),
    Demotion(_flaw("content_farm"), 0.9, "made for advertising"),
]
_DEMOTED = {demotion.pages for demotion in DEMOTIONS}

# Whole words, then parts of words.
_ASKING = (
    r"\b(?:bets?|betting|bookmakers?|bingo|slots|pokies|lotto|lotter(?:y|ies)|jackpots?|roulette|blackjack|baccarat"
    r"|free spins?|slot (?:online|machines?|games?)|(?:situs|online) slot|judi|bahis|apuestas|apostas|scommesse"
    r"|paris sportifs|tragamonedas|sex(?! ed)|sexo|xxx|nsfw|nudes?|milfs?|escorts?|camgirls?|^adult$"
    r"|adult (?:video|movie|film|content|site|chat|cam|dating|entertainment|toy)s?)\b"
    r"|[ck]a[sz]+[iy]n[oòóa]|gambl|poker|sportsbook|sportwett|spielautomat|gokkast|bukmacher|gacor|togel|maxwin|sbobet"
    r"|1xbet|mostbet|казино|букмекер|ставки на|игровые автоматы|καζίνο|カジノ|카지노|바카라|토토|博彩|赌|賭|娱乐城"
    r"|娛樂城|百家|彩票|投注|cá cược|nhà cái|สล็อต|บาคาร่า|คาสิโน|كازينو"
    r"|porn|hentai|eroti|bokep|порно|секс|アダルト|エロ動画|成人|色情|야동|سكس"
)


def wants_quality(query: Query) -> bool:
    """Unless its words or filters ask for what would be demoted."""
    if any(wanted and isinstance(leaf, Filter) and leaf in _DEMOTED for leaf, wanted in leaves(query.root)):
        return False
    if query.like and {"gambling", "adult"}.intersection(query.like.traits):
        return False
    return not re.search(_ASKING, " ".join(query.words))


def reasons(document: Document) -> list[str]:
    """For its quality, in words."""
    found = [demotion.reason for demotion in DEMOTIONS if matches(demotion.pages, document)]
    return found or ["substance of its own"]
