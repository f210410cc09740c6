"""The names of the web's main languages."""

_NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech", "da": "Danish",
    "de": "German", "el": "Greek", "en": "English", "eo": "Esperanto", "es": "Spanish", "et": "Estonian",
    "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian",
    "hu": "Hungarian", "id": "Indonesian", "is": "Icelandic", "it": "Italian", "ja": "Japanese", "ko": "Korean",
    "lt": "Lithuanian", "lv": "Latvian", "ms": "Malay", "nl": "Dutch", "no": "Norwegian", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sk": "Slovak", "sl": "Slovenian", "sr": "Serbian",
    "sv": "Swedish", "ta": "Tamil", "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu",
    "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
# Countries, three-letter and outdated codes, and the languages' own names.
_OTHER_NAMES = {
    "ar": "ara eg العربية", "bg": "bul", "bn": "ben bd", "ca": "cat català", "cs": "cz ces cze čeština",
    "da": "dk dan dansk", "de": "at ger deu deutsch", "el": "gr ell gre", "en": "us gb au eng", "eo": "epo",
    "es": "sp mx spa esp español espanol", "et": "ee est eesti", "fa": "ir fas per farsi", "fi": "fin suomi",
    "fr": "fra fre français francais", "he": "il iw heb", "hi": "hin", "hr": "hrv hrvatski", "hu": "hun magyar",
    "id": "ind", "is": "isl", "it": "ita italiano", "ja": "jp jpn jap 日本語", "ko": "kr kor 한국어", "lt": "lit",
    "lv": "lav", "ms": "msa", "nl": "nld dut nederlands", "no": "nb nor norsk", "pl": "pol polski",
    "pt": "br por português portugues", "ro": "ron rum", "ru": "rus русский", "sk": "slk", "sl": "slv", "sr": "rs srp",
    "sv": "se swe svenska", "ta": "tam", "th": "tha", "tr": "tur türkçe", "uk": "ua ukr", "ur": "pk urd",
    "vi": "vn vie", "zh": "cn tw hk chi zho mandarin 中文",
}  # fmt: skip


def language_name(code: str) -> str:
    return _NAMES.get(code, code)


def likely_code(typed: str) -> str | None:
    """The code of a language that is given by its code, its name, or a country that speaks it."""
    word = typed.casefold().replace("_", "-").partition("-")[0]
    if word in _NAMES:
        return word
    by_name = {name.casefold(): code for code, name in _NAMES.items()}
    return by_name.get(word) or next((code for code, others in _OTHER_NAMES.items() if word in others.split()), None)
