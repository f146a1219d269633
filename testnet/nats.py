"""What may stand between a machine and the internet without being a forwarder that it knows of."""

import contextlib
import os
import subprocess

from testnet import forwarders, is_sealed, seal
from testnet.programs import need

_REDIRECT_PORT = 7892


@contextlib.contextmanager
def firewall(rules):
    """The router with these chains of nftables."""
    assert is_sealed()

    def nft(text):
        seal.on_router(lambda: subprocess.run([need("nft"), "-f", "-"], input=text, text=True, check=True))

    nft(f"table inet test {{\n{rules}\n}}")
    try:
        yield
    finally:
        nft("delete table inet test")


@contextlib.contextmanager
def transparent_proxy(match="", **config):
    """mihomo on the router, to which the firewall redirects the LAN's connections that `match`. DNS stays real."""
    rule = f'iifname "lan0" fib daddr type != local meta l4proto tcp {match} redirect to :{_REDIRECT_PORT}'
    with (
        forwarders.mihomo(tun=False, router=True, **{"redir-port": _REDIRECT_PORT}, **config),
        firewall(f"chain redirecting {{ type nat hook prerouting priority -100; {rule}; }}"),
    ):
        yield


@contextlib.contextmanager
def limited_icmp():
    """The router sends a host one ICMP error a second after a burst of six, as Linux does by default."""
    seal.set_sysctls("router", {"ipv4/icmp_ratemask": 6168})
    try:
        yield
    finally:
        seal.set_sysctls("router", {"ipv4/icmp_ratemask": 0})


@contextlib.contextmanager
def user_space_nat():
    """A rootless container's network, behind slirp4netns. Yields the start of a command line that runs in it."""
    assert is_sealed()
    program, (ready, signal) = need("slirp4netns"), os.pipe()
    with subprocess.Popen(
        ["unshare", "--net", "sh", "-c", "echo; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as container:
        container.stdout.readline()
        command = [program, "--configure", f"--ready-fd={signal}", str(container.pid), "tap0"]
        with subprocess.Popen(command, pass_fds=[signal], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as nat:
            try:
                os.close(signal)
                assert os.read(ready, 1), "slirp4netns did not start"
                yield ["nsenter", f"--net=/proc/{container.pid}/ns/net"]
            finally:
                os.close(ready)
                nat.kill()
