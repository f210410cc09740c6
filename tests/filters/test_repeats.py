def post(heading, text, title="Kim's place", description="Thoughts on all sorts of things"):
    head = f'<title>{title}</title><meta name="description" content="{description}">'
    return f"<!doctype html>{head}<main><h1>{heading}</h1><p>{text}, as I found out over a long summer.</p></main>"


def test_a_page_goes_by_its_own_words_once_its_site_turns_out_to_repeat_itself(workspace):
    workspace.add_pages({"https://a.test/pears": post("Pears", "They ripen off the tree")})
    assert workspace.search("ripen")[0].document.title == "Kim's place"
    workspace.add_pages(
        {
            "https://a.test/": post("Welcome", "This is my garden"),
            "https://a.test/figs": post("Figs", "They like a wall"),
            "https://a.test/plums": post("Plums", "They split in rain", "On plums", "All about plums"),
        }
    )
    shown = {page["url"].rpartition("/")[2]: (page["title"], page["description"][:15]) for page in workspace.export()}
    assert shown == {
        "": ("Kim's place", "Thoughts on all"),
        "pears": ("Pears", "They ripen off "),
        "figs": ("Figs", "They like a wal"),
        "plums": ("On plums", "All about plums"),
    }
    assert [result.document.url for result in workspace.search("title:pears")] == ["https://a.test/pears"]
    assert [result.document.url for result in workspace.search("thoughts")] == ["https://a.test/"]
