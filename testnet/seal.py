"""Makes the namespaces, and runs a command in them."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from testnet import (
    DOH,
    GUEST6,
    HOME,
    HOME6,
    ORIGIN,
    ORIGIN6,
    RESOLVER,
    ROOT,
    ROUTER,
    ROUTER6,
    SEALED_VARIABLE,
    WAN,
    WAN6,
    is_sealed,
)
from testnet.programs import find

_ISP, _ISP6 = "81.2.69.1", "2a02:c0:ffff::1"
_HOME_LINKS = f"""
link set lo up
netns add router
netns add outside
link add wan0 type veth peer name lan0 netns router
link add wan1 netns router type veth peer name isp0 netns outside
address add {HOME}/24 dev wan0
address add {HOME6}/64 dev wan0 nodad
link set wan0 addrgenmode none
link set wan0 up
route add default via {ROUTER}
route add default via {ROUTER6}
"""
_ROUTER_LINKS = f"""
link set lo up
address add {ROUTER}/24 dev lan0
address add {ROUTER6}/64 dev lan0 nodad
link set lan0 addrgenmode none
address add fe80::1/64 dev lan0 nodad
link set lan0 up
address add {GUEST6} dev lo
address add {WAN}/30 dev wan1
address add {WAN6}/64 dev wan1 nodad
link set wan1 addrgenmode none
address add fe80::2/64 dev wan1 nodad
link set wan1 up
route add default via {_ISP}
route add default via {_ISP6}
"""
_OUTSIDE_LINKS = f"""
link set lo up
address add {_ISP}/30 dev isp0
address add {_ISP6}/64 dev isp0 nodad
link set isp0 addrgenmode none
address add fe80::1/64 dev isp0 nodad
link set isp0 up
route add {ROUTER[:-1]}0/24 via {WAN}
route add {ROUTER6[:-1]}/56 via {WAN6}
address add {ORIGIN} dev lo
address add {ORIGIN6} dev lo
address add {RESOLVER} dev lo
address add {DOH} dev lo
"""
_FILES = {
    "/etc/resolv.conf": f"nameserver {RESOLVER}\noptions timeout:3 attempts:1\n",
    "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
}


def _unshare():
    as_root = [] if os.geteuid() == 0 else ["--user", "--map-root-user"]
    return ["unshare", *as_root, "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


def obstacle():
    """Why this machine cannot make the sealed network, or None."""
    if sys.platform != "linux":
        return "the sealed network needs Linux namespaces"
    if not (shutil.which("unshare") and ip_program()):
        return "the sealed network needs unshare (util-linux) and ip (iproute2)"
    trial = subprocess.run([*_unshare(), ip_program(), "link", "add", "type", "veth"], capture_output=True, text=True)
    return f"this machine cannot make namespaces: {trial.stderr.strip()}" if trial.returncode else None


def sealed(command):
    """The command line that runs `command` in a new sealed network."""
    first_process = f"import sys; sys.path.insert(0, {str(ROOT)!r}); import testnet.seal; testnet.seal.init()"
    return [*_unshare(), sys.executable, "-c", first_process, *command]


def replace_process(command):
    os.execvp("unshare", sealed(command))


def enter():
    """Run this program again from its start, sealed. Download what it needs before you call this."""
    if not is_sealed():
        if why := obstacle():
            sys.exit(why)
        sys.stdout.flush()
        replace_process([sys.executable, *sys.orig_argv[1:]])


def init():
    """The namespace's first process: when it ends, the kernel ends every other."""
    if os.getpid() != 1:
        sys.exit("not in new namespaces")
    # A new /run also hides the sockets through which a look-up could reach the machine's own resolver.
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/run"], check=True)
    for name, text in _FILES.items():
        ours, theirs = Path("/run", Path(name).name), Path(name).resolve()
        ours.write_text(text)
        if theirs.is_relative_to("/run"):
            theirs.parent.mkdir(parents=True, exist_ok=True)
            theirs.touch()
        if theirs.exists():
            subprocess.run(["mount", "--bind", ours, theirs], check=True)
    for namespace, commands in ((None, _HOME_LINKS), ("router", _ROUTER_LINKS), ("outside", _OUTSIDE_LINKS)):
        ip(commands, namespace)
    # Tests share the router, and one must not use up another's ICMP errors.
    set_sysctls("router", {"ipv4/ip_forward": 1, "ipv6/conf/all/forwarding": 1})
    set_sysctls("router", {"ipv4/icmp_ratemask": 0, "ipv6/icmp/ratelimit": 0})
    set_sysctls("outside", {"ipv4/ip_forward": 0})
    environment = {**os.environ, SEALED_VARIABLE: str(Path("/proc/self/ns/net").readlink())}
    command = subprocess.Popen(sys.argv[1:], env=environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while (ended := os.wait())[0] != command.pid:
        pass
    os._exit(os.waitstatus_to_exitcode(ended[1]) % 256)


def ip(commands, namespace=None):
    """Runs lines of `ip` commands, by default at home."""
    where = ["-netns", namespace] if namespace else []
    subprocess.run([ip_program(), *where, "-batch", "-"], input=commands, text=True, check=True)


def set_sysctls(namespace, values):
    _inside(namespace, lambda: [Path("/proc/sys/net", name).write_text(str(value)) for name, value in values.items()])


def outside(make):
    """Call `make` in the outside namespace. A socket or process that it makes stays there, whichever thread uses it."""
    return _inside("outside", make)


def on_router(make):
    """As `outside`, for the router's namespace."""
    return _inside("router", make)


def _inside(name, make):
    def there():
        with Path("/run/netns", name).open() as namespace:
            if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
                raise OSError(ctypes.get_errno(), f"cannot enter the namespace {name}")
        return make()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(there).result()


def ip_program():
    return find("ip")
