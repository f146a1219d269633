"""How often the page that was meant is among the suggestions for a wrong URL.

    apt-get download python3.11-doc postgresql-doc-15 python-django-doc git-doc apache2-doc sqlite3-doc \\
        python-sqlalchemy-doc cmake-doc postfix-doc
    for deb in *.deb; do dpkg -x $deb manuals; done
    python -m testnet python -m benchmarks.suggestions manuals [--misses] [--only MANUAL...]

Each of Debian 12's manuals is served from loopback under the path that its own site uses: once as it is, and once with
a sitemap at the root. The folders above a manual have one link, to its front page. No folder is listed, and the 404
page has no links. Every guess starts with no list or page in the cache.

The guesses in wrong_urls.tsv are model-labelled. A model wrote each, and the page that it meant, from memory. The
SQLAlchemy and Postfix manuals were not used in tuning. SQLite and CMake were held out at first, and each scored about
20% with no sitemap until the search opened one more kind of page, so a manual of a new shape may do as badly.
"""

import argparse
import asyncio
import csv
import http.server
import statistics
import threading
import time
from collections import defaultdict
from pathlib import Path

from outfetch import Fetcher

MANUALS = {
    "python": ("python3.11/html", "/3.11/"),
    "postgresql": ("postgresql-doc-15/html", "/docs/15/"),
    "django": ("python-django-doc/html", "/en/3.2/"),
    "git": ("git-doc", "/docs/"),
    "apache": ("apache2-doc/manual/en", "/docs/2.4/"),
    "sqlite": ("sqlite3", "/"),
    "sqlalchemy": ("python-sqlalchemy-doc/html", "/en/14/"),
    "cmake": ("cmake-data/html", "/cmake/help/v3.25/"),
    "postfix": ("postfix/html", "/"),
}
HELD_OUT = ("sqlalchemy", "postfix")
GUESSES = Path(__file__).with_name("wrong_urls.tsv")


class Manual(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.body()
        self.send_response(200 if body else 404)
        body = body or b"<title>Not found</title><h1>Not found</h1>"
        self.send_header("Content-Type", "application/xml" if body.startswith(b"<urlset") else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def body(self):
        server, path = self.server, self.path
        if path == "/sitemap.xml":
            return server.sitemap
        if path.startswith(server.prefix):
            file = server.folder / (path.removeprefix(server.prefix) + "index.html" * path.endswith("/"))
            return file.read_bytes() if file.is_file() else None
        above = path.endswith("/") and server.prefix.startswith(path)
        return f'<title>Home</title><a href="{server.prefix}">Documentation</a>'.encode() if above else None

    def log_message(self, *_):
        pass


def serve(folder, prefix, with_sitemap):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Manual)
    server.origin = f"http://127.0.0.1:{server.server_port}"
    urls = (f"{server.origin}{prefix}{file.relative_to(folder).as_posix()}" for file in sorted(folder.rglob("*.html")))
    sitemap = f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>".encode()
    server.folder, server.prefix, server.sitemap, server.asked = folder, prefix, with_sitemap and sitemap, []
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


async def report(root, manuals, with_sitemap, show_misses):
    places, requests, seconds = defaultdict(list), [], []
    guesses = list(csv.DictReader(GUESSES.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    for manual in manuals:
        folder, prefix = MANUALS[manual]
        server = serve(root / folder, prefix, with_sitemap)
        for guess in (guess for guess in guesses if guess["manual"] == manual):
            server.asked.clear()
            async with Fetcher(allow_hosts=["127.0.0.1"], proxy="none") as fetcher:
                began = time.perf_counter()
                page = await fetcher.fetch(server.origin + guess["wrong"])
                seconds.append(time.perf_counter() - began)
            assert page.status == 404
            requests.append(len(server.asked) - 1)
            found = [url.removeprefix(server.origin).removesuffix("index.html") for url in page.suggestions]
            right = guess["right"].removesuffix("index.html")
            place = found.index(right) + 1 if right in found else 0
            for group in (manual, "held out" if manual in HELD_OUT else "tuning", f"kind: {guess['kind']}", "all"):
                places[group].append(place)
            if show_misses and not place and manual not in HELD_OUT:
                print(f"miss: {guess['wrong']} in {seconds[-1]:.1f} s\n  gave {found}\n  asked {server.asked[2:]}")
        server.shutdown()
    print("With a sitemap" if with_sitemap else "With no sitemap")
    for group, each in sorted(places.items()):
        hits = sum(map(bool, each))
        print(f"  {group}: {hits} of {len(each)} ({hits / len(each):.0%}), first for {each.count(1)}")
    print(f"  requests: median {statistics.median(requests):g}, most {max(requests)}")
    print(f"  seconds: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manuals", type=Path, help="the folder that the packages were unpacked in")
    parser.add_argument("--only", nargs="+", choices=MANUALS, default=list(MANUALS), metavar="MANUAL")
    parser.add_argument("--misses", action="store_true", help="list the tuning guesses that were missed")
    arguments = parser.parse_args()
    for with_sitemap in (False, True):
        asyncio.run(report(arguments.manuals / "usr/share/doc", arguments.only, with_sitemap, arguments.misses))


if __name__ == "__main__":
    main()
