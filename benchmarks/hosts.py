"""A fetch from a new host and from a known one, beside another build of outfetch, in the sealed network.

    python -m benchmarks.hosts PATH/TO/OTHER/python

Each build keeps one Fetcher in a process of its own, and they take turns to fetch 100 KB over https, unconverted.
"""

import argparse
import contextlib
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile

from testnet import ORIGIN, forwarders, seal
from testnet.http import Reply
from testnet.world import World

WARM_UP, FETCHES = 10, 200
# For each URL on its input, prints the CPU time and the wall time of the fetch.
CLIENT = """
import asyncio, sys, time, outfetch
async def main():
    async with outfetch.Fetcher(cache_seconds=0) as fetcher:
        for url in sys.stdin:
            cpu, wall = time.process_time(), time.perf_counter()
            assert len((await fetcher.fetch(url.strip(), format="raw")).content) == 100_000
            print(time.process_time() - cpu, time.perf_counter() - wall, flush=True)
asyncio.run(main())
"""


def new_hosts(world):
    for number in itertools.count():
        host = f"site{number}.example.org"
        world.dns.records[host] = [ORIGIN]
        world.authority.context(host, http2=True)  # Issued now, so that the handshake does not wait for it.
        yield host


def compare(label, clients, hosts):
    times, chance = [[] for _ in clients], random.Random(0)
    for _ in range(WARM_UP + FETCHES):
        for client, taken in chance.sample(list(zip(clients, times, strict=True)), len(clients)):
            print(f"https://{next(hosts)}/", file=client.stdin, flush=True)
            taken.append([float(seconds) * 1000 for seconds in client.stdout.readline().split()])
    ours, theirs = ([statistics.median(column) for column in zip(*each[WARM_UP:], strict=True)] for each in times)
    cells = [f"{mine:.2f} / {other:.2f} ms = {mine / other:.2f}x" for mine, other in zip(ours, theirs, strict=True)]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python that has the other build installed")
    pythons = [sys.executable, parser.parse_args().python]
    forwarders.prepare()
    seal.enter()
    world = World()
    world.origin.default = Reply("<p>One more line</p>" * 5000)
    unseen = new_hosts(world)
    print("| This build / the other, median | CPU time | Wall time |\n|---|--:|--:|")
    networks = {
        "direct": contextlib.nullcontext(),
        "behind mihomo": world.mihomo(),
        "behind the router's mihomo": world.mihomo(router=True),
    }
    for network, forwarder in networks.items():
        with forwarder, tempfile.NamedTemporaryFile() as empty, contextlib.ExitStack() as running:
            environment = {"PATH": os.environ["PATH"], "OUTFETCH_CONFIG": empty.name, **world.env}
            options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": environment}
            clients = [running.enter_context(subprocess.Popen([each, "-c", CLIENT], **options)) for each in pythons]
            compare(f"A known host, {network}", clients, itertools.repeat("example.com"))
            compare(f"A new host, {network}", clients, unseen)


if __name__ == "__main__":
    main()
