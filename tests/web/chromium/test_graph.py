"""The graph at its largest, by touch."""

import random
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.workspace import Sandbox
from tests.web.chromium.steps import press
from tests.web.client import served
from tests.web.sample import site

BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    workspace, rng = Sandbox(tmp_path_factory.mktemp("large"), {}), random.Random(1)
    names = [f"site{number}.test" for number in range(500)]
    links = {name: [names[int(rng.random() ** 3 * 500)] for _ in range(3)] for name in names}
    workspace.add_pages({f"https://{name}/": site(name, name, links[name]) for name in names})
    workspace.close()
    with served(workspace) as client:
        yield client


def touch(tab, *fingers):
    """Each finger goes from one point to another."""
    session = tab.context.new_cdp_session(tab)
    for kind, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
        points = [{"x": x + share * (to_x - x), "y": y + share * (to_y - y)} for x, y, to_x, to_y in fingers]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def centre(node):
    box = node.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def assert_legible(tab):
    labels = tab.locator("#map text:not(.crowded)").evaluate_all(BOXES)
    assert len(labels) >= 10 and min(label["height"] for label in labels) >= 12
    for a, b in combinations(labels, 2):
        assert min(a["right"], b["right"]) <= max(a["left"], b["left"]) or abs(a["top"] - b["top"]) >= 14


def test_five_hundred_sites_on_a_phone(phone, large):
    phone.goto(f"{large.url}/graph?top=500")
    expect(phone.locator(".node")).to_have_count(500)
    assert_legible(phone)
    phone.locator(".map").evaluate("map => map.scrollIntoView()")
    frame, hub, other = phone.locator("#map").bounding_box(), *phone.locator(".node").all()[:2]
    left, bottom = frame["x"] + 8, frame["y"] + frame["height"] - 8

    x, y = centre(hub)
    touch(phone, (left, bottom, left + 30, bottom - 40))
    assert centre(hub) == pytest.approx((x + 30, y - 40), abs=1)
    press(phone, "Show all")

    gap = centre(hub)[0] - centre(other)[0]
    touch(phone, (left + 60, bottom, left, bottom), (left + 120, bottom, left + 180, bottom))
    assert centre(hub)[0] - centre(other)[0] == pytest.approx(3 * gap, rel=0.05)
    press(phone, "Show all")
    for _ in range(3):
        press(phone, "Zoom in")
    assert_legible(phone)

    hub.focus()
    x, y = centre(hub)
    before = centre(other)
    touch(phone, (x, y, x + 20, y + 50))
    assert centre(hub) == pytest.approx((x + 20, y + 50), abs=1) and centre(other) == before
    hub.tap()
    phone.get_by_role("link", name="Open site0.test").tap()
    expect(phone).to_have_url(f"{large.url}/site/site0.test")


def test_the_wheel_zooms(tab, sample):
    tab.goto(f"{sample.url}/graph")
    root = tab.locator(".node.root").first
    before = root.get_attribute("transform")
    tab.locator("#map").hover()
    tab.mouse.wheel(0, -300)
    expect(root).not_to_have_attribute("transform", before)
