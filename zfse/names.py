"""Domain names and URLs: how they are spelled, and which site and page they belong to."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import urlsplit

_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_TYPED = re.compile(r"(?:[a-z][a-z0-9+.-]*://(?:[^/?#@]*@)?)?([^/?#:]*)(?::\d*)?(?:[/?#].*)?", re.I | re.S)
_URL = re.compile(r"[^:]*://(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]*)(:\d*)?([^#]*)")

# Hosts that give each user a subdomain, but are missing from the public suffix list.
_SHARED_SUFFIXES = (
    "bearblog.dev dreamwidth.org ghost.io hashnode.dev itch.io livejournal.com medium.com micro.blog nekoweb.org "
    "neocities.org omg.lol sourceforge.io sourceforge.net substack.com tumblr.com weebly.com wordpress.com"
)


def ascii_name(typed: str) -> str | None:
    """The name in a domain or URL as people type it, spelled as a zone would; None if there is none."""
    if not (match := _TYPED.fullmatch(typed.strip())):
        return None
    name = match[1]
    if not name.isascii():
        from ada_url import idna_to_ascii

        name = idna_to_ascii(name.encode(errors="replace")).decode()
    name = name.lower().removesuffix(".")
    return name if _NAME.fullmatch(name) else None


def unicode_name(name: str) -> str:
    """The name as a browser would show it."""
    if "xn--" not in name:
        return name
    from ada_url import idna_to_unicode

    return str(idna_to_unicode(name))


def without_www(host: str) -> str:
    return host[4:] if host.startswith("www.") and "." in host[4:] else host


def with_parents(name: str) -> Iterator[str]:
    """a.b.c, b.c, c"""
    while name:
        yield name
        name = name.partition(".")[2]


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")


@cache
def _registered_domain() -> Callable[[str], str | None]:
    from publicsuffixlist import PSLFILE, PublicSuffixList

    suffixes = PublicSuffixList([*Path(PSLFILE).read_text("utf-8").splitlines(), *_SHARED_SUFFIXES.split()])
    lookup: Callable[[str], str | None] = suffixes.privatesuffix
    return lookup


@lru_cache(maxsize=20_000)
def site_of(host: str) -> str:
    """The site that a host belongs to: its registered domain, or its own name on a shared suffix."""
    host = without_www(host.removesuffix("."))
    if host.count(".") < 2 or host.rpartition(".")[2].isdigit() or ":" in host:
        return host
    return _registered_domain()(host) or host


def is_suffix(name: str) -> bool:
    """Whether sites are registered under the name, as under `org` or `co.uk`."""
    return site_of(f"a.b.{name}") == f"b.{name}"


def host_of(url: str) -> str:
    match = _URL.match(url)
    return match[1].lower() if match else ""


def page_key(url: str) -> str:
    """What identifies the page at an absolute URL: all but the scheme, `www` and the fragment."""
    if not (match := _URL.match(url)):
        return url
    host, port, rest = match.groups("")
    return without_www(host.lower().removesuffix(".")) + port + (rest if rest.startswith("/") else f"/{rest}")


def home_key(site: str) -> str:
    return f"{site}/"


def dns_endpoint(typed: str) -> tuple[str, int]:
    """A name server as `host`, `host:port`, `::1` or `[::1]:port`. Raises ValueError for anything else."""
    url = urlsplit(f"//[{typed}]" if typed.count(":") > 1 and "[" not in typed else f"//{typed}")
    if not url.hostname or url.path:
        raise ValueError(f'"{typed:.80}" is not a server')
    return url.hostname, url.port or 53
