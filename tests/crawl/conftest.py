import pytest

from testnet.http import Reply


@pytest.fixture
def site(server, as_if_public):
    """A loopback server that has only the pages that a test gives it, and is cached as a public one is."""
    server.default = Reply("Not found", 404)
    return server
