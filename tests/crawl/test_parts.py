"""The crawler's rules that need no server."""

import asyncio
import pickle
import random
from collections import Counter, defaultdict
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse import ConfigError, Domain, Rejected
from zfse.crawl.net import robots
from zfse.crawl.net.addresses import AddressRules, literal, read_parked
from zfse.crawl.net.encodings import decoded
from zfse.crawl.net.response import Response
from zfse.crawl.net.scheduler import Scheduler
from zfse.crawl.net.urls import Url
from zfse.crawl.net.visit import begin
from zfse.reports import Job, JobKind, Unchanged

quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("", True),
        ("\ufeffUser-agent: *\nDisallow: /", False),
        ("User-agent: *\rDisallow: /\r", False),
        ("USER-AGENT : ZFSE/1.0 # us\r\nDISALLOW:/", False),
        ("User-agent: * and all\nDisallow: /", False),
        ("User-agent: zf\nUser-agent: mozilla\nUser-agent: zfse-news\nDisallow: /", True),
        ("User-agent: *\nCrawl-delay: 9\nNoise: x\n\nUser-agent: other\nDisallow: /", False),
        ("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nUser-agent: zfse\nDisallow:", True),
        ("User-agent: zfse\nDisallow: /a\nUser-agent: b\nAllow: /\nUser-agent: zfse\nDisallow: /", False),
        ("User-agent: *\nDisallow: /\nAllow: /$", True),
        ("User-agent: *\nDisallow: /\nAllow: /", True),
        ("User-agent: *\nDisallow: *", False),
        ("User-agent: *\nDisallow: /*?", True),
        ("User-agent: *\n# off\u2028Disallow: /", True),
        ("User-agent: *\nDisallow: /x\u2028Disallow: /", True),
        ("Disallow: /", True),
        pytest.param("User-agent: *\n" + "Disallow: /*\n" * 200 + "Allow: /*$", True, id="many rules"),
        pytest.param("User-agent: *\n".ljust(robots.READ_LIMIT - 12, "#") + "\nDisallow: /admin", True, id="cut rule"),
    ],
)
def test_robots_verdict_on_the_home_page(text, allowed):
    assert robots.parse(text.encode()[: robots.READ_LIMIT]).allows("/") is allowed


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("User-agent: *\nContent-Signal: search=yes,ai-train=no", []),
        ("User-agent: *\ncontent-signal: ai-input=no , Search = No # mine", ["/", "/blog/a"]),
        ("User-agent: *\nContent-Signal: ai-search=no, research=no, search=nobody", []),
        ("Content-Signal: search=no\nUser-agent: *\nAllow: /", ["/", "/blog/a"]),
        ("User-agent: other\nContent-Signal: search=no\nUser-agent: *\nAllow: /", []),
        ("User-agent: *\nContent-Usage: search=n\n\nUser-agent: zfse\nAllow: /", []),
        ("User-agent: zfse\nContent-Usage: /blog/ train-ai=n, search=n", ["/blog/a"]),
        ("User-agent: *\nContent-Usage: search=n\nContent-Usage: /blog/ search=y", ["/"]),
        ("User-agent: *\nContent-Usage: search=n\nContent-Signal: search=yes", ["/", "/blog/a"]),
    ],
)
def test_signals_about_search(text, refused):
    rules = pickle.loads(pickle.dumps(robots.parse(text.encode())))
    assert [path for path in ("/", "/blog/a") if not rules.allows_search(path)] == refused


def test_the_longest_robots_rule_wins():
    rules = robots.parse("User-agent: *\nDisallow: /a\nAllow: /a/b\nDisallow: /*.pdf$\nDisallow: /é".encode())
    paths = ["/a", "/a/b/c", "/x.pdf", "/x.pdf?y", "/%C3%A9"]
    assert [path for path in paths if rules.allows(path)] == ["/a/b/c", "/x.pdf?y"]


@pytest.mark.parametrize(("value", "seconds"), [("2.5", 2.5), ("1e9", 86_400), ("-1", 0), ("nan", 0), ("soon", 0)])
def test_crawl_delay(value, seconds):
    text = f"User-agent: *\nCrawl-delay: 7\nDisallow:\nUser-agent: zfse\nCrawl-delay: {value}"
    assert robots.parse(text.encode()).crawl_delay == seconds


def test_the_robots_cache_forgets_what_was_used_least():
    cache, rules = robots.Cache(), robots.Rules("Disallow: /x\n" * 10_000)
    for number in range(100):
        cache.put(f"https://{number}.test", rules)
        assert cache.get("https://0.test") is rules
    assert cache.get("https://1.test") is None


NOT_PUBLIC = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.99 192.168.1.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 fec0::1 ff0e::1"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_addresses_that_are_not_public(address):
    with pytest.raises(Rejected) as refusal:
        AddressRules([]).usable("a.test", [address])
    assert refusal.value.outcome == "private_address"


def test_only_the_public_ones_of_mixed_addresses_are_used():
    mixed = ["10.0.0.1", "::ffff:9.9.9.9", "2620:fe::9", "64:ff9b::909:909"]
    assert AddressRules([]).usable("a.test", mixed) == ["9.9.9.9", *mixed[2:]]
    assert literal("admin.localhost") == "127.0.0.1"


