import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.compression import decompress
from zfse.model import Fetch
from zfse.pages.refresh import refresh_target
from zfse.pages.text import MAX_TEXT
from zfse.store.packing import pack_fetch

STORY = "We spent the winter rebuilding a wooden dinghy in a shed that was a little too short for it."


def test_title_and_description_are_found_however_they_are_written(read):
    page = read(
        '<svg><title>Icon</title></svg><title> Boats &amp;\n sheds</title><META NAME="Description" content="Hi">'
    )
    assert (page.title, page.description, page.summary, page.text) == ("Boats & sheds", "Hi", "", "")


def test_page_without_a_title_takes_open_graph_and_then_its_heading(read):
    assert read('<meta property="og:title" content="Shared"><h1>Heading</h1>').title == "Shared"
    assert read("<h1>Heading</h1>").title == "Heading"


@pytest.mark.parametrize(
    "markup",
    [
        "<nav>menu</nav><div id=cookie-banner>cookies</div><footer>legal</footer><p>story</p>",
        "<div class='site-footer'>legal</div><ul role=menu><li>menu</ul><div class='a modal'>cookies</div>story",
        "<div>menu</div><div class=cc-window>cookies</div><main>story</main><div role=contentinfo>legal</div>",
        "<div class=menu><nav>menu</nav><aside>cookies</aside><h1>story</h1><footer>legal</footer></div>",
    ],
)
def test_main_content_comes_first_and_the_footer_last(read, markup):
    assert read(markup).text == "story menu cookies legal"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>one</p><p>two<br>three</p><ul><li>four<li>five</ul><table><td>six<td>7", "one two three four five six 7"),
        ("<a href=/a>Home</a><a href=/b>About</a><span>Our</span>Work", "Home About Our Work"),
        ("<b>W</b>ords <span>s</span>tay who<wbr>le, <a href=/>see</a>.", "Words stay whole, see."),
        ("<h1>The <b>Ledger</b></h1><p>I count.<h3>Gold</h3><h3></h3>", "The Ledger\nI count. Gold"),
        ("東<em>京</em>都", "東京都"),
        ("a<script>x()</script> <style>p{}</style><template>t</template><svg><text>s</text></svg><!-- c -->b", "a b"),
        ("<body><noscript>You need to enable JavaScript.</noscript><noscript>Plain copy</noscript>", "Plain copy"),
        ("Do\xadnau \x1b[31mred\x00\x07 \u202eb&#x1;&#xd800;", "Donau [31mred b\ufffd"),
        ("<frameset><frame src=a.html></frameset>", ""),
    ],
)
def test_text_is_what_a_reader_sees(read, markup, text):
    assert read(markup).text == text


def test_text_is_capped_at_a_word(read):
    text = read("<p>" + "carpentry " * 25_000).text
    assert MAX_TEXT - 20 < len(text) <= MAX_TEXT and text.endswith(" carpentry")


def test_summary_is_open_graph_or_else_the_first_real_paragraph(read):
    banner = "<p>This site uses cookies to give you the best experience. By going on you accept all of them.</p>"
    body = f"<nav><p>{'Menu entry ' * 9}</p></nav>{banner}<p>Hello!</p><p>{STORY}</p>"
    assert read(body).summary == STORY
    assert read(f'<meta property="og:description" content="Shared">{body}').summary == "Shared"


def test_filters_get_the_whole_tree(read):
    page = read("<nav><b>menu</b></nav><script>x()</script><footer><img src=a></footer>")
    assert [node.tag for node in page.html.css("body *")] == ["nav", "b", "script", "footer", "img"]


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("“café”", "cp1252", "iso-8859-1"),
        ("①日本", "cp932", "shift_jis"),
        ("镕中文", "gbk", "gb2312"),
        ("Щи", "koi8-r", "KOI8-R"),
    ],
)
def test_declared_charsets_are_read_as_browsers_read_them(read, text, encoding, label):
    assert read(f"<meta charset={label}><title>{text}</title>".encode(encoding)).title == text
    lying = f"<meta charset=utf-8><title>{text}</title>".encode(encoding)
    assert read(lying, content_type=f"text/html; charset={label}").title == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_mark_wins(read, encoding):
    page = read("<title>Zoë</title>é".encode(encoding), content_type="text/html; charset=latin1")
    assert (page.title, page.text) == ("Zoë", "é")


@pytest.mark.parametrize(
    ("value", "noindex", "nofollow", "nosnippet"),
    [
        ("NOINDEX,follow", True, False, False),
        ("noindex nofollow", True, True, False),
        ("none", True, True, False),
        ("max-image-preview:none, max-snippet: 100", False, False, False),
        ("max-snippet: 0, nofollow", False, True, True),
        ("unavailable_after: Friday, 25 Jun 2100 15:00:00 PST, nosnippet", False, False, True),
        ("otherbot: noindex, nofollow", False, False, False),
        ("otherbot: nofollow, ZFSE: noindex", True, False, False),
    ],
)
def test_robots_directives_in_tags_and_headers(read, value, noindex, nofollow, nosnippet):
    link = "<a href=/a>a</a>"
    in_tag = read(f'<meta name=robots content=all><meta name="Robots" content="{value}">{link}')
    in_header = read(link, headers=[("x-robots-tag", "somebot: none"), ("x-robots-tag", value)])
    for page in (in_tag, in_header):
        assert (page.noindex, page.links[0].nofollow, page.nosnippet) == (noindex, nofollow, nosnippet)


