"""Pages for the tests of crawls."""

import re

from testnet.http import Reply

FACT = "The lighthouse keeper is paid ninety crowns."
QUESTION = "What is the lighthouse keeper paid?"
FILLER = "The harbour office keeps a ledger of the boats that pass, and the clerk reads it every evening."
LISTS = ("robots.txt", "llms.txt", "sitemap.xml")


def page(*links, text=FILLER, title="Harbour", **options):
    """Each link is an href, or an href and its text."""
    anchors = "".join('<a href="{}">{}</a> '.format(*((link, "next") if type(link) is str else link)) for link in links)
    return Reply(f"<title>{title}</title><nav>{anchors}</nav><main><h1>{title}</h1><p>{text}</p></main>", **options)


def plain(text, **options):
    return Reply(text, content_type="text/plain", **options)


def sitemap(*urls, kind="urlset"):
    return f"<?xml version='1.0'?><{kind}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{kind}>".encode()


def xml(body):
    return Reply(body, content_type="application/xml")


def pages_asked(server):
    return [request.target for request in server.requests if not request.path.endswith(LISTS)]


def counts(result):
    """How many pages the note says were read, failed, forbidden and left."""
    found = re.search(r"(\d+) read.*? (\d+) failed.*? (\d+) forbidden.*? (\d+) left", " ".join(result.notes))
    return tuple(map(int, found.groups()))
