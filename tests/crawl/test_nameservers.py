import asyncio
import random
import time
from pathlib import Path

import dns.message
import uvloop
from dns.rdatatype import RdataType

from zfse.crawl.net.clock import Clock
from zfse.crawl.net.nameservers import Nameservers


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
