"""Finds days as people write them, in text and in URLs."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

FIRST_YEAR = 1980

# A line for each month. A word may be cut after three letters, if that leaves no doubt.
_MONTH_NAMES = """
january januar jänner janvier enero gennaio janeiro januari stycznia ledna ocak января січня tammikuuta ianuarie gener
february februar février febrero febbraio fevereiro februari lutego února şubat февраля лютого helmikuuta februarie
march märz mrz mars marzo março maart mrt marts marca března mart марта березня maaliskuuta martie maret març
april avril abril aprile kwietnia dubna nisan апреля квітня huhtikuuta aprilie
may mai mayo maggio maio mei maj maja května mayıs мая травня toukokuuta maig
june juni juin junio giugno junho czerwca června haziran июня червня kesäkuuta iunie juny
july juli juillet julio luglio julho lipca července temmuz июля липня heinäkuuta iulie juliol
august août agosto augustus augusti sierpnia srpna ağustos августа серпня elokuuta agustus agost
september septembre septiembre settembre setembro września září eylül сентября вересня syyskuuta septembrie setembre
october oktober octobre octubre ottobre outubro października října ekim октября жовтня lokakuuta octombrie
november novembre noviembre novembro listopada listopadu kasım ноября листопада marraskuuta noiembrie
december dezember décembre diciembre dicembre dezembro desember grudnia prosince aralık декабря грудня joulukuuta
"""
_YEAR, _NUMBER, _NAME = r"(?P<year>(?:19|20)\d\d)(?!\d)", r"\d\d?", r"(?P<month>[^\W\d_]{3,12})\.?"
_DAY = rf"(?P<day>{_NUMBER})(?:st|nd|rd|th|er|º|\.)?"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}", re.I)
    for form in [
        rf"{_YEAR}(?:[-/.]| ?[年년] ?|\. )(?P<month>{_NUMBER})(?:[-/.]| ?[月월] ?|\. )(?P<day>{_NUMBER})(?!\d|\.\d)",
        rf"{_DAY}[ -](?:of |de )?{_NAME},?[ -](?:del? )?{_YEAR}",
        rf"\b{_NAME} {_DAY}(?: ?, ?| ){_YEAR}",
        rf"{_YEAR},? {_NAME} (?P<day>{_NUMBER})(?![\d:])",
        rf"(?P<day>{_NUMBER})(?P<mark>[-/.]) ?(?P<month>{_NUMBER})(?P=mark) ?{_YEAR}",
    ]
]
_HAS_YEAR = re.compile(r"(?:19|20)\d\d").search
_URL_FORMS = [
    re.compile(r"(?<![\da-z])((?:19|20)\d\d)[-/_.](\d\d?|[a-z]{3})[-/_.](\d\d)(?=[/.&]|$)", re.I),
    re.compile(r"(?<![\da-z])((?:19|20)\d\d)/(\d\d?)/(\d)/"),
    re.compile(r"(?<![\da-z])((?:19|20)\d\d)[-_](\d\d)[-_](\d\d)(?!\d)"),  # not /2020/05/10-best-boats
    re.compile(r"[/_-](20[0-4]\d)([01]\d)([0-3]\d)(?=[-_/])"),
]


class Day(NamedTuple):
    start: int  # in the text
    iso: str


def days_in(text: str, *, month_first: bool | None = None) -> list[Day]:
    """In the order of the text. Without `month_first`, one such as 3/4/2020 is left out."""
    if not _HAS_YEAR(text):
        return []
    return sorted(_days(text, month_first))


def _days(text: str, month_first: bool | None) -> Iterator[Day]:
    for form in _FORMS:
        for match in form.finditer(text):
            day, month = int(match["day"]), _month(match["month"])
            mark = match.groupdict().get("mark")
            if mark and mark != "." and day != month and day <= 12:
                if month <= 12 and month_first is None:
                    continue
                if month > 12 or month_first:
                    day, month = month, day
            if found := _iso(int(match["year"]), month, day):
                yield Day(match.start(), found)


def day_in_url(url: str) -> str | None:
    for form in _URL_FORMS:
        if match := form.search(url):
            return _iso(int(match[1]), _month(match[2]), int(match[3]))
    return None


def _month(written: str) -> int:
    return int(written) if written.isdecimal() else _MONTHS.get(written.lower(), 0)


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat() if year >= FIRST_YEAR else None
    except ValueError:
        return None


def _months() -> dict[str, int]:
    meanings: dict[str, set[int]] = {}
    for month, names in enumerate(_MONTH_NAMES.strip().splitlines(), 1):
        for name in names.split():
            for word in (name, name[:3], name[:4]):
                meanings.setdefault(word, set()).add(month)
    # "Mar" also begins November in Finnish.
    return {word: month for word, (month, *others) in meanings.items() if not others} | {"mar": 3}


_MONTHS = _months()
