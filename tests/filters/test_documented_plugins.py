import re
from pathlib import Path

from tests.support.workspace import page

GUIDE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text()


def test_every_example_in_the_plugin_guide_works(workspace):
    for number, source in enumerate(re.findall(r"```python\n(.*?)```", GUIDE, re.S)):
        (workspace.paths.plugins / f"example{number}.py").write_text(source)
    workspace.configure("\n".join(re.findall(r"```toml\n(\[\[.*?)```", GUIDE, re.S)))
    (workspace.root / "words.txt").write_text("kite\n")
    workspace.add_pages(
        {
            "https://kite.test/": page("Boxkites", "We build them <img src=a> at home."),
            "https://kite-club.test/": page("Boxkite club", "We fly them on the beach."),
            "https://kite-and-string.test/": page("Boxkites", "Too many hyphens."),
            "https://kitephotos.test/": page("Boxkite photos", "Pictures." + "<img src=a>" * 201),
            "https://boats.test/": page("Boxkites", "Not on the list."),
        }
    )
    assert workspace.status().outcomes == {"filtered": 2, "gallery": 1, "indexed": 2}
    assert workspace.found("oxki") == ["kite.test", "kite-club.test"]
    assert workspace.found("oxki where:images = 0") == ["kite-club.test"]
