"""Calls and characters until a question's answer appears, beside mcp-server-fetch and Harness's stock tool.

    python -m benchmarks.jobs FOLDER [--show TEXT]

FOLDER holds wcxb-dev, multilingual-dev and records-dev (see docs/benchmarks.md). The other pages come from Debian 12's
packages, which `apt-get download` puts in the cache. Each is served at its own URL, in the sealed network.

The jobs in jobs.tsv are model-labelled. Pages were drawn at random within each kind, and a passage at a random depth of
each. A model asked for a fact of that passage in its own words, took keywords from its question, and quoted a few words
as the answer. A page is long if its labelled text, or else its plain text, has 20,000 characters.

Each side has default settings, and does what its tool's description and replies say, until the answer is in a reply:

    outfetch           `find` with the keywords, then with the question; then the page from its top, part by part
    question only      the same without the keywords, since their writer had seen the passage
    mcp-server-fetch   the page from its top, part by part, unless the reply is a PDF's bytes
    Harness, stock     one call, since it takes only a URL. No other tool reads the file in which it leaves the rest.

Whole replies count, and tool descriptions do not. mcp-server-fetch extracts with Readability.js where Node is
installed, and keeps far more of a page where it is not, so it runs both ways. This needs npm.
"""

import argparse
import asyncio
import csv
import math
import mimetypes
import re
import shutil
import statistics
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from mcp import Client, StdioServerParameters, stdio_client

from benchmarks import corpus
from benchmarks.find import letters
from benchmarks.mcp_calls import PEER_BIN, install_peer, outfetch_server
from benchmarks.served_pages import Site
from testnet import CACHE, ORIGIN, downloads, harness
from testnet.http import Reply

JOBS = Path(__file__).with_name("jobs.tsv")
PACKAGES = CACHE / "debian-packages"
OURS, QUESTION_ONLY = "outfetch", "question only"
PEER, PEER_WITHOUT_NODE, STOCK = OTHERS = ("mcp-server-fetch", "mcp-server-fetch, no Node", "Harness, stock")
MOST_CALLS = 100
# The peer converts a page again for each part, at up to ten seconds a time. Keeping the result changes no reply.
START_PEER = """
import functools
from mcp_server_fetch import main, server
server.extract_content_from_html = functools.cache(server.extract_content_from_html)
main()
"""


class Job(NamedTuple):
    kind: str
    length: str
    source: str
    """A set and a page's id, or a Debian package and a path under usr/share."""
    question: str
    keywords: str
    answer: str


class Outcome(NamedTuple):
    is_answered: bool
    replies: list[str]

    @property
    def calls(self):
        return len(self.replies) if self.is_answered else math.inf

    @property
    def chars(self):
        return sum(map(len, self.replies)) if self.is_answered else math.inf

    def __str__(self):
        return f"{len(self.replies):3} {sum(map(len, self.replies)):7,}{' ' if self.is_answered else '!'}"


def load_jobs():
    with JOBS.open(encoding="utf-8", newline="") as lines:
        return [Job(**row) for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)]


def unpack(package, folder):
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["apt-get", "-qq", "-oAPT::Sandbox::User=root", "download", package], cwd=scratch, check=True)
        subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), folder], check=True)


def download(jobs):
    install_peer()
    # The peer would install these at its first call, and take a jsdom that needs the newest Node.
    [scripts] = PEER_BIN.parent.glob("lib/*/site-packages/readabilipy/javascript")
    if not (scripts / "node_modules").exists():
        options = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(["npm", "install", *options, "@mozilla/readability@0.6", "jsdom@26"], cwd=scripts, check=True)
    harness.prepare()
    PACKAGES.mkdir(exist_ok=True)
    for package in {job.source.partition(":")[0] for job in jobs if "-dev:" not in job.source}:
        downloads.once(PACKAGES / package, partial(unpack, package))


def serve(jobs, site, folder):
    """Each job's URL."""
    others = [page for name in ("multilingual", "records") for page in corpus.load(folder / f"{name}-dev.jsonl.xz")]
    pages = {str(page["id"]): page for page in site.pages + others}
    urls, served = {}, {}
    for job in jobs:
        origin, _, name = job.source.partition(":")
        if origin.endswith("-dev"):
            url, reply = pages[name]["url"] or f"https://example.org/{name}", Reply(pages[name]["html"])
        else:
            content_type = mimetypes.guess_type(name)[0] + ("" if name.endswith(".pdf") else "; charset=utf-8")
            body = (PACKAGES / origin / "usr/share" / name).read_bytes()
            url, reply = f"https://example.org/{name}", Reply(body, content_type=content_type)
        urls[job], parts = url, urlsplit(url)
        served[parts.hostname, parts.path] = reply
        site.world.dns.records[parts.hostname] = [ORIGIN]
    site.world.origin.default = lambda request: served.get((request.host, request.path), Reply(status=404))
    return urls


