"""A page is found however people spell its words, or paste its address."""

import random

import pytest

from tests.search.shelf import doc
from zfse.search import text

FORMS = {
    "ar": ("مكتبة", "المكتبات"),
    "ca": ("ciutat", "ciutats"),
    "cs": ("město", "městech"),
    "da": ("hund", "hundene"),
    "de": ("Buch", "Bücher"),
    "el": ("άνθρωπος", "ανθρώπων"),
    "es": ("canción", "canciones"),
    "fa": ("کتاب", "کتابها"),
    "fi": ("talo", "taloissa"),
    "fr": ("cheval", "chevaux"),
    "hi": ("किताब", "किताबों"),
    "hu": ("könyv", "könyvekből"),
    "id": ("baca", "membaca"),
    "it": ("gatto", "gatti"),
    "lt": ("knyga", "knygų"),
    "nb": ("hest", "hestene"),
    "nl": ("boom", "bomen"),
    "pl": ("samochodem", "samochodów"),
    "pt": ("informação", "informações"),
    "ro": ("oraș", "orașele"),
    "ru": ("новый город", "новые города"),
    "sv": ("flicka", "flickorna"),
    "tr": ("kitap", "KİTAPLARI"),
}
SPELLINGS = [
    ("Hi-Fi", "hifi"),
    ("mp-3", "mp3"),
    ("O’Brien", "obrien"),
    ("B.Sc.", "bsc"),
    ("U.S.A.", "usa"),
    ("5,000", "5000"),
    ("1.000.000", "1000000"),
    ("sea horse", "seahorse"),
    ("AC/DC", "acdc"),
    ("e-mail", "email"),
    ("mp 4", "mp4"),
    ("می‌خواهم", "میخواهم"),
]
SAME = [
    ("Charles's", "Charles"),
    ("the UN’s", "UN"),
    ("James'", "James's"),
    ("كيك", "کیک"),
    ("۱۴۰۲", "1402"),
    ("٧٨٦", "७८६"),
    ("خانه‌ها", "خانه ها"),
]


def test_a_page_is_stemmed_by_its_own_language(shelf):
    shelf.add(*(doc(f"{lang}.test", "Title", forms[1], lang=lang) for lang, forms in FORMS.items()))
    shelf.add(doc("en.test", "Title", "Bücher"))
    for lang, (word, _) in FORMS.items():
        assert shelf.exact(word) == [f"{lang}.test"], word


def test_accents_do_not_matter_to_any_stemmer(shelf):
    shelf.add(doc("a.test", "informações", lang="pt"), doc("b.test", "informacoes", lang="pt"))
    assert shelf.ranked("informações") == ["a.test", "b.test"]
    assert shelf.exact("informacoes") == shelf.exact('"informações"') == ["a.test", "b.test"]


def test_joined_and_split_spellings_find_each_other_and_the_typed_one_first(shelf):
    for number, pair in enumerate(SPELLINGS):
        shelf.add(*(doc(f"s{number}.{tld}", "Title", f"Of {word}, too") for tld, word in zip("ab", pair, strict=True)))
    for number, (split, joined) in enumerate(SPELLINGS):
        assert shelf.ranked(split, exact=True) == [f"s{number}.a", f"s{number}.b"], split
        assert shelf.ranked(joined, exact=True) == [f"s{number}.b", f"s{number}.a"], joined


def test_the_typed_spelling_is_first_even_if_it_is_the_common_one(shelf):
    shelf.add(*(doc(f"s{n}.test", "Title", f"A web site, number {n}") for n in range(30)))
    shelf.add(doc("rare.test", "Title", "A website, number 30"))
    assert shelf.ranked("web site", limit=50)[30:] == ["rare.test"]


def test_possessives_and_forms_of_one_letter_are_the_same(shelf):
    for number, pair in enumerate(SAME):
        shelf.add(*(doc(f"s{number}.{tld}", f"{word} {tld}") for tld, word in zip("ab", pair, strict=True)))
    for number, pair in enumerate(SAME):
        for word in pair:
            assert shelf.exact(word.removeprefix("the ")) == [f"s{number}.a", f"s{number}.b"], word


def test_what_only_looks_alike_is_not_found(shelf):
    shelf.add(doc("a.test", "Not able", "The rapist got 1-2 or 1.5 years. A seahorse, a Wi-Fi-enabled car."))
    for query in ("notable", "therapist", "12", "15", '"sea horse"', "-wifi"):
        assert shelf.exact(query) == [], query


def test_a_pasted_address_finds_its_page(shelf):
    paths = ["", "wiki/Go_(game)", "notes/", "about", "caf%C3%A9", "p?id=7", "p?id=8", "a%28b%29"]
    shelf.add(*(doc(f"a.test/{path}", f"Page {n}") for n, path in enumerate(paths)))
    shelf.add(doc("xn--bcher-kva.test", "Laden"), doc("xn--bcher-kva.test/%E6%9C%AC", "Regal"))
    for pasted, expected in {
        "https://a.test/wiki/Go_(game)": "a.test/wiki/Go_(game)",
        "(https://a.test/wiki/Go_(game)).": "a.test/wiki/Go_(game)",
        "a.test/wiki/Go_%28game%29": "a.test/wiki/Go_(game)",
        "https://a.test/a(b)": "a.test/a%28b%29",
        "<https://www.A.test/notes>,": "a.test/notes",
        "[http://a.test/about/]": "a.test/about",
        "https://a.test/notes/index.html#top": "a.test/notes",
        "https://a.test:443/about?utm_source=x&fbclid=1": "a.test/about",
        "a.test:8080/about?si=new": "a.test/about",
        "https://a.test/p?utm_medium=y&id=8": "a.test/p?id=8",
        "https://a.test/café": "a.test/caf%C3%A9",
        "https://a.test/cafe\u0301": "a.test/caf%C3%A9",
        "https://a.test/caf%c3%a9/": "a.test/caf%C3%A9",
        "https://Bücher.test/本": "xn--bcher-kva.test/%E6%9C%AC",
        "https://a.test/unknown": "a.test",
    }.items():
        assert shelf.ranked(pasted)[0] == expected, pasted
    assert shelf.exact("site:a.test/wiki/Go_(game)") == ["a.test/wiki/Go_(game)"]


@pytest.mark.parametrize("lang", ["en", "de", "fa", "tr"])
def test_pages_and_queries_get_the_same_tokens(lang):
    pieces = [*"-'.,/&_+#  \n’\u200c\u0301éİßی東5", "000", "asp", "net", "n't", "s", "c", "Running", "\ud800", "ﷺ"]
    chance, stemmer = random.Random(lang), text.stemmer_of(lang)
    for _ in range(2_000):
        source = "".join(chance.choices(pieces, k=chance.randint(0, 12)))
        assert [position[0] for position in text.positions(source, stemmer)] == text.tokens(source, stemmer), source
