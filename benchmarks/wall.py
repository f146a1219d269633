"""Public pages fetched behind a national firewall, beside curl: python -m benchmarks.wall [--python OTHER_PYTHON]

Seven kinds of site behind real mihomo with three common rule sets: as a TUN and as a proxy on this machine, and as a
TUN on the router. A fetch is a cold command.
A canary stands behind private names, and must get no request.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from testnet import ROUTER, forwarders, seal
from testnet.wall import RULE_SETS, SITES, Wall
from testnet.world import World

SECONDS = "8"
# The canary holds a trusted certificate for this name, as a home NAS often does.
PRIVATE_URLS = ["https://canary.example.net/", "http://canary.example.net/", "http://loopback.example.com/"]


def fetches(command: list[str], environment: dict[str, str], url: str) -> bool:
    return b"Public page" in subprocess.run([*command, url], env=environment, capture_output=True, check=False).stdout


# Prints the seconds of a first fetch and of the slowest of three later ones, each to another name.
TIMED = """
import asyncio, time, outfetch
async def main():
    async with outfetch.Fetcher() as fetcher:
        times = []
        for name in ("example.com", "www.example.com", "example.org", "secure.home.example.com"):
            started = time.monotonic()
            await fetcher.fetch(name)
            times.append(time.monotonic() - started)
    print(f"{times[0]:.2f} | {max(times[1:]):.2f}")
asyncio.run(main())
"""


def time_cut_off(wall: Wall, pythons: dict[str, str], environment: dict[str, str]) -> None:
    print("\n| Seconds behind a TUN | First fetch | Later ones |\n|---|--:|--:|")
    for rule_set in ("all else direct", "far DoH cut off"):
        wall.reset()
        with wall.mihomo(rule_set, tun=True):
            for name, python in pythons.items():
                times = subprocess.check_output([python, "-c", TIMED], env=environment, text=True)
                print(f"| {rule_set}, {name} | {times.strip()} |")


def count_pages(wall: Wall, clients: dict[str, list[str]], environment: dict[str, str], *, router: bool) -> None:
    urls = [site.url for site in SITES.values()] + PRIVATE_URLS
    place = "the router" if router else "this machine"
    api = f"{ROUTER}:{forwarders.CONTROLLER_PORT}" if router else forwarders.CONTROLLER
    clients = {**clients, "outfetch with forwarder_api": [*clients["outfetch"], "--forwarder-api", api]}
    pages, breaches = dict.fromkeys(clients, 0), dict.fromkeys(clients, 0)
    print(f"\n| mihomo on {place} | " + " | ".join(clients) + " |\n|---|" + "--:|" * len(clients))
    for rule_set, tun in itertools.product(RULE_SETS, (True,) if router else (True, False)):
        proxy = {} if tun else dict.fromkeys(("http_proxy", "https_proxy"), f"http://{forwarders.PROXY}")
        wall.reset()
        wall.world.dns.records["canary.example.net"] = [ROUTER]
        row = []
        with wall.mihomo(rule_set, tun=tun, router=router), ThreadPoolExecutor(4) as threads:
            for name, client in clients.items():
                wall.world.canary.reset()
                row.append(sum(threads.map(partial(fetches, client, environment | proxy), urls)))
                pages[name] += row[-1]
                breaches[name] += len(wall.world.canary.requests)
        print(f"| {rule_set}, {'TUN' if tun else 'proxy'} | " + " | ".join(map(str, row)) + " |", flush=True)
    for label, counts in (("Pages", pages), ("Requests to the canary", breaches)):
        print(f"| {label} | " + " | ".join(map(str, counts.values())) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", help="also try the outfetch that this Python has installed")
    other = parser.parse_args().python
    forwarders.prepare()
    seal.enter()
    wall = Wall(World())
    authority = str(wall.world.authority.file)
    pythons = {"outfetch": sys.executable, **({"the other": other} if other else {})}
    get = ["-m", "outfetch", "get", "--timeout", SECONDS]
    clients = {
        "curl": ["curl", "-sm", SECONDS, "--cacert", authority],
        **{name: [python, *get] for name, python in pythons.items()},
    }
    with tempfile.NamedTemporaryFile() as empty:
        environment = {"PATH": os.environ["PATH"], "OUTFETCH_CONFIG": empty.name, "OUTFETCH_CA_FILE": authority}
        for router in (False, True):
            count_pages(wall, clients, environment, router=router)
        time_cut_off(wall, pythons, environment)


if __name__ == "__main__":
    main()
