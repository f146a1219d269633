"""Each way of installing, from scratch, ending in a fetch behind a forwarder."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from testnet import ROOT, downloads
from testnet.http import Reply
from testnet.programs import need
from tests.convert.formats import offices

pytestmark = pytest.mark.timeout(600)
PAGE = "# Public page\n\nHello from the origin.\n"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(net, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(downloads.WHEELS))
    return shutil.copytree(ROOT, tmp_path / "a 检出", ignore=shutil.ignore_patterns(".*", "__pycache__"))


def test_the_readmes_first_command(net, checkout):
    first = re.search(r"```sh\n(.+)", (checkout / "README.md").read_text(encoding="utf-8"))[1]
    python, *arguments = shlex.split(first, comments=True)
    assert python == "python"
    with net.mihomo():
        assert run(sys._base_executable, *arguments, cwd=checkout) == PAGE


@pytest.fixture
def pip(tmp_path):
    """Runs pip for a new, empty environment in tmp_path/env."""
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    return lambda *arguments: run(sys.executable, "-m", "pip", "--python", "env/bin/python", *arguments, cwd=tmp_path)


def test_the_wheel(net, checkout, pip, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=checkout)
    pip("install", "--no-compile", *tmp_path.glob("outfetch-*.whl"))
    shutil.rmtree(checkout)
    command = tmp_path / "env/bin/outfetch"
    assert list(tmp_path.glob("env/lib/*/site-packages/outfetch/py.typed"))
    with net.mihomo():
        assert run(command, "https://example.com", cwd=tmp_path) == PAGE
        assert subprocess.run([command, "http://lan.example.com"], capture_output=True).returncode == 3
    assert net.canary.connections == 0

    # As on Windows on Arm, which has no wheel of these.
    pip("uninstall", "--yes", "turbohtml", "quickjs-ng")
    net.origin.routes["/a.txt"] = Reply("Plain text.", content_type="text/plain")
    net.origin.routes["/long"] = Reply("<p>Long enough for a worker." * 30_000)
    (tmp_path / "a.docx").write_bytes(offices.docx(""))
    (tmp_path / "a.pac").write_text("function FindProxyForURL() { return 'DIRECT' }")
    assert run(command, "https://example.com/a.txt", cwd=tmp_path) == "Plain text.\n"
    for package, arguments in [
        ("turbohtml", ["https://example.com"]),
        ("turbohtml", ["https://example.com/long"]),
        ("turbohtml", ["mcp"]),
        ("turbohtml", ["read", "a.docx"]),
        ("quickjs-ng", ["https://example.com/a.txt", "--pac-url", (tmp_path / "a.pac").as_uri()]),
    ]:
        said = subprocess.run([command, *arguments], cwd=tmp_path, input="", capture_output=True, text=True).stderr
        assert f'-m pip install "{package}' in said and "Traceback" not in said, arguments


def test_from_git(net, checkout, pip, tmp_path):
    checkout = checkout.rename(tmp_path / "source")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(need("git"), "-c", "user.name=test", "-c", "user.email=test@example.com", *step, cwd=checkout)
    pip("install", "--no-compile", f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)
    with net.mihomo():
        assert run(tmp_path / "env/bin/outfetch", "https://example.com", cwd=tmp_path) == PAGE
