"""Recognises bot gates. A gate's answer says nothing about the site: it is no page, no opt-out and no permission."""

import re

from zfse.crawl.net.prose import has_prose
from zfse.crawl.net.response import Response
from zfse.crawl.net.urls import Url
from zfse.outcomes import Outcome, Rejected

LONGEST = 64 << 10  # bytes of a challenge page that are looked at

_HEADERS = ("cf-mitigated", "sg-captcha", "x-amzn-waf-action", "x-vercel-mitigated")
_CHALLENGES = ("challenge", "captcha")
# Only what gates put in their own pages, and not the scripts that they add to ordinary ones.
_MARKUP = (
    b'id="anubis_challenge"',
    b"/.within.website/x/cmd/anubis/",
    b"window._cf_chl_opt",
    b"window.gokuprops",
    b"/.well-known/sgcaptcha/",
    b"/.well-known/ddos-guard/js-challenge",
    b"sucuri_cloudproxy_js",
    b"slowaes.decrypt(",
    b"captcha-delivery.com/c.js",
    b"/_incapsula_resource?cwudnsai",
    b"/_incapsula_resource?swudnsai",
)
_WORDING = re.compile(
    rb"just a moment|one moment, please|checking (?:your browser|if the site connection)|not a (?:ro)?bot\b"
    rb"|(?:verify|verifying|confirm|prove) (?:that )?you(?: are|\S{1,6}re) (?:a )?human|are you (?:a robot|human)"
    rb"|(?:bot|human|browser) (?:check|verification)|security check|enable javascript and cookies"
)
_TITLE = re.compile(rb"<title[^<>]*>([^<]*)")
_NOINDEX = re.compile(rb"<meta[^<>]{0,200}noindex")


def check_headers(url: Url, response: Response) -> None:
    for name in _HEADERS:
        value = response.fields.get(name, "").strip().lower()
        if value in _CHALLENGES:
            raise Rejected(Outcome.BOT_CHECK, f"{url} answered {response.status} with {name}: {value}")


def check_body(url: Url, status: int, body: bytes, *, page_expected: bool) -> None:
    """A real page may well be called "Just a Moment", so where a page is expected, words alone prove nothing."""
    if len(body) > LONGEST or not body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return
    html = body.lower()
    if page_expected:
        title = _TITLE.search(html)
        worded = title and _WORDING.search(title[1]) and (status == 202 or _NOINDEX.search(html))
    else:
        worded = _WORDING.search(html)
    if (worded or any(marker in html for marker in _MARKUP)) and not has_prose(body):
        raise Rejected(Outcome.BOT_CHECK, f"{url} answered {status} with a challenge")
