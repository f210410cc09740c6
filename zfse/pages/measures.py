"""Evidence that no phrase can give, since it has to be counted or compared."""

import re
from collections.abc import Callable

from zfse.model import Page
from zfse.names import unicode_name, without_www
from zfse.pages.layout import Layout
from zfse.pages.lean import whole_of

_COUNTED_LIST = re.compile(
    r"(?:the |die |les |los |las |os |as |le |i |de )?(?:top[ -]?|топ[ -]?)?(?:[3-9]|[1-9]\d|10[01])\+? (?!"
    r"(?:years?|days?|months?|weeks?|hours?|minutes?|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b)"
)
_PRICE = re.compile(
    r"\d(?:(?<=[$€£¥₹₩].)|(?<=[$€£¥₹₩] .)|\d* ?(?:[€₽₺₴₫円元원]|zł|Kč|kr\b|руб|грн|лв|lei\b|Ft\b|TL\b))"
)
_STATUS_CODE = re.compile(r"(?<![\w(+-])(?<!\d[ .,])(?:40[134]|50[23])(?![\w)-]|[ .,]\d)")
_ERROR = "erro(?:re?)?|erreur|eroare|fehler|fout|fej?l|virhe|b[łl][ąa]d|chyba|hata|hiba|ошибка|помилка|kesalahan|lỗi"
_ERROR_HEADING = re.compile(rf"(?mi)^(?:http )?(?:(?:{_ERROR})[ :#-]+)?(?:40[0134]|410|451|50[023])(?![\w%+]|[ .,-]\d)")
_I = "I I'm I’m I've my My ich Ich mein meine mon soy Soy mi mis sou meu minha mio mia ik Ik mijn jestem Jestem mój"
FIRST_PERSON = frozenset(f"{_I} jag jeg я Я мой".split())
# With a capital, these stand by themselves rather than ending a sentence about something else.
_SOON = re.compile(
    r"(?:Coming [Ss]oon|COMING SOON|Launching [Ss]oon|LAUNCHING SOON|Próximamente|PRÓXIMAMENTE|Em [Bb]reve|EM BREVE"
    r"|Prossimamente|Prochainement|Çok [Yy]akında)(?!:| [a-z])"
)
_NO_WORD = re.compile(r"(?:loading|please wait|redirecting|ï»¿)?[\s.…!-]*", re.I)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a]")
_DATED_PATH = re.compile(r"/20\d\d[/-]?[01]\d")
_AMAZON_TAG = re.compile(r"amazon\.[a-z.]{2,6}/.{0,300}[?&]tag=")
_HEADLINE_WORDS = 6
_SHORT = 1_200  # characters of text


def _whole_size(page: Page) -> int:
    whole = whole_of(page.headers)
    return whole.size if whole else len(page.source)


def _is_bare(page: Page) -> bool:
    return len(page.links) < 12 and sum([page.domain.name in link.url for link in page.links]) <= 3


def _is_personal(page: Page) -> bool:
    if len(page.text) > _SHORT:
        return False
    # Error pages put questions into their visitor's mouth.
    return not FIRST_PERSON.isdisjoint(page.text[:400].replace("can I ", "").replace("have I ", "").split())


def _shows_only_domain(page: Page) -> bool:
    if _whole_size(page) > 500 or page.description or page.scripts:
        return False
    return {without_www(page.title.lower()), without_www(page.text.lower())} <= {"", page.domain.name}


def _is_raw_data(page: Page) -> bool:
    if page.title:
        return False
    return page.text[:2] + page.text[-1:] == '{"}' or len(_CONTROL.findall(page.source, 0, 1_000)) > 20


def _has_many_headlines(page: Page) -> bool:
    return len(page.links) >= 40 and sum([link.text.count(" ") >= _HEADLINE_WORDS for link in page.links]) >= 20


_MEASURES: dict[str, Callable[[Page, Layout, dict[str, str]], object]] = {
    "article": lambda page, layout, clues: layout.has_article,
    "bare": lambda page, layout, clues: _is_bare(page),
    "says_nothing": lambda page, layout, clues: (
        not (page.title or page.description) and _NO_WORD.fullmatch(page.summary)
    ),
    "only_domain": lambda page, layout, clues: _shows_only_domain(page),
    "no_description": lambda page, layout, clues: not page.description,
    "described_app": lambda page, layout, clues: len(page.text) <= 20 and len(page.description) >= 50,
    "personal": lambda page, layout, clues: _is_personal(page),
    "announcement": lambda page, layout, clues: len(page.text) <= 400 and _SOON.search(page.text),
    "status_code": lambda page, layout, clues: (
        len(page.text) <= _SHORT and _STATUS_CODE.search(f"{page.title} {page.text[:100]}")
    ),
    "status_in_heading": lambda page, layout, clues: _ERROR_HEADING.search(clues["headings"]),
    "raw_data": lambda page, layout, clues: _is_raw_data(page),
    "names_domain": lambda page, layout, clues: unicode_name(page.domain.name) in page.text[:300].lower(),
    "domain_in_heading": lambda page, layout, clues: unicode_name(page.domain.name) in clues["headings"].lower(),
    "counted_title": lambda page, layout, clues: _COUNTED_LIST.match(page.title.lower()),
    "numbered_headings": lambda page, layout, clues: layout.numbered_headings >= 4,
    "many_scripts": lambda page, layout, clues: page.scripts >= 10 or page.js_bytes > 30_000,
    "heavy_markup": lambda page, layout, clues: _whole_size(page) > 70_000,
    "many_prices": lambda page, layout, clues: len(page.links) >= 15 and len(_PRICE.findall(page.text, 0, 2_000)) >= 4,
    "many_dates": lambda page, layout, clues: layout.dates >= 4,
    "dated_links": lambda page, layout, clues: len(_DATED_PATH.findall(clues["links"])) >= 4,
    "many_headlines": lambda page, layout, clues: _has_many_headlines(page),
    "amazon_tag": lambda page, layout, clues: "tag=" in clues["links"] and _AMAZON_TAG.search(clues["links"]),
}
SIGNS = (*_MEASURES, "post", "list")


def signs(page: Page, layout: Layout, clues: dict[str, str], kind: str) -> list[str]:
    shown = [name for name, shows in _MEASURES.items() if shows(page, layout, clues)]
    return [*shown, kind] if kind else shown