async def call(client, tool, **arguments):
    return "".join(block.text for block in (await client.call_tool(tool, arguments)).content)


async def with_outfetch(client, url, searches):
    """Like each policy, it yields a reply and the page's text in it."""

    async def fetch(**arguments):
        reply = await call(client, "web_fetch", url=url, **arguments)
        content = re.search(r'<untrusted-page (id="\w+")>\n(.*)\n</untrusted-page \1>', reply, re.DOTALL)
        return reply, content[2] if content else ""

    for search in searches:
        yield await fetch(find=search)
    yield (part := await fetch())
    while start := re.search(r"call again with start=(\d+)", part[0]):
        yield (part := await fetch(start=int(start[1])))


async def with_peer(client, url):
    start = 0
    while start is not None:
        reply = await call(client, "fetch", url=url, start_index=start)
        content, _, rest = reply.partition(f"Contents of {url}:\n")[2].partition("\n\n<error>Content truncated.")
        yield reply, content
        start = int(re.search(r"\d+", rest)[0]) if rest and not content.startswith("%PDF") else None


async def with_stock(host, url):
    reply = (await asyncio.to_thread(host.fetch, url)).text
    yield reply, reply


async def until_answered(job, policy):
    replies, read = [], ""
    async for reply, content in policy:
        replies.append(reply)
        # Joined, since a part may end inside the answer.
        read += content
        if letters(job.answer) in letters(read):
            return Outcome(True, replies)
        if len(replies) == MOST_CALLS:
            break
    return Outcome(False, replies)


def peer_server(path, authority):
    arguments, env = ["-c", START_PEER, "--ignore-robots-txt"], {"PATH": str(path), "SSL_CERT_FILE": authority}
    server = StdioServerParameters(command=str(PEER_BIN / "python"), args=arguments, env=env)
    return stdio_client(server, subprocess.DEVNULL)


async def run(urls, site):
    authority = str(site.world.authority.file)
    outcomes = defaultdict(dict)
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.Harness(harness.NEWEST, Path(folder, "home"), env={"NODE_EXTRA_CA_CERTS": authority}) as host,
    ):
        async with (
            Client(outfetch_server()) as ours,
            Client(outfetch_server()) as ours_again,
            Client(peer_server(Path(shutil.which("node")).parent, authority)) as theirs,
            Client(peer_server(PEER_BIN, authority)) as theirs_without_node,
        ):
            print("Calls and characters, with ! for no answer:", "; ".join([OURS, QUESTION_ONLY, *OTHERS]))
            for job, url in urls.items():
                policies = {
                    OURS: with_outfetch(ours, url, [job.keywords, job.question]),
                    QUESTION_ONLY: with_outfetch(ours_again, url, [job.question]),
                    PEER: with_peer(theirs, url),
                    PEER_WITHOUT_NODE: with_peer(theirs_without_node, url),
                    STOCK: with_stock(host, url),
                }
                row = await asyncio.gather(*(until_answered(job, policy) for policy in policies.values()))
                for side, outcome in zip(policies, row, strict=True):
                    outcomes[side][job] = outcome
                print(*row, f"{job.kind:8}{job.length:6}{job.source.rpartition('/')[2]}", flush=True)
    return outcomes


def report(outcomes):
    """A job with no answer counts as the dearest. Ratios are over the jobs that the other side answered."""
    jobs = list(outcomes[OURS])
    print(f"\n{len(jobs)} jobs, {sum(job.length == 'long' for job in jobs)} on long pages")
    for side, results in outcomes.items():
        calls = [outcome.calls for outcome in results.values()]
        print(
            f"{side:26} answered {sum(map(math.isfinite, calls))}, in one call {calls.count(1)}, "
            f"within two {sum(count <= 2 for count in calls)}"
        )
    for other in OTHERS:
        for length in ("long", "short"):
            chosen = [job for job in jobs if job.length == length and outcomes[other][job].is_answered]
            for side in (OURS, QUESTION_ONLY) if chosen else ():
                ours, theirs = ([outcomes[each][job].chars for job in chosen] for each in (side, other))
                ratio = statistics.median(our / their for our, their in zip(ours, theirs, strict=True))
                print(
                    f"{len(chosen)} {length} pages that {other} answered: median {statistics.median(theirs):,.0f} "
                    f"characters; {side} {statistics.median(ours):,.0f}; median ratio {ratio:.3f}"
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", metavar="TEXT", help="run the jobs whose source has this, and print our replies")
    options = parser.parse_args()
    jobs = [job for job in load_jobs() if (options.show or "") in job.source]
    download(jobs)
    site = Site(options.folder / "wcxb-dev.jsonl.xz")
    outcomes = asyncio.run(run(serve(jobs, site, options.folder), site))
    if options.show:
        print(*(reply for outcome in outcomes[OURS].values() for reply in outcome.replies), sep="\n\n=====\n")
    report(outcomes)


if __name__ == "__main__":
    main()
