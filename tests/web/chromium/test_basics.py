"""The interface in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.sample import site


def test_search_page_and_open_a_site_without_javascript(browser, sample):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(sample.url)
        tab.get_by_role("searchbox").fill("title:garden")
        tab.keyboard.press("Enter")
        expect(tab.locator(".result")).to_have_count(10)
        tab.get_by_role("link", name="Next").click()
        tab.get_by_role("link", name="Next").click()
        expect(tab.locator(".result")).to_have_count(3)
        tab.get_by_text("Why here?").first.click()
        expect(tab.get_by_text("Matching words").first).to_be_visible()
        name = tab.locator(".site-link bdi").first.inner_text()
        tab.locator(".site-link").first.click()
        expect(tab.get_by_role("heading", level=1)).to_have_text(name)


def test_keys_walk_the_results_and_reach_the_box(tab, sample):
    tab.goto(f"{sample.url}/search?q=tomato")
    tab.keyboard.type("jjjk")
    expect(tab.locator(".result h3 a").nth(1)).to_be_focused()
    tab.keyboard.type("/jk")
    expect(tab.get_by_role("searchbox")).to_have_value("jk")


def test_drag_a_node_and_double_click_to_open_it(tab, sample):
    tab.set_viewport_size({"width": 1200, "height": 1000})
    tab.goto(f"{sample.url}/graph")

    def centre():
        box = node.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    node = tab.locator(".node.join")
    expect(node).to_have_attribute("transform", re.compile("translate"))
    assert node.bounding_box()["width"] > tab.locator("[data-site='bert.test'].root").bounding_box()["width"]
    x, y = centre()
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 150, y + 60, steps=4)
    tab.mouse.up()
    assert centre() == pytest.approx((x + 150, y + 60), abs=2)
    tab.keyboard.press("ArrowLeft")
    assert centre() == pytest.approx((x + 138, y + 60), abs=2)
    node.dblclick()
    expect(tab).to_have_url(f"{sample.url}/site/meet.test")


def test_sign_in_save_a_setting_block_a_site_and_sign_out(tab, workspace, server):
    workspace.add_pages({"https://a.test/": site("A", "loom")})
    tab.goto(f"{server.url}/settings?token={server.token}")
    expect(tab).to_have_url(f"{server.url}/settings")
    editor = tab.get_by_label("config.toml")
    editor.fill("[General]\ncontakt = 'me@example.test'\n")
    tab.get_by_role("button", name="Check and save").click()
    expect(tab.get_by_role("alert")).to_contain_text('Did you mean "contact"?')
    editor.fill(editor.input_value().replace("contakt", "contact"))
    tab.get_by_role("button", name="Check and save").click()
    expect(tab.get_by_role("status")).to_contain_text("Saved")
    assert workspace.config.general.contact == "me@example.test"

    tab.goto(f"{server.url}/site/a.test")
    tab.get_by_role("button", name="Block", exact=True).click()
    expect(tab.locator(".site-head .badge")).to_have_text("blocked")
    tab.get_by_role("button", name="Unblock").click()
    expect(tab.locator(".site-head .badge")).to_have_text("indexed")

    tab.get_by_role("link", name="Settings").click()
    tab.get_by_role("button", name="Sign out").click()
    tab.get_by_role("link", name="Settings").click()
    expect(tab.get_by_label("Token")).to_be_focused()


def test_status_follows_the_index_without_a_reload(tab, workspace, server):
    tab.goto(f"{server.url}/status")
    expect(tab.get_by_text("Nothing is indexed yet")).to_be_visible()
    workspace.add_pages({"https://a.test/": site("A", "loom")})
    expect(tab.locator(".figures dd").first).to_have_text("1", timeout=20_000)


def test_every_page_fits_a_phone_and_names_its_controls(tab, sample):
    tab.set_viewport_size({"width": 340, "height": 640})
    paths = [f"/settings?token={sample.token}", "/", "/search?q=evil", "/site/evil.test", "/status", "/graph"]
    for path in [*paths, "/zones", "/work", "/help", f"/search?q={'x' * 200}", "/nowhere"]:
        tab.goto(sample.url + path)
        assert tab.locator("html").evaluate("html => html.scrollWidth <= html.clientWidth"), path
        tree = [line.strip(" -:") for line in tab.locator("body").aria_snapshot().splitlines()]
        assert not {"button", "link", "textbox", "searchbox", "combobox", "img"} & set(tree), path
