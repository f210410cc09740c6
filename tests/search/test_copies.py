"""Mirrors appear once, under the best address. Pages that only look alike all appear."""

import random

from tests.search.shelf import doc
from zfse.search.compounds import dictionary


def prose(seed, count):
    return " ".join(random.Random(seed).choices(dictionary()[500:5_000], k=count))


def test_mirrors_that_differ_by_a_word_a_date_or_their_name_appear_once(shelf):
    def story(date="5 March 2026", word="cheap", name=""):
        return f"Amber, {date}. {prose(1, 60)} {word} {prose(2, 60)} {name}"

    shelf.add(
        doc("dated.test", "Amber guide", story(date="December 28, 2025")),
        doc("word.test", "Amber guide", story(word="dear")),
        doc("titled.test", "Amber handbook", story()),
        doc("named.test", "Amber guide | named.test", story(name="named.test")),
        doc("first.test", "Amber guide", story(), in_links=3),
    )
    assert shelf.ranked("amber") == ["first.test"]
    assert shelf.ranked("amber dear", exact=True) == ["word.test"]
    assert len(shelf.ranked("amber", newest_first=True)) == 1


def test_the_plainest_address_stands_for_its_copies(shelf):
    addresses = ["mirror.test/web/2020/a.test/guide", "a.test/guide?print=1", "a.test/guide", "a.test/old/guide"]
    shelf.add(*(doc(address, "Amber", f"{prose(1, 80)} day{n}") for n, address in enumerate(addresses)))
    assert shelf.ranked("amber") == ["a.test/guide"]


def test_a_script_without_spaces_has_near_copies_too(shelf):
    text = "".join(map(chr, random.Random(1).choices(range(0x4E00, 0x5E00), k=300)))
    shelf.add(
        doc("a.test", "琥珀", f"{text}一月"), doc("b.test", "琥珀", f"{text}二月"), doc("c.test", "琥珀", text[::-1])
    )
    assert sorted(shelf.ranked("琥珀")) == ["a.test", "c.test"]


def test_a_shared_theme_or_boilerplate_makes_no_copies(shelf):
    terms = prose(0, 400)
    shelf.add(*(doc(f"theme{n}.test", "Amber", f"{prose(n + 1, 15)} {terms}") for n in range(5)))
    shelf.add(doc("oak.test", "Amber and oak tables", terms), doc("pine.test", "Pine beds with amber", terms))
    shelf.add(*(doc(f"short{n}.test", "Amber", f"A small shop for amber in town number {n}.") for n in range(3)))
    assert len(shelf.ranked("amber")) == 10
