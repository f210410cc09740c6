"""The soak test's web: sites that change, fail, refuse and recover, and troubles on the crawler's own side."""

from dataclasses import dataclass, field
from itertools import cycle

from tests.support.web import Response, page, redirect

DAY = 86_400
RETRY_AFTER = 3  # days
NO_SERVER = "127.64.1.1"

BRIEF = ("error 500", "database error", "bot check", "busy")
LASTING = ("error 404", "refused", "no domain", "parked", "moved", "banned", "noindex")
TROUBLES = ("firewall", "reset", "portal", "redirecting portal", "http portal", "lying resolver")

_ANSWERS = {
    "error 500": Response("Oops", 500),
    "error 404": Response("Not found", 404),
    "database error": "<title>Database Error</title><h1>Error establishing a database connection</h1>",
    "bot check": Response("", 202, {"x-amzn-waf-action": "challenge"}),
    "busy": Response("Slow down", 429, {"Retry-After": RETRY_AFTER * DAY}),
    "parked": "<title>This domain is for sale</title><h1>This domain is for sale</h1><p>Buy this domain.</p>",
    "moved": redirect("https://elsewhere.test/closed"),
}


@dataclass
class Site:
    name: str
    address: str
    scheme: str
    born: int  # the day on which it enters the zone
    state: str = "up"
    until: int = 0  # the day on which it is up again
    version: int = 0
    imported: list = field(default_factory=list)  # its other pages, which only an archive has
    linked: list = field(default_factory=list)  # those that the spider visits

    def title(self, key):
        return f"Journal {key.replace('.test', '')} issue {self.version}"


class World:
    def __init__(self, web, chance, count, days):
        self._web, self._chance, self._answers = web, chance, []
        self.sites = [
            Site(
                f"site{number}.test",
                f"127.64.0.{number % 10 + 1}",
                "http" if number % 4 == 3 else "https",
                born=0 if number < count * 0.8 else chance.randrange(days // 2),
            )
            for number in range(count)
        ]
        for site in self.sites[4:20]:
            site.imported = [f"{site.name}/archive", f"blog.{site.name}/post"]
        for site in self.sites[:4]:
            site.linked = [f"{site.name}/notes"]
        self.roots = [f"{site.scheme}://{site.name}/" for site in self.sites[:4]]
        self.day, self.trouble, self._trouble_until = 0, None, 2
        self._troubles = cycle(chance.sample(TROUBLES, len(TROUBLES)))
        self.excluded, self.nameserver = [], "ns0.dns.example"
        self._wrong_clock_on, self._closing_on, self._moving_on = (chance.randrange(5, days // 2) for _ in range(3))

    def zone(self):
        return [site.name for site in self.sites if site.born <= self.day]

    def archive(self):
        return {f"https://{key}": page(site.title(key), "soak") for site in self.sites for key in site.imported}

    def block_list(self):
        return f'[[PreCrawlFilters]]\ntype = "builtin.block_list"\ndomains = {self.excluded}'

    def take_answers(self):
        """What the sites themselves have said since the last call: the site, the page and the state, in order."""
        answers, self._answers = self._answers, []
        return answers

    def take_lookups(self):
        """The names that the resolver was asked for since the last call."""
        names = {name for name, _ in self._web.dns.questions}
        self._web.dns.questions.clear()
        return names

    def begin(self, day):
        chance, self.day = self._chance, day
        if day >= self._trouble_until:
            self.trouble = next(self._troubles) if chance.random() < 0.08 else None
            self._trouble_until = day + chance.randint(1, 7) if self.trouble else day
        if day == self._wrong_clock_on:
            self.trouble, self._trouble_until = "clock", day + 1
        if day == self._moving_on:
            self.nameserver = "ns1.dns.example"
        if day % 25 == 24:
            self.excluded = [f"blog.{site.name}" for site in chance.sample(self.sites[4:20], 3)]
        for site in self.sites:
            self._change(site)
            self._publish(site)
        self._web.down = self.trouble == "reset"

    def _change(self, site):
        chance, day = self._chance, self.day
        draw = chance.random()
        if day == self._closing_on and site.address == self.sites[-1].address:
            site.state, site.until = ("moved", "refused")[day % 2], day + 70
        elif site.state != "up":
            site.state = "up" if day >= site.until else site.state
        elif day and draw < 0.02:
            site.state, site.until = chance.choice(BRIEF), day + chance.randint(1, 4)
        elif day and draw < 0.026:
            site.state, site.until = chance.choice(LASTING), day + chance.randint(20, 70)
        elif day and draw < 0.045:
            site.version += 1

    def _publish(self, site):
        pages = {path: self._answerer(site, path) for path in ("/", "/robots.txt", "/notes")}
        intercepted = self.trouble in ("portal", "redirecting portal")
        tls = None if site.scheme == "http" else "wrong_name" if intercepted else "valid"
        self._web.site(site.name, pages=pages, address=site.address, tls=tls)
        if site.state == "no domain":
            self._web.remove(site.name)
        elif site.state == "refused" or self.trouble == "firewall":
            self._web.dns.records[site.name] = [NO_SERVER]
        if self.trouble == "lying resolver":
            self._web.dns.records[site.name] = ["127.0.0.2"]  # not among the allowed networks

    def _answerer(self, site, path):
        def answer(request):
            if self.trouble == "redirecting portal":
                return redirect(f"http://login.portal.test/?to={site.name}", 302)
            if self.trouble == "portal" or (self.trouble == "http portal" and request.scheme == "http"):
                return page(f"Sign in to reach {site.name}", "soak")
            self._answers.append((site, site.name + path, site.state))
            if path == "/robots.txt":
                return "User-agent: *\nDisallow: /" if site.state == "banned" else Response("", 404)
            return _ANSWERS.get(site.state) or self._page(site, site.name + path, request)

        return answer

    def _page(self, site, key, request):
        headers = {"ETag": f'"{site.version}"'} | ({"X-Robots-Tag": "noindex"} if site.state == "noindex" else {})
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response("", 304, headers)
        links = " ".join(f'<a href="{site.scheme}://{link}">Notes</a>' for link in site.linked)
        return Response(page(site.title(key), f"soak {links}"), headers=headers)
