"""Blogs whose dated posts the spider finds through their feeds."""

from datetime import date, timedelta

from tests.spider.support import Blog
from tests.support.web import Response, page
from tests.web.sample import HOSTILE

AGES = {"/warp": 0, "/weft": 3, "/heddle": 20, "/shuttle": 200, "/reed": 2_000}  # in days
GERMAN = "Mein loom steht im Garten, und ich schreibe hier jede Woche über die Wolle und das Weben mit der Hand. " * 3


def days_ago(days):
    return (date.today() - timedelta(days)).isoformat()


def fill_with_blogs(web, workspace):
    anna = Blog(web, "anna.test", 0)
    for path, age in AGES.items():
        anna.write(path, days_ago(age), f"On the loom and its {path[1:]}. <code>{HOSTILE.replace('<', '&lt;')}</code>")
    bert = Blog(web, "bert.test", 30, links=["https://anna.test/weft"])
    bert.write("/private", days_ago(5))
    bert.site.pages["/private"] = Response(page("Private", "A loom."), headers={"X-Robots-Tag": "noarchive"})
    web.site("garten.test", f"<html lang=de><title>Garten</title><p>{GERMAN}")
    web.site("adult.test", page("Adult", "A loom.", '<meta name="rating" content="adult">'))
    workspace.configure("[Spider]\npause_in_seconds = 0")
    workspace.spider(["anna.test", "bert.test", "garten.test", "adult.test"])
