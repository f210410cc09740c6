"""What must be searchable, from the manual's promises and what the sites said. It knows nothing of zfse's store."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from soak_world import RETRY_AFTER

RECRAWL = 31  # days, with the wait for the daily run
LONGEST_BACK_OFF = 91
TRIES = 4
_AT_ONCE = ("banned", "noindex", "parked", "moved")
_CUTS_OFF_ALL = ("firewall", "reset", "portal", "redirecting portal", "lying resolver")
# The states in which an imported page goes with its home page, on the same host and on a subdomain.
_TAKES_HOST = ("banned", "parked", "moved", "refused", "no domain")
_TAKES_SUBDOMAIN = ("parked", "no domain")


@dataclass
class Page:
    titles: set = field(default_factory=set)  # that it has been served with
    safe: bool = False  # nothing since then allows it to leave
    refused: bool = False  # a finished command was told to drop it
    bad_visits: int = 0  # at most, since it was last served
    clear_days: int = 0  # in its site's present state and version, with a finished run and no trouble of ours
    ever_lost: bool = False


class Model:
    def __init__(self, world):
        self._world, self._pages = world, defaultdict(Page)
        self._states, self._resting_until, self._ever_banned = {}, {}, set()
        self._reported = set()
        self.faults, self.checks = [], Counter()

    def fault(self, text):
        if text not in self._reported:
            self._reported.add(text)
            self.faults.append(f"day {self._world.day} (trouble: {self._world.trouble}): {text}")

    def check_command(self, answers, code, *, revisits):
        world, finished = self._world, code >= 0
        cut_off = world.trouble in _CUTS_OFF_ALL
        if code > 1 or (code == 1 and world.trouble in (None, "clock")):
            self.fault(f"exit code {code} on day {world.day}")
        looked_up = world.take_lookups()
        tried = [site for site in world.sites if site.name in looked_up and site.state == "up"]
        if code == 0 and cut_off and any(self._pages[f"{site.name}/"].safe for site in tried):
            self.fault(f"our trouble went unnamed on day {world.day}")
        for site, key, state in answers:
            self._hear(site, key, state, finished)
        for site, _, state in answers:
            if state == "busy" and finished and world.trouble != "clock":
                self._resting_until[site.name] = world.day + RETRY_AFTER
        for site in world.sites:
            changed = self._states.get(site.name) != (site.state, site.version)
            self._states[site.name] = site.state, site.version
            clear = finished and revisits and not world.trouble and site.born <= world.day
            for key in (f"{site.name}/", *site.linked):
                page = self._pages[key]
                page.clear_days = clear + (0 if changed else page.clear_days)
                # No server sees these visits, so any command may have made one.
                page.bad_visits += site.state in ("refused", "no domain") and not cut_off
                page.safe &= page.bad_visits < TRIES
                page.ever_lost |= not page.safe and bool(page.titles or page.bad_visits)

    def _hear(self, site, key, state, finished):
        # With the clock years ahead, every wait seems over.
        if self._world.day < self._resting_until.get(site.name, 0) and self._world.trouble != "clock":
            self.fault(f"{site.name} was asked again before its Retry-After")
        if key.endswith("/robots.txt"):
            if state == "banned":
                self._ever_banned.add(site.name)
                self._hear_refusal(self._pages[f"{site.name}/"], finished and not site.linked)
                for linked in site.linked:
                    self._hear_refusal(self._pages[linked], False)
            return
        page = self._pages[key]
        if state == "banned":
            self.fault(f"{key} was fetched in spite of robots.txt")
        elif state == "up":
            page.titles.add(site.title(key))
            page.refused = False
            if finished:
                page.safe, page.bad_visits = True, 0
        elif state in _AT_ONCE:
            # A move or a parking page may have been seen by a control only, or be doubted in our own trouble.
            self._hear_refusal(page, finished and state == "noindex" and not self._world.trouble)
        else:
            page.bad_visits += 1

    def _hear_refusal(self, page, binding):
        page.safe, page.ever_lost = False, True
        page.refused |= binding

    def check_pages(self, titles, found_sites, *, indexes_current):
        for site in self._world.sites:
            home = self._pages[f"{site.name}/"]
            dead = site.state != "up" and home.clear_days > (RECRAWL if site.state in _AT_ONCE else RECRAWL + TRIES)
            overdue = site.state == "up" and home.clear_days > (LONGEST_BACK_OFF if home.ever_lost else RECRAWL + TRIES)
            self._expect(f"{site.name}/", titles, present=home.safe or overdue, absent=home.refused or dead)
            if overdue and titles.get(f"{site.name}/") != site.title(f"{site.name}/"):
                self.fault(f"{site.name} is out of date")
            for key in site.linked:
                page = self._pages[key]
                self._expect(key, titles, present=page.safe and home.safe and not home.ever_lost, absent=page.refused)
            for key in site.imported:
                self._check_imported(site, key, titles, dead=dead, indexes_current=indexes_current)
        for key, title in titles.items():
            if key in self._pages and title not in self._pages[key].titles:
                self.fault(f'{key} shows "{title}", which its site never served')
        sites = {key.partition("/")[0].removeprefix("blog.") for key in titles}
        if indexes_current and sites != found_sites:
            self.fault(f"search and export differ on {sorted(sites ^ found_sites)}")

    def _check_imported(self, site, key, titles, *, dead, indexes_current):
        home, on_subdomain = self._pages[f"{site.name}/"], key.startswith("blog.")
        if not indexes_current:  # A killed command may not have read the block list yet.
            return
        excluded = key.partition("/")[0] in self._world.excluded
        # A lifted ban says nothing about a page that is never asked for again.
        stands = home.safe and (on_subdomain or site.name not in self._ever_banned)
        goes = dead and site.state in (_TAKES_SUBDOMAIN if on_subdomain else _TAKES_HOST)
        self._expect(key, titles, present=stands and not excluded, absent=goes or excluded)

    def _expect(self, key, titles, *, present, absent):
        self.checks["must be searchable" if present else "must be gone" if absent else "may be either"] += 1
        if present and key not in titles:
            self.fault(f"{key} is lost")
        if absent and key in titles:
            self.fault(f"{key} is kept wrongly")
