"""One headless Chromium for all tests."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
# No name resolves, so neither the browser nor a followed result can reach another host.
FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


# Playwright keeps an event loop running in this thread, which would be in the way of other tests.
@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("the browser tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def tab(browser):
    yield from _watched(browser.new_page())


@pytest.fixture
def phone(browser):
    yield from _watched(browser.new_page(**PHONE))


def _watched(tab):
    """A page that fails its test on any script error, blocked resource, dialog or request to another host."""
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: line.type == "error" and "status of 4" not in line.text and faults.append(line.text))
    tab.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []
