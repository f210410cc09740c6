"""How fast, and in how much memory, `zfse run --until zones` loads a zone with the default config.

    python benchmarks/zones.py [load] [change] [large] [--work DIR]

load    a zone of 5 million lines, against a bare loop that splits and groups them
change  1% of a zone of 2 million domains changes
large   `status`, `why` and a resumed `run` on a zone ten times as large as the first: 20 million domains
"""

import argparse
import json
import os
import random
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from measure import ZFSE, measure, new_workspace, report

LINES_PER_DOMAIN = 2.425
LOAD = [*ZFSE, "run", "--until", "zones"]
BARE_LOOP = """
import sys
def group(path):
    domains, owner, hosts = 0, None, []
    for line in open(path):
        fields = line.split()
        if fields[3] == "ns":
            if fields[0] != owner:
                domains, owner, hosts = domains + 1, fields[0], []
            hosts.append(fields[4])
    return domains
print(group(sys.argv[1]))
"""


def nameservers(rng):
    """A few large providers, a long tail of small ones, and some sets that no other domain shares."""
    kind = rng.random()
    if kind < 0.04:
        return [f"ns{n}.sedoparking.com" for n in (1, 2)]
    if kind < 0.07:
        return [f"ns-{rng.randrange(512)}.clouddns.{tld}" for tld in ("com", "net", "org", "co.uk")]
    provider = int(20_000 ** (rng.random() ** 2))
    return [f"ns{n}.dnsprovider{provider}.com" for n in range(1, 5 if provider % 12 == 0 else 3)]


def write_zone(path, domains, changed=0.0):
    """A zone in the layout of CZDS. Of a share `changed`, a third each is dropped, added and moved."""
    rng, editor = random.Random(1), random.Random(2)
    soa = f"test.\t900\tin\tsoa\ta.nic.test. hostmaster.nic.test. {2 if changed else 1} 1800 900 604800 900\n"
    prefixes = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)]
    endings = ["".join(rng.choices(ascii_lowercase, k=rng.randint(0, 8))) for _ in range(5_000)]
    draft = path.with_suffix(".part")
    with draft.open("w") as out:
        out.write(soa)
        for number in range(domains):
            block, rest = divmod(number * len(prefixes), domains)
            label = f"{prefixes[block]}{rest // len(prefixes):05x}{rng.choice(endings)}"
            names, hosts, signed = [f"{label}.test"], nameservers(rng), rng.random() < 0.07
            if changed and (edit := editor.random() / changed) < 1:
                names = [] if edit < 1 / 3 else [*names, f"{label}x.test"] if edit < 2 / 3 else names
                hosts = hosts if edit < 2 / 3 else ["ns1.moved.com", "ns2.moved.com"]
            for name in names:
                if signed:
                    out.write(f"{name}.\t3600\tin\tds\t2371 13 2 {'4F7A012D' * 8}\n")
                out.writelines(f"{name}.\t3600\tin\tns\t{host}.\n" for host in hosts)
                if signed:
                    out.write(f"{name}.\t3600\tin\trrsig\tDS 8 2 3600 20250916 20250826 8148 test. {'Kkdc' * 43}\n")
                    out.write(f"{label}hash.test.\t900\tin\tnsec3\t1 1 0 - 01331RA3DHT205EBAM4V8CGB4SVJ8KKG NS DS\n")
                    out.write(f"{label}hash.test.\t900\tin\trrsig\tNSEC3 8 2 900 20250916 8148 test. {'Twcc' * 43}\n")
        out.write(soa)
    draft.replace(path)


def zone(work, domains, changed=0.0):
    path = work / f"zone-{domains}-{changed}.txt"
    if not path.exists():
        write_zone(path, domains, changed)
    return path


def place(file, workspace):
    link = workspace / "zone-files" / "test.txt"
    link.unlink(missing_ok=True)
    link.symlink_to(file)


def first_load(work, file, core):
    shutil.rmtree(work / "workspace", ignore_errors=True)
    workspace = new_workspace(work / "workspace")
    place(file, workspace)
    return workspace, measure(LOAD, cwd=workspace, core=core)


