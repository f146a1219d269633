"""How often a search of a whole manual answers, and what it costs beside fetching the same pages one by one.

    apt-get download postgresql-doc-15 python-django-doc debian-handbook apache2-doc sqlite3-doc git-doc \\
        python3.11-doc debian-reference-zh-cn postfix-doc gimp-help-zh-cn python-sqlalchemy-doc
    for deb in *.deb; do dpkg -x $deb manuals; done
    python -m testnet python -m benchmarks.site_search manuals [--only accuracy|cost] [--misses]

The manuals are Debian 12's, served from loopback as static files, with no sitemap or llms.txt. Each search starts at
the front page with max_pages=80, and counts if the answer is in its first 5,000 characters.

The questions in site_questions.tsv are model-labelled. A model was shown paragraphs drawn at random, asked for their
facts in its own words, and quoted a few words of each as the answer; it added three questions each on PostgreSQL and
Django from memory. The first three manuals' questions were written before the search was, and are `tuning` and
`held-out` by turns. No question on the two `other-manuals` was used in tuning. `second` and `third` were written while
the ranking was tuned, so they are not held out. Memory is read from /proc, so the cost needs Linux.
"""

import argparse
import asyncio
import functools
import http.server
import json
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.find import letters, load_keywords, report_replies
from outfetch import Fetcher
from outfetch.client.body import Received

MANUALS = {
    "postgresql": "doc/postgresql-doc-15/html/index.html",
    "django": "doc/python-django-doc/html/index.html",
    "handbook": "doc/debian-handbook/html/zh-CN/index.html",
    "apache": "doc/apache2-doc/manual/en/index.html",
    "sqlite": "doc/sqlite3/index.html",
    "git": "doc/git-doc/index.html",
    "python": "doc/python3.11/html/index.html",
    "reference": "debian-reference/index.zh-cn.html",
    "postfix": "doc/postfix/html/index.html",
    "gimp": "gimp/2.0/help/zh_CN/index.html",
    "sqlalchemy": "doc/python-sqlalchemy-doc/html/index.html",
}
QUESTIONS = Path(__file__).with_name("site_questions.tsv")
COST_QUESTION = "What must be done before a tablespace can be dropped?"
ANSWER_CHARS = 5000


class Files(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        time.sleep(self.server.latency)
        self.server.asked.append(self.path)
        super().do_GET()

    def log_message(self, *_):
        pass


def serve(root):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=root))
    server.latency, server.asked = 0, []
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def fetcher():
    Received.is_private = False  # The manuals stand for public sites, whose pages are cached.
    return Fetcher(allow_hosts=["127.0.0.1"], proxy="none", timeout=300)


async def report_accuracy(origin, show_misses):
    results, replies, keywords = defaultdict(list), defaultdict(list), load_keywords()
    async with fetcher() as client:
        for line in QUESTIONS.read_text(encoding="utf-8").splitlines()[1:]:
            batch, manual, question, answer = line.split("\t")
            page = await client.fetch(f"{origin}/{MANUALS[manual]}", find=question, max_pages=80)
            found = letters(answer) in letters(page.content[:ANSWER_CHARS])
            replies["questions"].append((page, answer))
            if question in keywords:
                page = await client.fetch(f"{origin}/{MANUALS[manual]}", find=keywords[question], max_pages=80)
                replies["Chinese keywords"].append((page, answer))
            for group in (f"{batch}, {manual}", batch, "all"):
                results[group].append(found)
            if show_misses and not found and batch == "tuning":
                print(f"miss: {manual} {question}")
    for group, hits in sorted(results.items()):
        print(f"{group}: {sum(hits)} of {len(hits)} ({statistics.mean(hits):.1%})")
    for name, each in replies.items():
        report_replies(name, each)


async def measured(job):
    """Runs in a process of its own. `job` is a URL and max_pages, or a list of URLs."""
    async with fetcher() as client:
        began = time.perf_counter()
        if isinstance(job, list):
            chars = sum([len((await client.fetch(url)).content) for url in job])
        else:
            chars = len((await client.fetch(**job, find=COST_QUESTION)).content)
        seconds = time.perf_counter() - began
        workers = [pid for task in Path("/proc/self/task").glob("*/children") for pid in task.read_text().split()]
        processes = [Path("/proc", pid) for pid in ("self", *workers)]
        ticks = sum(int(n) for each in processes for n in (each / "stat").read_text().split()[13:15])
        peaks = [int(re.search(r"VmHWM:\s+(\d+)", (each / "status").read_text())[1]) for each in processes]
        return {"s": seconds, "CPU s": ticks / os.sysconf("SC_CLK_TCK"), "MB": sum(peaks) * 1024 / 1e6, "chars": chars}


def in_new_process(job):
    command = [sys.executable, "-m", __spec__.name, "--job"]
    return json.loads(subprocess.run(command, input=json.dumps(job), stdout=subprocess.PIPE, text=True).stdout)


def report_cost(server, origin):
    for pages, latency, rounds in ((80, 0, 3), (800, 0, 1), (80, 0.05, 1)):
        server.latency = latency
        runs = defaultdict(list)
        for _ in range(rounds):
            server.asked.clear()
            job = {"url": f"{origin}/{MANUALS['postgresql']}", "max_pages": pages}
            runs["search"].append(in_new_process(job))
            urls = [origin + path for path in server.asked if path.endswith(".html")]
            assert len(urls) == len(set(urls)) == pages
            runs["one by one"].append(in_new_process(urls))
        for name, each in runs.items():
            figures = (f"{round(statistics.median(run[unit] for run in each), 2):,} {unit}" for unit in each[0])
            print(f"{pages} pages, {latency * 1000:.0f} ms a request, {name}: {', '.join(figures)}", flush=True)


def main():
    if sys.argv[1:] == ["--job"]:
        print(json.dumps(asyncio.run(measured(json.load(sys.stdin)))))
        return
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manuals", type=Path, help="the folder that the packages were unpacked in")
    parser.add_argument("--only", choices=("accuracy", "cost"))
    parser.add_argument("--misses", action="store_true", help="list the tuning questions that were missed")
    arguments = parser.parse_args()
    server = serve(arguments.manuals / "usr/share")
    origin = f"http://127.0.0.1:{server.server_port}"
    if arguments.only != "cost":
        asyncio.run(report_accuracy(origin, arguments.misses))
    if arguments.only != "accuracy":
        report_cost(server, origin)


if __name__ == "__main__":
    main()
