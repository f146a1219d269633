import asyncio
import subprocess
from contextlib import asynccontextmanager
from ipaddress import ip_address

import pytest

from outfetch.proxy import sources
from outfetch.proxy.config import Detected
from outfetch.proxy.router import Router
from outfetch.settings.schema import Settings
from outfetch.urls.url import parse_url
from testnet.programs import need


@pytest.fixture(autouse=True)
def blank_desktop(isolated, monkeypatch, tmp_path):
    """Detection is on, and finds a desktop whose settings are files in this test's own folder."""
    for name in ("OUTFETCH_PROXY", "XDG_CURRENT_DESKTOP", "REQUEST_METHOD"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "desktop"
    folder.mkdir()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(folder / "defaults"))
    monkeypatch.setenv("GSETTINGS_BACKEND", "keyfile")
    return folder


@pytest.fixture
def gsettings():
    need("gsettings")

    def set_keys(child="", **values):
        for key, value in values.items():
            schema = f"org.gnome.system.proxy.{child}".rstrip(".")
            subprocess.run(["gsettings", "set", schema, key.replace("_", "-"), str(value)], check=True)

    return set_keys


class System:
    def __init__(self):
        self.detected = Detected()
        self.reads = 0

    def read(self, platform):
        self.reads += 1
        return self.detected


@pytest.fixture
def system(monkeypatch):
    """Stands in for the operating system's settings."""
    system = System()
    monkeypatch.setattr(sources, "read_system", system.read)
    return system


class Offline:
    """What a Router is given in place of a network."""

    def __init__(self):
        self.files = {}
        self.records = {}
        self.own = ["127.0.0.1", "192.168.1.20"]
        self.downloads = []
        self.lookups = []

    async def download(self, url, max_bytes):
        self.downloads.append(url)
        body = self.files[url]
        if isinstance(body, Exception):
            raise body
        return body.encode() if isinstance(body, str) else body

    async def resolve(self, name):
        self.lookups.append(name)
        answer = self.records.get(name, [])
        if isinstance(answer, Exception):
            raise answer
        return [ip_address(address) for address in (await answer() if callable(answer) else answer)]

    def router(self, settings):
        return Router(
            settings,
            download=self.download,
            resolve=self.resolve,
            own_addresses=lambda: [ip_address(address) for address in self.own],
        )

    @asynccontextmanager
    async def routing(self, **settings):
        """Yields a function from a URL to its routes, as text."""
        router = self.router(Settings.load(settings))

        async def routes(url):
            return "; ".join(str(route or "direct") for route in await router.routes(parse_url(url)))

        try:
            yield routes
        finally:
            await router.aclose()

    def routes(self, *urls, **settings):
        async def ask():
            async with self.routing(**settings) as routes:
                return [await routes(url) for url in urls]

        return asyncio.run(ask())


@pytest.fixture
def offline(system):
    return Offline()
