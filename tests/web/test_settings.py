import pytest

from tests.web.sample import site

FUSSY = "@ranker\nclass Fussy:\n    def __init__(self):\n        raise ValueError"
FUSSY += "\n@indexer\nclass Lame:\n    def __init__(self, db):\n        raise ValueError"


def form(answer):
    return {
        "config": answer.all("textarea")[0].text(),
        "revision": answer.all("[name=revision]")[0].attributes["value"],
    }


def test_saving_keeps_the_old_file_and_every_character(workspace, server):
    old = workspace.paths.config.read_text()
    new = f"\n# </textarea> &amp; ü \u202e\n{old}contact = 'me@example.test'\n"
    sent = form(server.owner.get("/settings")) | {"config": new.replace("\n", "\r\n")}
    answer = server.owner.get(server.owner.post("/settings", **sent).headers["Location"])
    assert answer.texts("[role=status]")[0].startswith("Saved")
    assert workspace.paths.config.read_bytes().decode() == form(answer)["config"] == new
    server.owner.post("/settings", **form(answer))
    assert [kept.read_text() for kept in workspace.root.glob("config.toml.*")] == [old]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[General\n", "line 1"),
        ("[General]\nlisten_prot = 1\n", "Line 2: "),
        (
            '[[Rankers]]\ntype = "builtin.indexer_ranker"\nweight = 1\n'
            '[[Rankers]]\ntype = "builtin.random_ranker"\nweight = -1',
            "Line 6: ",
        ),
        ('[[Indexer]]\ntype = "builtin.semantic_indexer"\nfolder = "nowhere"\n', "builtin.semantic_indexer"),
        ("[General]\nlisten_prot = 1\n", 'Did you mean "listen_port"?'),
        ('[[PreCrawlFilters]]\ntype = "builtin.url_regex"\nurl_regex = "("\n', "url_regex"),
        ('[[Rankers]]\ntype = "plugin.fussy"\n', "does not start"),
    ],
)
def test_a_bad_config_is_not_saved_and_the_draft_is_not_lost(workspace, server, text, complaint):
    workspace.plugin(FUSSY)
    old = workspace.paths.config.read_text()
    answer = server.owner.post("/settings", config=text)
    assert answer.status == 400 and complaint in answer.texts("[role=alert]")[0]
    assert form(answer)["config"] == text
    assert workspace.paths.config.read_text() == old and not list(workspace.root.glob("config.toml.*"))


def test_a_form_without_the_text_does_not_empty_the_file(workspace, server):
    assert server.owner.post("/settings").status == 400
    assert workspace.paths.config.read_text()


def test_an_edit_made_meanwhile_is_replaced_only_at_the_second_asking(workspace, server):
    opened = form(server.owner.get("/settings")) | {"config": "[General]\ncontact = 'web'\n"}
    workspace.configure(contact="editor")
    answer = server.owner.post("/settings", **opened)
    assert (answer.status, workspace.config.general.contact) == (409, "editor")
    server.owner.post("/settings", **form(answer))
    assert workspace.config.general.contact == "web"


@pytest.mark.parametrize(
    "text", ["[General", '[[Rankers]]\ntype = "plugin.fussy"', '[[Indexer]]\ntype = "plugin.lame"']
)
def test_a_config_broken_by_hand_leaves_the_search_working_and_can_be_mended(workspace, server, text):
    workspace.plugin(FUSSY)
    workspace.add_pages({"https://a.test/": site("A", "loom")})
    workspace.paths.config.write_text(text)
    assert server.found("loom") == ["a.test"]
    assert not server.get("/").all("[role=alert]")
    assert "last good settings" in server.owner.get("/settings").texts("[role=alert]")[0]
    server.owner.post("/settings", config="[General]")
    assert not server.owner.get("/settings").all("[role=alert]")


def test_blocking_and_unblocking_take_effect_at_once(workspace, server):
    workspace.add_pages({"https://a.test/": site("A", "loom")})
    server.owner.post("/settings/block", domain=" https://WWW.a.test/page ")
    assert server.found("loom") == []
    assert server.owner.get("/settings").texts(".blocked bdi") == ["a.test"]
    server.owner.post("/settings/unblock", domain="a.test")
    assert server.found("loom") == ["a.test"]
    assert "not a domain name" in server.owner.post("/settings/block", domain="a b").texts("[role=alert]")[0]


def test_every_handler_is_listed(workspace, server):
    listed = [text.split()[0] for text in server.owner.get("/settings").texts(".handlers summary")]
    assert listed == [handler.type for handler in workspace.handlers()]
