"""From an empty workspace to a search, without a shell."""

import os
import signal
import time

import pytest
from playwright.sync_api import expect

from tests.web.chromium.steps import follow, press, sign_in
from tests.web.client import served
from tests.web.sample import site

LONG = {"timeout": 60_000}
# Holds a run until the test lets it go on.
GATE = """
    import time
    from pathlib import Path

    @pre_crawl_filter
    def gate(domain):
        while (Path(__file__).parent / "closed").exists():
            time.sleep(0.02)
        return True
"""


def choose_file(tab, label, name, text):
    field = tab.get_by_label(label)
    field.set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    field.locator("..").get_by_text("Upload").click()


@pytest.fixture
def gate(workspace):
    workspace.plugin(GATE)
    workspace.zone("a.test")
    closed = workspace.paths.plugins / "closed"
    closed.touch()
    yield closed
    closed.unlink(missing_ok=True)
    while workspace.work.running():
        time.sleep(0.05)


def test_a_new_workspace_leads_to_a_first_search(phone, web, workspace, server):
    workspace.configure("[Spider]\npause_in_seconds = 0")
    for name in ("loved", "read", "listed", "friend"):
        web.site(f"{name}.test", site(f"The {name} loom", f"Weaving, {name}.", ["friend.test"]))
    phone.goto(server.url)
    follow(phone, "Sign in to fill the index")
    phone.get_by_label("Token").fill(server.token)
    press(phone, "Sign in")

    phone.get_by_label("Roots, one a line").fill("loved.test\nnot a site")
    press(phone, "Add roots")
    expect(phone.get_by_role("alert")).to_contain_text("line 2")
    expect(phone.get_by_label("Roots, one a line")).to_have_value("loved.test\nnot a site")
    phone.get_by_label("Roots, one a line").fill("loved.test")
    press(phone, "Add roots")
    choose_file(phone, "OPML", "feeds.opml", '<opml><body><outline htmlUrl="https://read.test/"/></body></opml>')
    expect(phone.locator("#root-list summary")).to_contain_text("2 roots")
    choose_file(phone, "Zone file", "my sites.txt", "listed.test\n")
    expect(phone.locator(".due b")).to_have_text(["Load 1 file.", "Start from 2 roots."])

    press(phone, "Start a run")
    expect(phone.get_by_text("The last run finished")).to_be_visible(**LONG)
    expect(phone.locator(".due")).to_contain_text("Nothing is due")
    follow(phone, "Search them")
    assert sorted(server.found("loom")) == ["friend.test", "listed.test", "loved.test", "read.test"]


def test_a_run_outlives_its_server_and_is_stopped_from_another(tab, workspace, gate):
    with served(workspace) as first:
        assert first.owner.post("/work/start").status == 303
        assert "going on already" in first.owner.post("/work/start").text
    assert os.getsid(int(workspace.paths.lock.read_text())) != os.getsid(0)
    with served(workspace) as second:
        sign_in(tab, second, "/work")
        press(tab, "Stop the run")
        tab.get_by_label("Roots, one a line").fill("half typed")
        expect(tab.get_by_text("The last run was stopped")).to_be_visible(**LONG)
        expect(tab.get_by_label("Roots, one a line")).to_have_value("half typed")
        expect(tab.get_by_label("Roots, one a line")).to_be_focused()
        tab.close()


def test_status_tells_of_a_killed_run_while_something_has_the_focus(tab, workspace, server, gate):
    gate.unlink()
    workspace.run(until="zones")
    gate.touch()
    workspace.zone("a.test", "b.test")
    workspace.work.start()
    tab.goto(f"{server.url}/status")
    expect(tab.locator(".activity")).to_be_visible()
    tab.get_by_label("Domain to look up").fill("half")
    os.kill(int(workspace.paths.lock.read_text()), signal.SIGKILL)
    expect(tab.get_by_text("The last run was killed")).to_be_visible(**LONG)
    expect(tab.locator(".activity")).to_have_count(0)
    tab.keyboard.type(" typed")
    expect(tab.get_by_label("Domain to look up")).to_have_value("half typed")
    tab.close()