def load(work, options):
    file = zone(work, round(options.lines / LINES_PER_DOMAIN))
    bare, loads = [], []
    for _ in range(options.repeat):
        bare.append(measure([sys.executable, "-c", BARE_LOOP, file], core=options.core))
        workspace, cost = first_load(work, file, options.core)
        loads.append(cost)
    domains = json.loads(measure([*ZFSE, "status", "--json"], cwd=workspace).output)["domains"]
    assert domains == int(bare[0].output), "zfse and the bare loop count different domains"
    with file.open("rb") as lines:
        print(f"{sum(1 for _ in lines):,} lines, {domains:,} domains")
    theirs, ours = (min(costs, key=lambda cost: cost.seconds) for costs in (bare, loads))
    report("bare loop", theirs.seconds, "s")
    report("zfse", ours.seconds, "s")
    report("  times the bare loop", ours.seconds / theirs.seconds)
    report("  the same in CPU time, as on a single core", ours.cpu_seconds / theirs.cpu_seconds)
    report("peak memory", loads[0].peak_mb, "MB")
    report("store, per domain", (workspace / "cache" / "crawl.db").stat().st_size / domains, "bytes")
    return loads[0].peak_mb


def change(work, options):
    workspace, first = first_load(work, zone(work, options.domains), options.core)
    # As if everything had been crawled, so that what is due afterwards is due to the change alone.
    with sqlite3.connect(workspace / "cache" / "crawl.db") as db:
        db.execute("UPDATE sites SET visited_at = 1, due = 1 << 40 WHERE active")
    place(zone(work, options.domains, 0.01), workspace)
    second = measure(LOAD, cwd=workspace, core=options.core)
    report(f"first load of {options.domains:,} domains", first.seconds, "s")
    report("load of a 1% change", second.seconds, "s")
    report("  CPU time as a share of the first load's", second.cpu_seconds / first.cpu_seconds)
    due = db.execute("SELECT count(*) FROM sites WHERE active AND due < 1 << 40").fetchone()[0]
    report("due afterwards (a third of the change is dropped names)", 100 * due / options.domains, "%")
    db.close()


def large(work, options, smaller_peak):
    domains = round(10 * options.lines / LINES_PER_DOMAIN)
    file = zone(work, domains)
    workspace, cost = first_load(work, file, options.core)
    report(f"load of {domains:,} domains", cost.seconds, "s")
    report("peak memory", cost.peak_mb, "MB")
    if smaller_peak:
        report("  times the peak for a tenth of the zone", round(cost.peak_mb / smaller_peak, 2))
    with file.open() as lines:
        name = [next(lines) for _ in range(2)][1].split()[0]
    for command in (["status"], ["why", name], ["zones", "list"], LOAD[len(ZFSE) :]):
        report(f"zfse {' '.join(command)}", measure([*ZFSE, *command], cwd=workspace).seconds, "s")
    report("zfse run, until its first packet", first_packet(workspace), "s")


def first_packet(workspace):
    """Seconds until a resumed crawl asks its resolver something. That is a socket here, which never answers."""
    with socket.socket(type=socket.SOCK_DGRAM) as resolver:
        resolver.bind(("127.0.0.1", 0))
        resolver.settimeout(60)
        env = os.environ | {"ZFSE_DNS_SERVERS": f"127.0.0.1:{resolver.getsockname()[1]}"}
        started = time.perf_counter()
        with subprocess.Popen([*ZFSE, "run"], cwd=workspace, env=env, stderr=subprocess.DEVNULL) as process:
            try:
                resolver.recv(512)
                return time.perf_counter() - started
            finally:
                process.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["load", "change", "large"])
    parser.add_argument("--lines", type=int, default=5_000_000, help="of the zone for `load`")
    parser.add_argument("--domains", type=int, default=2_000_000, help="of the zone for `change`")
    parser.add_argument("--repeat", type=int, default=3, help="runs of `load`, of which the quickest counts")
    parser.add_argument("--core", type=int, help="run on this core alone")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "zfse-bench", "zones"))
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    peak = load(work, options) if "load" in options.parts else None
    if "change" in options.parts:
        change(work, options)
    if "large" in options.parts:
        large(work, options, peak)
    shutil.rmtree(work / "workspace", ignore_errors=True)


if __name__ == "__main__":
    main()
