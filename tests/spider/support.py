from datetime import date, datetime
from email.utils import format_datetime

from tests.support.web import Response, page


def linking(title, *links, head="", text=""):
    """Each link is a URL, or a URL and its text."""
    pairs = [(link, "more") if isinstance(link, str) else link for link in links]
    return page(title, text + " ".join(f'<a href="{url}">{label}</a>' for url, label in pairs), head)


def many(count, prefix="/p"):
    return {f"{prefix}{n}": page(f"Page {prefix} {n}") for n in range(count)}


def asked(web, name=None):
    """The pages that were requested, as host and path."""
    return [
        f"{r.host}{r.path}" for r in web.log if r.path not in ("/robots.txt", "/sitemap.xml") and name in (None, r.host)
    ]


def urls(workspace):
    return {record["url"] for record in workspace.export()}


def later(workspace, days=1, seconds=0):
    """Move all that the store knows of time into the past."""
    times = {
        "fetches": ["fetched_at"],
        "frontier": ["fetched_at", "not_before"],
        "listings": ["due", "polled_at", "changed_at"],
        "sites": ["due", "visited_at"],
        "yields": ["noted_at"],
    }
    with workspace.store() as store:
        for table, columns in times.items():
            for column in columns:
                sql = f"UPDATE {table} SET {column} = {column} - ? WHERE {column} > 1"
                store.execute(sql, (days * 86_400 + seconds,))


FEED = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'


def rss(posts, home="/"):
    """`posts` has the day of each link."""
    items = "".join(
        f"<item><link>{link}</link><pubDate>{format_datetime(datetime.fromisoformat(day))}</pubDate></item>"
        for link, day in posts.items()
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><link>{home}</link>{items}</channel></rss>'


def sitemap(links, entry="url"):
    entries = "".join(f"<{entry}><loc>{link}</loc></{entry}>" for link in links)
    top = "urlset" if entry == "url" else "sitemapindex"
    return f'<{top} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{top}>'


class Blog:
    """A site whose posts only its feed leads to. The feed answers conditional requests."""

    def __init__(self, web, name, count, *, links=(), head=FEED, **options):
        self.posts = {}
        self.site = web.site(name, linking(name, *links, head=head), pages={"/feed.xml": self._feed}, **options)
        for number in range(count):
            self.write(f"/n{number}", date.fromordinal(737_000 + number).isoformat())

    def write(self, path, day="2026-06-01", text=""):
        self.posts[path] = day
        self.site.pages[path] = page(f"Post {path}", text)

    def _feed(self, request):
        headers = {"ETag": f'"{len(self.posts)}"', "Content-Type": "application/rss+xml"}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status=304, headers=headers)
        return Response(rss(self.posts), headers=headers)
