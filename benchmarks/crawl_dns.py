"""How many healthy names a crawl loses behind a resolver that is short of capacity, in the sealed lab.

usage: python benchmarks/crawl_dns.py [defaults] [shipped] [limited] [--names 10000]

  defaults  the real Unbound at its defaults, with one delegation in twenty silent
  shipped   the same with deploy/unbound/unbound.conf
  limited   a resolver that answers cached names, but only 100 new ones a second

The names lead to an address that zfse may not connect to, so only DNS is measured. It needs `unbound`, and what
benchmarks/lab/README.md lists.
"""

import argparse
import asyncio
import json
import random
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from measure import LAB, ZFSE, measure, new_workspace, scratch_folder

SHIPPED = Path(__file__).resolve().parents[1] / "deploy" / "unbound" / "unbound.conf"
RESOLVER, ROOT, REGISTRY, PROVIDER = "127.0.0.53", "127.70.0.1", "127.70.0.2", "127.70.0.3"
SILENT = "127.71"  # Each silent delegation has an address of its own, whose packets are dropped.
PRIVATE = "127.0.0.1"
A, NS, SOA = 1, 2, 6
AUTHORITATIVE, REFERRAL, RECURSIVE, NXDOMAIN = 0x8400, 0x8000, 0x8180, 3
NEW_NAMES_A_SECOND = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["defaults", "shipped", "limited"])
    parser.add_argument("--names", type=int, default=10_000)
    parser.add_argument("--zfse", help="another zfse command to measure")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.inside:
        with scratch_folder(None) as folder:
            return crawl(args.inside, args.names, [args.zfse] if args.zfse else ZFSE, folder)
    for part in args.parts:
        command = [sys.executable, __file__, *sys.argv[1:], "--inside", part]
        subprocess.run([LAB / "lab", "--profile", "empty", "--pages", ".", "--", *command], check=True)
    return None


def crawl(part, count, zfse, folder):
    chance = random.Random(1)
    names = sorted({f"n{chance.getrandbits(48):x}.test" for _ in range(count)})
    silent = {name: f"{SILENT}.{n // 250}.{n % 250 + 1}" for n, name in enumerate(chance.sample(names, count // 20))}
    world = World(set(names), silent)
    workspace = new_workspace(folder / "workspace")
    (workspace / "config.toml").write_text("[General]\n")
    (workspace / "zone-files" / "test.txt").write_text("".join(f"{name}\n" for name in names))
    with ExitStack() as stack:
        if part == "limited":
            serve({RESOLVER: world.limited_resolver})
        else:
            serve({ROOT: world.root, REGISTRY: world.registry, PROVIDER: world.provider})
            start_unbound(stack, folder, SHIPPED.read_text() if part == "shipped" else "")
        cost = measure([*zfse, "run"], cwd=workspace)
    outcomes = json.loads(measure([*zfse, "status", "--json"], cwd=workspace).output)["outcomes"]
    healthy = len(names) - len(silent)
    lost = healthy - outcomes.get("private_address", 0)
    print(f"{part}: {lost:,} of {healthy:,} healthy names lost, in {cost.seconds:.0f} s. {outcomes}")


def start_unbound(stack, folder, settings):
    rule = f"table ip dns {{ chain input {{ type filter hook input priority 0; ip daddr {SILENT}.0.0/16 drop; }}; }}"
    subprocess.run(["nft", "-f", "-"], input=rule, text=True, check=True)
    (folder / "root.hints").write_text(f". 3600 NS root.\nroot. 3600 A {ROOT}\n")
    (folder / "unbound.conf").write_text(f"""{settings.replace("interface: 0.0.0.0", "")}
server:
    interface: {RESOLVER}
    root-hints: "{folder}/root.hints"
    do-not-query-localhost: no
    local-zone: "test." nodefault
    username: ""
    use-syslog: no
""")
    unbound = stack.enter_context(subprocess.Popen(["unbound", "-d", "-p", "-c", folder / "unbound.conf"]))
    stack.callback(unbound.terminate)
    time.sleep(1)


class World:
    """Each server gives its flags and three sections, or None to stay silent."""

    def __init__(self, names, silent):
        self.names, self.silent = names, silent
        self.cached = {"", "test"}
        self.allowance, self.counted_at = 0.0, 0.0

    def root(self, name, kind):
        if name.endswith("test"):
            return referral("test", "nic.test", REGISTRY)
        if (name, kind) == ("", NS):
            return AUTHORITATIVE, [record("", NS, wire("root"))], [], [address("root", ROOT)]
        return (AUTHORITATIVE, [address(name, ROOT)], [], []) if (name, kind) == ("root", A) else denial("", True)

    def registry(self, name, kind):
        domain = ".".join(name.split(".")[-2:])
        if domain in self.names:
            return referral(domain, f"ns.{domain}", self.silent.get(domain, PROVIDER))
        return denial("test", name in ("test", "nic.test"))

    def provider(self, name, kind):
        if kind == A:
            return AUTHORITATIVE, [address(name, PROVIDER if name.startswith("ns.") else PRIVATE)], [], []
        return denial(".".join(name.split(".")[-2:]), True)

    def limited_resolver(self, name, kind):
        if name not in self.cached:
            now = time.monotonic()
            self.allowance = min(self.allowance + (now - self.counted_at) * NEW_NAMES_A_SECOND, NEW_NAMES_A_SECOND)
            self.counted_at = now
            if self.allowance < 1:
                return None
            self.allowance -= 1
        if name in self.silent:
            return None
        self.cached.add(name)
        if name in self.names:
            return RECURSIVE, [address(name, PRIVATE)] * (kind == A), [], []
        return (RECURSIVE, [record("", NS, wire("root"))], [], []) if not name else (RECURSIVE | NXDOMAIN, [], [], [])


def wire(name):
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".") if label) + b"\0"


def record(name, kind, data):
    return wire(name) + struct.pack(">2HIH", kind, 1, 3600, len(data)) + data


def address(name, at):
    return record(name, A, socket.inet_aton(at))


def referral(zone, server, at):
    return REFERRAL, [], [record(zone, NS, wire(server))], [address(server, at)]


def denial(zone, name_exists):
    soa = record(zone, SOA, wire("root") * 2 + struct.pack(">5I", 1, 900, 900, 900, 900))
    return AUTHORITATIVE | (0 if name_exists else NXDOMAIN), [], [soa], []


class Server(asyncio.DatagramProtocol):
    """It packs its own messages, since a DNS library would be slower than the crawl."""

    def __init__(self, answer):
        self.answer = answer

    def connection_made(self, transport):
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 24)

    def datagram_received(self, query, client):
        labels, at = [], 12
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode().lower())
            at += size + 1
        if found := self.answer(".".join(labels), int.from_bytes(query[at + 1 : at + 3])):
            flags, *sections = found
            head = query[:2] + struct.pack(">5H", flags, 1, *map(len, sections)) + query[12 : at + 5]
            reply = head + b"".join(entry for section in sections for entry in section)
            asyncio.get_running_loop().call_later(0.02, self.transport.sendto, reply, client)


def serve(answers):
    loop = asyncio.new_event_loop()
    for at, answer in answers.items():
        loop.run_until_complete(loop.create_datagram_endpoint(lambda answer=answer: Server(answer), (at, 53)))
    threading.Thread(target=loop.run_forever, daemon=True).start()


if __name__ == "__main__":
    main()
