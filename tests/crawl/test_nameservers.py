import asyncio
import ipaddress
import random
import time
from contextlib import suppress
from pathlib import Path

import dns.exception
import dns.message
import dns.rrset
import uvloop
from dns.rdatatype import RdataType
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.crawl.net.clock import Clock
from zfse.crawl.net.nameservers import Nameservers
from zfse.crawl.net.questions import Question


class SlowResolver(asyncio.DatagramProtocol):
    chance = random.Random(1)

    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, client):
        reply = dns.message.make_response(dns.message.from_wire(data)).to_wire()
        asyncio.get_running_loop().call_later(self.chance.uniform(0, 0.5), self.transport.sendto, reply, client)


def test_an_answer_that_crosses_a_repeated_question_leaks_no_socket():
    def open_files():
        return len(list(Path("/dev/fd").iterdir()))

    async def keep_busy():
        while True:  # Long turns of the loop, as in a crawl, make the crossing likely.
            time.sleep(0.01)
            await asyncio.sleep(0)

    async def ask_many():
        clock, loop = Clock(), asyncio.get_running_loop()
        server, _ = await loop.create_datagram_endpoint(SlowResolver, ("127.0.0.1", 0))
        nameservers = Nameservers([server.get_extra_info("sockname")], clock)
        background, before = asyncio.gather(clock.run(), keep_busy()), open_files()
        answers = await asyncio.gather(*(nameservers.ask("a.test", RdataType.A, [0.1, 0.1, 5]) for _ in range(60)))
        await asyncio.sleep(0.1)
        left_open = open_files() - before
        background.cancel()
        server.close()
        return all(answers), left_open

    assert uvloop.run(ask_many()) == (True, 0)


def answer_to(question, *records):
    answer = dns.message.make_response(dns.message.from_wire(question.wire))
    answer.answer = [dns.rrset.from_text(name, 60, "IN", kind, data) for name, kind, data in records]
    return answer.to_wire()


def test_an_answer_gives_its_addresses_and_the_end_of_its_aliases():
    question = Question("WWW.kites.test", RdataType.A)
    aliases = ("www.kites.test.", "CNAME", "kites.test."), ("kites.test.", "CNAME", "Edge.CDN.test.")
    wire = answer_to(question, *aliases, ("edge.cdn.test.", "A", "192.0.2.1"), ("edge.cdn.test.", "TXT", "x"))
    assert question.is_answered_by(wire) and question.answer_in(wire) == (0, ("192.0.2.1",), "edge.cdn.test")
    assert not question.is_answered_by(question.wire)
    assert not question.is_answered_by(wire.replace(b"www", b"ftp"))


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.integers(2, 80), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_answer_gives_addresses_or_is_ignored(at, cut, noise):
    question = Question("kites.test", RdataType.A)
    wire = answer_to(question, ("kites.test.", "CNAME", "a.test."), ("a.test.", "A", "192.0.2.1"))
    wire = wire[:at] + noise + wire[at + cut :]
    with suppress(dns.exception.DNSException):
        records = question.answer_in(wire).records if question.is_answered_by(wire) else ()
        assert all(map(ipaddress.IPv4Address, records))
