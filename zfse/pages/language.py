"""The language of a page's main content: the declared one, unless it is missing or plainly wrong."""

import re
from functools import cache
from typing import Any

from zfse.pages.common_words import by_common_words

_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_SPELLINGS = {"nb": "no", "nn": "no", "iw": "he", "in": "id", "jp": "ja", "cn": "zh", "cz": "cs", "ua": "uk"}
_SPELLINGS |= {"dk": "da", "gr": "el", "fil": "tl", "eng": "en", "und": "", "zxx": "", "mul": ""}
# The model cannot be trusted to tell these from each other, so it never overrules one with another.
_KIN = [{"no", "da"}, {"bs", "hr", "sr", "sh"}, {"id", "ms"}, {"es", "gl", "ast"}, {"de", "gsw"}]
# It takes lists of names and products for these, which are rare on the web, so it needs much text to name one.
_RARE = re.compile(
    "af|bs|ceb|c[oy]|e[ou]|fy|g[adl]|haw?|hmn|ht|ig|jv|k[uy]|l[ab]|m[gist]|ny|s[mnotuw]|t[gl]|uz|xh|yo|zu"
)
_ENGLISH_MARKS = (" the ", " and ", " your ", " with ", " our ", " that ", " you ", " from ")
_LATIN_MARKS = (
    *_ENGLISH_MARKS,
    " of ",
    " und ",
    " der ",
    " de ",
    " la ",
    " que ",
    " di ",
    " en ",
    " na ",
    " ve ",
    " och ",
)
_BYTES_PER_MARK = 60  # of prose
_OTHER_SCRIPTS = re.compile("[\u0370-\u1dff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")
_HAN, _KANA, _HANGUL = re.compile("[\u3400-\u9fff]+"), re.compile("[\u3040-\u30ff]+"), re.compile("[\uac00-\ud7af]+")
_PARTS = 4
_ENOUGH, _SCANNED, _SAMPLED = 200, 600, 110  # characters: of content; of each part, for the scan and for the model
_SURE = 0.95
_FEW_BYTES, _SOME_BYTES, _MANY_BYTES = 12, 80, 300


def language_code(tag: str) -> str:
    """`pt` for `pt-BR`, `pt_BR` or `PT`; empty for what is no language tag."""
    match = _TAG.match(tag.lower())
    return _SPELLINGS.get(match[1], match[1]) if match else ""


def language_of(content: str, declared: str, other_words: str = "") -> str:
    """`other_words`, such as the title, help where the content is short."""
    text = content if len(content) >= _ENOUGH else f"{content} {other_words}".strip()
    # Parts from all over the text, since its start may be a quotation.
    step = len(text) // _PARTS + 1
    parts = [text[start : start + min(step, _SCANNED)] for start in range(0, len(text), step)]
    words = _in_other_script("".join(parts))
    if words:
        return _of_other_script(words, declared)
    if declared in ("en", "") and _is_plainly_english(parts):
        return "en"
    return _weighed(text if step <= _SAMPLED else " ".join([part[-_SAMPLED:] for part in parts]), declared)


def _in_other_script(text: str) -> str:
    """The words that are not in Latin letters, if the text is written in those, whatever code and names it holds."""
    if len(text.encode()) < 1.08 * len(text):
        return ""
    words = " ".join(_OTHER_SCRIPTS.findall(text))
    latin_prose = _BYTES_PER_MARK * sum(map(text.count, _LATIN_MARKS))
    return words if len(words.encode()) > max(latin_prose, 0.15 * len(text), _FEW_BYTES) else ""


def _of_other_script(words: str, declared: str) -> str:
    han, kana, hangul = [len("".join(script.findall(words))) for script in (_HAN, _KANA, _HANGUL)]
    if 3 * (han + kana + hangul) < len(words):
        sample = words[: _PARTS * _SAMPLED]
        return _weighed(sample, "" if declared == "en" else declared) or declared
    if 2 * hangul > han + kana:
        return "ko"
    if 10 * kana > han:
        return "ja"
    return declared if declared in ("ja", "ko", "yue", "wuu") and han < _SAMPLED else "zh"


def _weighed(sample: str, declared: str) -> str:
    """The model's answer against the page's own."""
    size = len(sample.encode())
    if size < (_SOME_BYTES if declared else _FEW_BYTES):
        return declared
    found, confidence = _identify(sample, size)
    if not declared:
        return found if found == "en" or confidence >= (0.7 if size < _SOME_BYTES else 0.5) else ""
    plainly_wrong = confidence >= _SURE and not any({found, declared} <= kin for kin in _KIN)
    return found if plainly_wrong else declared


def _is_plainly_english(parts: list[str]) -> bool:
    """Spares most pages the model, which costs as much as finding their text."""
    return sum([any(mark in part for mark in _ENGLISH_MARKS) for part in parts]) >= _PARTS - 1


def _identify(sample: str, size: int) -> tuple[str, float]:
    answer = _identifier().FindLanguage(sample)
    # It also knows some languages in Latin letters, as in ru-Latn, and sees them in any jumble.
    found = "" if "-" in answer.language else language_code(answer.language)
    if _RARE.fullmatch(found) and (
        size < 2 * _SOME_BYTES or answer.probability < (0.9 if size >= _MANY_BYTES else 0.99)
    ):
        found = ""
    confidence = answer.probability if found else 0.0
    if size < _SOME_BYTES or confidence < _SURE:
        by_words, share = by_common_words(sample)
        if share >= 0.4 or (share > 0.1 and (confidence < _SURE or by_words == found)):
            return by_words, max(confidence, 0.9) if by_words == found else 0.9
    return found, confidence


@cache
def _identifier() -> Any:
    from gcld3 import NNetLanguageIdentifier

    return NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=2_000)
