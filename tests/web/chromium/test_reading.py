import pytest

from tests.web.blogs import days_ago


@pytest.mark.parametrize("screen", ["tab", "phone"])
def test_a_reader_filters_by_date_and_opens_a_stored_copy(request, blogs, screen):
    tab = request.getfixturevalue(screen)

    def fits():
        return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

    tab.goto(f"{blogs.url}/search?q=loom+OR")
    tab.get_by_text("Any time").click()
    tab.get_by_label("Before").fill(days_ago(10))
    tab.get_by_label("Newest first").check()
    assert fits()
    tab.get_by_role("button", name="Apply").click()
    tab.wait_for_url("**sort:date")
    assert tab.locator(".result h3").all_inner_texts() == ["Post /heddle", "Post /shuttle", "Post /reed"]
    assert fits()

    tab.get_by_role("link", name="Stored copy").first.click()
    assert "On the loom and its heddle" in tab.locator("#copy").inner_text() and fits()
    tab.get_by_role("link", name="Posts", exact=True).click()
    assert tab.locator(".result h3").first.inner_text() == "Post /warp" and fits()
