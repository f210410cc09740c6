"""The resolver of the test web, with the faults that real ones have."""

import asyncio
import time

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset


class Resolver(asyncio.DatagramProtocol):
    """A fault is "silent" or the name of an rcode, such as "SERVFAIL"."""

    def __init__(self):
        self.records = {}  # name: its addresses, another name (an alias), or a fault
        self.fault = None  # for every question
        self.limit = None  # questions a second
        self.cache = None  # if a set, the names in it are exempt from the limit, and answered ones are added
        self.wildcard = []  # addresses that unknown names get in turn
        self.over_limit = "silent"
        self.questions = []  # (name, type)
        self.turned_away = 0
        self._second, self._asked = 0, 0

    async def start(self, address):
        loop = asyncio.get_running_loop()
        self._transport, _ = await loop.create_datagram_endpoint(lambda: self, (address, 0))
        self.port = self._transport.get_extra_info("sockname")[1]

    def close(self):
        self._transport.close()

    def datagram_received(self, data, client):
        query = dns.message.from_wire(data)
        reply = dns.message.make_response(query, recursion_available=True)
        question = query.question[0]
        name, kind = question.name.to_text(omit_final_dot=True).lower(), dns.rdatatype.to_text(question.rdtype)
        self.questions.append((name, kind))
        fault = self.fault or self._throttled(name) or self._fill(reply, name, kind)
        if fault != "silent":
            reply.set_rcode(dns.rcode.from_text(fault or "NOERROR"))
            self._transport.sendto(reply.to_wire(), client)

    def _throttled(self, name):
        if self.cache is not None and (name in self.cache or name == "."):
            return None
        second = int(time.monotonic())
        self._second, self._asked = second, self._asked + 1 if second == self._second else 1
        if self.limit and self._asked > self.limit:
            self.turned_away += 1
            return self.over_limit
        if self.cache is not None:
            self.cache.add(name)
        return None

    def _fill(self, reply, name, kind):
        found = self.records.get(name)
        if name == ".":
            if kind == "NS":
                reply.answer.append(dns.rrset.from_text(".", 60, "IN", "NS", "root.test."))
        elif found is None and self.wildcard:
            if kind == "A":
                address = self.wildcard[len(self.questions) % len(self.wildcard)]
                reply.answer.append(dns.rrset.from_text(f"{name}.", 60, "IN", "A", address))
        elif found is None:
            return None if f"www.{name}" in self.records else "NXDOMAIN"
        elif isinstance(found, str):
            if "." not in found:
                return found
            reply.answer.append(dns.rrset.from_text(f"{name}.", 60, "IN", "CNAME", f"{found}."))
            return self._fill(reply, found, kind)
        elif kind == "NS":
            reply.answer.append(dns.rrset.from_text(f"{name}.", 60, "IN", "NS", "ns1.dns.example."))
        elif addresses := [address for address in found if kind == ("AAAA" if ":" in address else "A")]:
            reply.answer.append(dns.rrset.from_text(f"{name}.", 60, "IN", kind, *addresses))
        return None