def test_only_tags_for_zfse_or_for_all_robots_count(read):
    assert read("<meta name=zfse content=noindex>").noindex
    assert not read("<meta name=googlebot content=noindex><!-- <meta name=robots content=noindex> -->").noindex


def test_sizes_of_scripts_and_styles(read):
    page = read(
        '<script>é=1</script><script type="application/ld+json">{}</script><script src=a.js></script>'
        "<style>p{}</style><link rel=stylesheet href=a.css><link rel=Stylesheet href=b.css><link rel=icon href=i>"
    )
    assert (page.js_bytes, page.scripts, page.css_bytes, page.stylesheets) == (4, 1, 3, 2)


GERMAN = "Wir haben den ganzen Winter damit verbracht, in einem viel zu kurzen Schuppen ein Holzboot zu bauen."
MORE_GERMAN = (
    "Am Ende fehlten genau vierzig Zentimeter, und deshalb musste die Rückwand weichen. Seitdem zieht es dort, "
    "aber das Boot ist fertig geworden. Im Frühjahr wollen wir damit über den See fahren, wenn das Wetter hält."
)
QUOTATION = "The sea and the wind will find the one plank that you fastened in a hurry, and the one that you forgot."
CODE = "def displacement(length, beam):\n    return length * beam * DRAUGHT * BLOCK_COEFFICIENT\n" * 3


@pytest.mark.parametrize(
    ("markup", "declared", "language"),
    [
        (f"<html lang=de-AT><p>{GERMAN}", "de", "de"),
        (f"<p>{GERMAN}", "", "de"),
        (f"<html lang=en><p>{GERMAN}", "en", "de"),
        (f"<html lang='{{{{lang}}}}'><p>{STORY.upper()}", "", "en"),
        ("<html lang=fr><p>Hello there", "fr", "fr"),
        ("<p>冬の間ずっと小屋で木の船を直していました。", "", "ja"),
        ("<p>42", "", ""),
        ("<title>Willkommen bei Roton</title>", "", "de"),
        ("<title>Coming very soon</title>", "", "en"),
        ("<html lang=en><p>Мы всю зиму чинили деревянную лодку в старом сарае.", "en", "ru"),
        (f"<html lang=en><nav>{STORY}</nav><p>겨울 내내 헛간에서 나무 배를 고쳤습니다.", "en", "ko"),
        (f"<html lang=en><p>这个函数用来计算木船的排水量，参数是长度和宽度。<pre>{CODE}</pre>", "en", "zh"),
        (f"<html lang=en><p>この関数は木の船の排水量を計算します。引数は長さと幅です。<pre>{CODE}</pre>", "en", "ja"),
        (f"<html lang=en><p>{STORY} The word for it is 木造船, and the yard is a 造船所. {STORY}", "en", "en"),
        (f"<html lang=en><blockquote>{QUOTATION}</blockquote><p>{GERMAN}<p>{MORE_GERMAN}", "en", "de"),
    ],
)
def test_language_is_declared_unless_missing_or_plainly_wrong(read, markup, declared, language):
    page = read(markup)
    assert (page.declared_lang, page.lang) == (declared, language)


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        ('<meta http-equiv="refresh" content="0; url=/en/">', "https://site.test/en/"),
        ("<META HTTP-EQUIV=Refresh CONTENT=\"2;URL='http://new.test'\">", "http://new.test/"),
        (
            '<base href="/v2/"><meta content="0.5,café?a=1&amp;b" http-equiv=refresh>',
            "https://site.test/v2/caf%C3%A9?a=1&b",
        ),
        ('<meta http-equiv=refresh content="5">', None),
        ('<meta http-equiv=refresh content="0; url=/#top">', None),
        ('<meta http-equiv=refresh content="600; url=/next">', None),
        ('<meta http-equiv=refresh content="0; url=javascript:go()">', None),
        ('<meta http-equiv=refresh content="0; url=http://[">', None),
        ('<noscript><meta http-equiv=refresh content="0; url=/no-js"></noscript>', None),
        ('<!-- <meta http-equiv=refresh content="0; url=/old"> -->', None),
    ],
)
def test_refresh_that_acts_as_a_redirect(markup, target):
    assert refresh_target(Fetch("https://site.test/", 200, [], markup.encode(), 0)) == target


PIECES = (
    "<a href=|<p>|</p>|<b>|</b>|<span>|<nav>|<main>|<footer>|<div class=menu>|<div id=main>|<body id=main>|</div>|<h1>"
    '|<title>|</title>|<svg>|<table>|<noscript>|<frameset>|<script>|</script>|<meta name=description content=|>|"| '
    "|&#x1b;|\x00|\x85|é|//|[|word|<base href=|<select>|<template>|<wbr>"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25), st.binary(max_size=8))
def test_any_markup_gives_printable_text(read, pieces, noise):
    page = read("".join(pieces).encode() + noise, content_type="text/html; charset=utf-8")
    lines = page.text.split("\n")
    for text in (page.title, page.description, page.summary, *lines, *(link.text for link in page.links)):
        assert not any(ord(c) < 32 or 0x7F <= ord(c) < 0xA0 or 0xD800 <= ord(c) < 0xE000 for c in text)


def test_body_is_stored_as_it_was_sent_or_else_compressed():
    body = STORY.encode()
    for gzipped in (b"", gzip.compress(body)):
        packed = pack_fetch(Fetch("https://site.test/", 200, [], body, 0, gzipped=gzipped))
        assert (packed.body == gzipped) == bool(gzipped)
        assert decompress(packed.body) == body
