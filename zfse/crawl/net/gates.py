"""Recognises bot gates. A gate's answer says nothing about the site: it is no page, no opt-out and no permission."""

import re

from zfse.crawl.net.prose import text_runs
from zfse.crawl.net.response import Response
from zfse.crawl.net.urls import Url
from zfse.outcomes import Outcome, Rejected

LONGEST = 64 << 10  # bytes of a challenge page that are looked at

_MOST_TEXT = 2_500  # bytes; some gates explain themselves at length
_MOST_BARE_TEXT = 500  # Beyond that, a gate's words count only in the title.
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
    title = _TITLE.search(html)
    titled = bool(title and _WORDING.search(title[1]))
    if page_expected:
        titled = titled and (status == 202 or bool(_NOINDEX.search(html)))
    markers = [marker for marker in _MARKUP if marker in html]
    if page_expected and not (titled or markers):
        return
    text = b" ".join(filter(None, text_runs(html)))
    marked = any(marker not in text for marker in markers)  # An article may quote them.
    worded = not page_expected and len(text) <= _MOST_BARE_TEXT and _WORDING.search(text)
    if (titled or marked or worded) and len(text) <= _MOST_TEXT:
        raise Rejected(Outcome.BOT_CHECK, f"{url} answered {status} with a challenge")
