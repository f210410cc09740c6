"""A home page's imprint: fingerprints of what it says and how it is built, and signs of whose page it is."""

import re
import string
from hashlib import blake2b

from zfse.model import Imprint, Page, Sign
from zfse.names import is_within, unicode_name, without_www
from zfse.templates.kinship import family_of

# Imprints are stored, so raise this when a page comes to get another. Lines of templates.txt then no longer match.
VERSION = 2

_WORDLESS, _SHORT, _SUBSTANTIAL = 20, 500, 1_500  # bytes of letters; an English word has five
_WORDS = 500  # of a text, which decide
_INNER_PAGES = 3
_LINKS_TRIED = 40
_BUILD = 400  # characters of markup's names
_DISTINCT_LABEL = 5  # letters; a shorter name is also found inside other words

# Each pattern begins with a fixed character, which makes the search many times quicker.
_ADDRESS = re.compile(rb"\.[a-z][!-~]+")
_CLOCK = re.compile(rb":\d\d[\d:.]*(?: ?[ap]m\b)?")
_NUMBER = re.compile(rb"0[!-~]*")
_YEAR = re.compile(rb"(20\d\d(?!\d)(?:[-/.]\d\d?[-/.]\d\d?)?)")
_DAY = re.compile(rb"\d\D{1,22}$")

_UNSPACED = bytes(range(ord("!"), ord("~") + 1))
_PUNCTUATION = string.punctuation.encode()
_SPACES = string.whitespace.encode()
_ZEROES = bytes.maketrans(string.digits.encode(), b"0" * 10)
_TO_SPACES = bytes.maketrans(_PUNCTUATION + _SPACES, b" " * len(_PUNCTUATION + _SPACES))


def imprint_of(page: Page) -> Imprint:
    site = without_www(page.domain.name)
    name = unicode_name(site)
    text = f"{page.title}\n{page.description}\n{_opening(page.text)}"
    said = (text if name == site else text.lower().replace(name, site)).encode().lower()
    dateless = _without(_CLOCK, _without_dates(said))
    anonymous = _without(_ADDRESS, dateless)
    words = _without_numbers(anonymous).translate(_TO_SPACES)
    letters = words.translate(None, b" ")
    nameless = _without_label(words, letters, name.partition(".")[0])
    named = nameless != letters
    is_wordless = len(nameless) < _WORDLESS
    if is_wordless:  # Then its name is all that it has, as in the title of a page made by scripts: 7-Zip, Node.js.
        nameless = dateless.replace(b"www.", b"").replace(site.encode(), b"").translate(None, _PUNCTUATION + _SPACES)

    signs = _length_sign(len(nameless))
    signs |= Sign.NAMES_DOMAIN if _names_domain(said, site) else 0
    signs |= Sign.NAMED if named else 0
    signs |= Sign.CANONICAL if page.canonical else 0
    signs |= Sign.INNER_PAGES if _has_inner_pages(page) else 0

    says_only_domain = signs & Sign.NAMES_DOMAIN and not nameless
    build = _build(page, site, closely=is_wordless and not says_only_domain)
    # A real site may show the name that it is served on. On a short page, that would be most of what it says.
    wording = anonymous if signs & Sign.SUBSTANTIAL else dateless
    return Imprint(_hash(b"shape", nameless, build), _hash(b"wording", wording, build), family_of(site), signs)


def _opening(text: str) -> str:
    """By words, which stay as many whatever the names and numbers."""
    *words, _ = text.split(None, _WORDS) or [""]
    return " ".join(words) if len(words) == _WORDS else text


def _without(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    """Takes out each match with the start of its word. Only ASCII counts, since some scripts have no spaces."""
    *before, last = pattern.split(text)
    return b"".join([*[part.rstrip(_UNSPACED) for part in before], last])


def _without_numbers(text: bytes) -> bytes:
    """A word with a digit goes whole, since it may be the id of a request."""
    return _without(_NUMBER, text.translate(_ZEROES))


def _without_dates(text: bytes) -> bytes:
    """Knows no month or weekday by name, only by its place beside a day and a year."""
    parts = _YEAR.split(text)
    for position in range(1, len(parts), 2):
        before, year = parts[position - 1], parts[position]
        if len(year) > 4:  # with its month and day
            parts[position] = b""
        elif day := _DAY.search(before, len(before) - 23):
            month_is_first = len(day[0]) <= 5 and day[0].endswith(b" ") and not day[0][1:].strip().isalpha()
            weekday_and_day = 2
            parts[position - 1] = before[: day.start() + 1].rsplit(None, weekday_and_day + month_is_first)[0]
            parts[position] = b""
    return b"".join(parts)


def _without_label(words: bytes, letters: bytes, label: str) -> bytes:
    """The letters, without the name as prose has it: "Joe's Bakery" for joes-bakery."""
    name = label.encode().translate(None, _PUNCTUATION)
    if len(name) >= _DISTINCT_LABEL:
        return letters.replace(name, b"")
    return (b" %s " % words.replace(b" ", b"  ")).replace(b" %s " % name, b"").translate(None, b" ")


def _length_sign(letters: int) -> int:
    if letters < _SHORT:
        return Sign.SHORT
    return Sign.SUBSTANTIAL if letters >= _SUBSTANTIAL else 0


def _names_domain(said: bytes, site: str) -> bool:
    """As a whole name, and not as the end of a longer one."""
    *before, _ = said.split(site.encode())
    return any(not part[-1:].isalnum() and not part.endswith(b"-") for part in before)


def _has_inner_pages(page: Page) -> bool:
    paths = set()
    for link in page.links[:_LINKS_TRIED]:
        host, _, path = link.url.partition("//")[2].partition("/")
        if is_within(host.partition(":")[0], page.domain.name):
            paths.add(path.partition("?")[0])
            if len(paths) > _INNER_PAGES - ("" not in paths):
                return True
    return False


def _build(page: Page, site: str, *, closely: bool) -> bytes:
    """The names of its first boxes. Pages without words are told apart by what they load, too."""
    names = page.clues["classes"][: 2 * _BUILD].lower().replace(site, "")
    build = _without_numbers(names.encode())[:_BUILD]
    if closely:
        loaded = [line.partition("?")[0] for line in page.clues["resources"].lower().replace(site, "").split("\n")]
        build += "\n".join(loaded).encode().translate(_ZEROES)
    return build


def _hash(*parts: bytes) -> int:
    return int.from_bytes(blake2b(b"\0".join(parts), digest_size=8).digest(), signed=True)
