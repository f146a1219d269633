import json

import pytest

from outfetch.excerpts.excerpt import Query
from testnet import ORIGIN
from testnet.http import PAGE, Reply


class Sites:
    """Stands in for several hosts. A URL with no reply of its own is a web page, or on an API's host a 404."""

    def __init__(self, lab):
        self.lab = lab
        self._replies = {}
        lab.origin.default = self._answer

    def serve(self, url, reply):
        """`reply` is a Reply, a value to send as JSON, or a function from the request to either."""
        host, _, path = url.removeprefix("https://").partition("/")
        self.lab.dns.records[host] = [ORIGIN]
        self._replies[host, f"/{path}"] = reply

    def _answer(self, request):
        missing = Reply('{"message": "Not Found"}', 404) if request.host.startswith(("api.", "raw.")) else Reply(PAGE)
        reply = self._replies.get((request.host, request.path), missing)
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(json.dumps(reply), content_type="application/json")

    async def fetch(self, url, format="markdown", **settings):
        self.lab.dns.records[url.removeprefix("https://").partition("/")[0]] = [ORIGIN]
        async with self.lab.session(render="off", **settings) as session:
            return await session.page(url, Query(format=format))

    async def reads_the_page_itself(self, url, **more):
        return "Hello from the origin" in (await self.fetch(url, **more)).content

    @property
    def asked(self):
        return [request.host + request.target for request in self.lab.origin.requests]


@pytest.fixture
def sites(lab):
    return Sites(lab)
