"""A browser runs only in the sealed network, so every fixture here that leads to one needs `net`."""

import contextlib
import json
import subprocess
import tempfile
from pathlib import Path

import pytest

import outfetch
from testnet import apps, is_sealed
from testnet.http import Reply

# Where Chromium, Chrome and Edge look for a company's policies.
POLICY_FOLDERS = {"chromium": "/etc/chromium", "google": "/etc/opt/chrome", "microsoft": "/etc/opt/edge"}


@pytest.fixture
def browser(net):
    """The installed browser's path."""
    return apps.browser() or pytest.skip("needs chromium")


@pytest.fixture
def temporary(monkeypatch):
    """The folder that profiles go to. Unlike tmp_path, an unprivileged browser can enter it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


@pytest.fixture
def render(net, browser):
    """`await render(html)` serves a page at https://example.com/, and fetches it with a browser."""

    async def fetch(html, url="https://example.com/", format="markdown", **settings):
        net.origin.routes["/"] = Reply(f"<!doctype html><body>{html}") if isinstance(html, str) else html
        async with outfetch.Fetcher(render="always", **settings) as fetcher:
            return await fetcher.fetch(url, format)

    return fetch


@pytest.fixture
def policy(browser):
    """`policy(Name=value)` sets the browser's policies, on a file system that only the sealed namespace sees."""
    folder = Path(POLICY_FOLDERS.get(browser.name.partition("-")[0], "/none"))
    if not folder.is_dir():
        pytest.skip("needs a browser with a policy folder, such as Debian's chromium")
    assert is_sealed()
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    with contextlib.ExitStack() as stack:
        stack.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
        (folder / "policies/managed").mkdir(parents=True)
        yield lambda **policies: (folder / "policies/managed/test.json").write_text(json.dumps(policies))
