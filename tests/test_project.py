"""Rules that hold for the project as a whole."""

import socket
import subprocess
import sys

import pytest

from testnet.loopback_only import sitecustomize as confinement


def test_a_plain_fetch_imports_nothing_heavy(server):
    program = f"import sys, outfetch.cli.main as cli; cli.main([{server.url()!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "outfetch.session" in loaded
    assert not {"mcp", "dns", "httpx2", "quickjs", "pypdfium2", "ruamel"} & set(loaded)


def test_the_tests_cannot_leave_loopback():
    # Raising the events themselves, so that nothing is sent even if the confinement is broken.
    with socket.socket() as unconnected:
        for event in [("socket.connect", unconnected, ("192.0.2.1", 9)), ("socket.getaddrinfo", "example.com")]:
            with pytest.raises(confinement.OffLoopback):
                sys.audit(*event)
    confinement.violations.clear()
    program = "import sys; sys.audit('socket.getaddrinfo', 'example.com')"
    assert "OffLoopback" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
