import pytest

from testnet.http import Reply


@pytest.fixture
def site(server):
    """A loopback server that has only the pages that a test gives it."""
    server.default = Reply("Not found", 404)
    return server
