"""Pages that a release stored without a reading."""

from zfse.store import contents as parts
from zfse.store import documents


def pages_of(workspace):
    with workspace.store() as store:
        return {d.url: (d.title, d.text, d.fields, parts.links(store, d.id)) for d in documents.every(store)}


def test_they_are_whole_until_read_again_and_stay_so_without_a_body(old, contents):
    before = pages_of(old)
    assert len(before) > 3 and all(title and text for title, text, _, _ in before.values())
    freed = next(url for url, (*_, links) in before.items() if links)
    with old.store() as store:
        store.execute("UPDATE fetches SET body = NULL WHERE page = (SELECT id FROM pages WHERE url = ?)", [freed])

    old.run()
    after = pages_of(old)
    assert after.keys() == before.keys()
    assert after[freed] == before[freed]
    with old.store() as store:
        assert store.value("SELECT count(*) FROM readings") >= len(before) - 1
        assert store.value("SELECT count(*) FROM readings JOIN verdicts USING (page) WHERE length(verdicts.text)") == 0
