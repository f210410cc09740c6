"""A small indexed web: two roots that meet at a join, gardens to page through, a shop and a hostile page."""

from html import escape

from tests.support.workspace import page

HOSTILE = "<img src=x onerror=alert(1)>\"'><script>alert(2)</script>&amp;]]>"
GARDENS = [f"garden{number:02}.test" for number in range(23)]
ROOTS = ["anna.test", "bert.test"]


def site(title, text="", links=(), lang="en", head=""):
    anchors = " ".join(f'<a href="https://{name}/">a friend</a>' for name in links)
    filler = "These are some notes that were written down over many evenings, for whoever shares the interest."
    body = f"{text} {filler if lang == 'en' else ''} {anchors}"
    return page(title, body, head=head).replace("<html>", f'<html lang="{lang}">')


def fill(workspace):
    german = "Mein Garten ist voller Tomaten und Bohnen, und ich schreibe hier jede Woche über den Kompost. tomato"
    shop = '<meta name="generator" content="Shopify">'
    workspace.zone(*GARDENS, *ROOTS, "meet.test", "unvisited.test", "secret-name.test")
    workspace.paths.roots.write_text("".join(f"https://{root}/\n" for root in ROOTS))
    workspace.run(until="zones")
    workspace.add_pages(
        {f"https://{name}/": site(f"Garden {name[6:8]}", "We grow the tomato.", ["meet.test"]) for name in GARDENS}
        | {
            "https://anna.test/": site("Anna", "Weaving on a loom.", ["meet.test", GARDENS[0]]),
            "https://anna.test/looms": site("Anna's looms", "A list of looms."),
            "https://bert.test/": site("Bert", "Synthesizers.", ["meet.test"]),
            "https://meet.test/": site("Woven circuits", "Weaving synthesizers on a loom.", ["anna.test"]),
            "https://garten.example/": site("Mein Garten", german, lang="de"),
            "https://xn--bcher-kva.test/": site("Old books", "Bookbinding."),
            "https://shop.test/": site("Loom shop", "Buy a loom.", head=shop),
            "https://shy.test/": site("Shy", "Hidden marmalade.", head='<meta name="robots" content="nosnippet">'),
            "https://evil.test/": page(
                f"evil {escape(HOSTILE)}", f"evil {escape(HOSTILE)} " * 5, f"evil {escape(HOSTILE)}\uffff"
            ),
        }
    )
