import random

import pytest

from zfse.keywords import WeightedKeywords, _folded, _fully_folded

WEIGHTS = {"art": 1, "type design": 2, "盆栽": 4, "C++": 8}


@pytest.mark.parametrize(
    ("text", "strictly", "loosely"),
    [
        ("smart article", 0, 0),
        ("Art, art and TYPE DESIGN", 3, 3),
        ("ARTS, type-design", 0, 3),
        ("a.test/art2020/type_designs", 0, 3),
        ("私の盆栽日記", 4, 4),
        ("c++ tips", 8, 8),
        ("ａｒｔ", 1, 1),
    ],
)
def test_whole_words_count_once(text, strictly, loosely):
    assert [WeightedKeywords(WEIGHTS, loosely=how)(text) for how in (False, True)] == [strictly, loosely]


def test_the_quick_folding_is_the_full_one():
    chance = random.Random(1)
    characters = [chr(code) for span in (range(0x370), range(0x2000, 0x2800)) for code in span]
    for _ in range(5_000):
        text = "".join(chance.choices(characters, k=4) + chance.choices("aeIO ", k=2))[:: chance.choice([1, -1])]
        assert _folded(text) == _fully_folded(text)