def test_a_site_is_parked_only_if_all_its_addresses_are(tmp_path):
    rules = AddressRules([], read_parked(tmp_path))
    with pytest.raises(Rejected) as refusal:
        rules.usable("a.test", ["91.195.241.7"])
    assert refusal.value.outcome == "parked_address"
    assert rules.usable("a.test", ["91.195.241.7", "9.9.9.9"])
    assert all(rules.usable("a.test", [cdn]) for cdn in ("104.26.6.37", "172.67.70.191", "13.225.0.1"))


def test_a_wrong_line_in_the_parking_list_is_named(tmp_path):
    (tmp_path / "parked_addresses.txt").write_text("# ours\n192.0.2.300\n")
    with pytest.raises(ConfigError, match=r"parked_addresses.txt, line 2: \"192.0.2.300\""):
        read_parked(tmp_path)


@pytest.mark.parametrize("location", ["//a.test:25/", "//a.test:0/", "ftp://a.test/", "/" + "x" * 9_000, "http://"])
def test_targets_that_are_not_followed(location):
    with pytest.raises(Rejected):
        Url("https", "a.test").follow(location)


@quick
@given(st.lists(st.sampled_from([*"/\\:@#?[]. %\r\n\0é\udcff", "http:", "//", "xn--a", "0x7f", "b.test"])).map("".join))
def test_any_location_gives_a_clean_request_or_a_refusal(location):
    with suppress(Rejected):
        url = Url("https", "xn--a.test").follow(location)
        assert all(" " < character <= "~" for character in str(url))
        assert Url.parse(str(url)) == url


@quick
@given(st.sampled_from(["gzip", "deflate", "br", "zstd", "br, gzip"]), st.binary(max_size=60))
def test_any_body_is_decoded_within_the_limit_or_refused(encoding, body):
    for start in (b"", b"\x1f\x8b\x08\0\0\0\0\0\0\3", b"\x28\xb5\x2f\xfd"):
        with suppress(Rejected):
            assert len(decoded(start + body, encoding, 30)) <= 30


HEADER_LINES = [b"Content-Length: 5", b"Content-Length: x", b"A b : \xff", b"\tfolded", b"Connection: upgrade", b":"]


@quick
@given(st.lists(st.sampled_from(HEADER_LINES)), st.sampled_from([b"\r\n", b"\n"]), st.integers(1, 40))
def test_a_response_is_read_however_it_is_split_and_whatever_its_headers(lines, end, size):
    wire = end.join([b"HTTP/1.1 200 OK", *lines, b"", b"hello"])
    with closing(asyncio.new_event_loop()) as loop:
        response = Response(loop, 100)
        for start in range(0, len(wire), size):
            response.feed(wire[start : start + size])
        response.end()
    assert (response.status, response.body, response.complete) == (200, b"hello", True)


@quick
@given(
    st.lists(st.tuples(st.binary(min_size=1, max_size=20), *[st.sampled_from([b"\r\n", b"\n"])] * 2), max_size=5),
    st.sampled_from([b"", b" ", b";name=value"]),
    st.sampled_from([b"0\r\n\r\n", b"0\n\n", b"00\r\nExpires: 0\r\n\r\n"]),
    st.integers(1, 40),
)
def test_chunks_are_read_however_they_are_split_and_their_lines_end(chunks, extension, last, size):
    wire = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    wire += b"".join(b"%X%s%s%s%s" % (len(data), extension, first, data, second) for data, first, second in chunks)
    wire += last
    with closing(asyncio.new_event_loop()) as loop:
        response = Response(loop, 1_000)
        for start in range(0, len(wire), size):
            assert not response.complete
            response.feed(wire[start : start + size])
    assert (response.body, response.complete) == (b"".join(data for data, _, _ in chunks), True)


def test_a_visit_can_travel():
    visit = begin(Job(Domain("a.test"), JobKind.PAGE, "https://a.test/page"), "https")
    visit.rules[visit.url.origin] = robots.parse(b"User-agent: *\nDisallow: /page\nCrawl-delay: 3")
    copy = pickle.loads(pickle.dumps(visit))
    assert (copy.target, copy.report(Unchanged()).crawl_delay) == (visit.url, 3)
    assert not copy.rules["https://a.test"].allows("/page")


def test_the_scheduler_keeps_its_limits_and_each_address_its_order_with_little_in_memory(tmp_path):
    rng, added, taken, running = random.Random(1), defaultdict(list), defaultdict(list), []
    with closing(Scheduler(10, 3, tmp_path)) as scheduler:
        for number in range(20_000):
            if number < 5_000:
                scheduler.add(address := rng.choice(["crowded"] * 50 + list("abcdefg")), number)
                added[address].append(number)
            while admitted := scheduler.take():
                running.append(admitted[0])
                taken[admitted[0]].append(admitted[1])
            at_once = Counter(running)
            assert len(running) <= 10
            assert max(at_once.values(), default=0) <= 3
            assert len(running) == 10 or all(at_once[a] == 3 for a in added if len(taken[a]) < len(added[a]))
            assert scheduler.in_memory < 200
            if running and number % 2:
                scheduler.release(running.pop(rng.randrange(len(running))))
    assert taken == added
