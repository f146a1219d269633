"""Keeps every test off the real network, and gives the tests their servers.

Where Linux can make namespaces, the run moves into the sealed network (see testnet), or each worker of a parallel run
into its own. Tests marked `sealed` or with the `net` or `wine` fixture need it.
All other tests, and the Python processes that they start, are confined to loopback.
An `async def` test runs in an event loop of its own.
"""

import asyncio
import inspect
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import testnet
from testnet import forwarders, seal
from testnet.http import Authority, Server, listener
from testnet.loopback_only import sitecustomize as confinement
from testnet.scripted import ScriptedNetwork

OBSTACLE = pytest.StashKey()
collect_ignore = ["real_clients", "wine"]  # .ci/full and .ci/windows name these folders.


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.stash[OBSTACLE] = obstacle = None if testnet.is_sealed() else seal.obstacle() or forwarders.obstacle()
    if obstacle or testnet.is_sealed() or config.option.help or config.option.version:
        return
    from testnet import downloads

    capture = config.pluginmanager.getplugin("capturemanager")
    with capture.global_and_fixture_disabled():
        downloads.prepare()
    if not config.getoption("tx", None):
        capture.stop_global_capturing()
        seal.enter()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config, specs):
    """Starts each parallel worker in a sealed network of its own, since the servers there have fixed addresses."""
    if not config.stash[OBSTACLE]:
        for spec in specs:
            spec.python = shlex.join(seal.sealed([sys.executable]))


def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"net", "wine"} & set(item.fixturenames):
            item.add_marker(pytest.mark.sealed)
        if item.get_closest_marker("sealed") and config.stash[OBSTACLE]:
            item.add_marker(pytest.mark.skip(reason=config.stash[OBSTACLE]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failing_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failing_if_skipped((yield))


def _failing_if_skipped(report):
    if report.skipped and os.environ.get("TESTS_MUST_RUN"):
        report.outcome, report.longrepr = "failed", f"a skip is a failure here: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    confinement.active = not (item.get_closest_marker("sealed") and testnet.is_sealed())


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """None of the developer's settings or proxies; outside the sealed network, no probe, DoH or system proxy."""
    for name in list(os.environ):
        if name.upper().startswith("OUTFETCH_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("config")
    (folder / "empty.toml").touch()
    monkeypatch.setenv("OUTFETCH_CONFIG", str(folder / "empty.toml"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    if confinement.active:
        monkeypatch.setenv("OUTFETCH_PROBE_DOMAIN", "")
        monkeypatch.setenv("OUTFETCH_DOH_URLS", "")
        monkeypatch.setenv("OUTFETCH_PROXY", "none")
        monkeypatch.setenv("PYTHONPATH", str(Path(confinement.__file__).parent), prepend=os.pathsep)
    confinement.violations.clear()
    yield
    assert not confinement.violations


@pytest.fixture(scope="session")
def world():
    from testnet.world import World

    return World()


@pytest.fixture
def net(world, monkeypatch):
    """The sealed network's servers (testnet.world.World), as new, with `net.env` set."""
    world.reset()
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    return world


@pytest.fixture(scope="session")
def authority():
    return Authority()


@pytest.fixture
def lab(authority):
    """A scripted resolver and connector (testnet.scripted.ScriptedNetwork)."""
    network = ScriptedNetwork(authority)
    yield network
    network.close()


@pytest.fixture
def server(monkeypatch):
    """A loopback server (testnet.http.Server) at `server.url(path)`, which OUTFETCH_ALLOW_HOSTS lets in."""
    server = Server()
    server.listen(listener("127.0.0.1"))
    monkeypatch.setenv("OUTFETCH_ALLOW_HOSTS", f"127.0.0.1:{server.port}")
    yield server
    server.close()


@pytest.fixture
def as_if_public(monkeypatch):
    """Has this process cache the loopback server's pages, which it otherwise does only for a public host."""
    monkeypatch.setattr("outfetch.client.body.Received.is_private", False)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A Harness home that does not exist yet."""
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh 家"))
    return tmp_path / "dsh 家"


@pytest.fixture
def cli():
    """Runs the real command, and returns the finished process with its output as text."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "outfetch", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, timeout=60, **{"encoding": "utf-8", **options})

    return run
