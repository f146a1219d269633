"""Real proxies, in the sealed network, on loopback or on the router. Each is a context manager that yields its URL.

None has a rule against private addresses, so only the guard stands between a test and the canaries.
"""

import contextlib
import functools
import socket
import tempfile
from pathlib import Path

from testnet import RESOLVER, ROUTER, forwarders, is_sealed
from testnet.forwarders import MIXED_PORT, listening, wait_until
from testnet.names import Zone
from testnet.programs import need

USER, PASSWORD = "ann", "hunter2"
SQUID_PORT, SQUID_TLS_PORT, SOCKS_PORT, TINYPROXY_PORT = 3128, 3129, 1080, 8888

_PASSWORD_HASH = "$apr1$outfetch$HdC8UCjA/7YpWhAWFSMoL."  # openssl passwd -apr1
_RESOLV_CONF = Path("/run/resolv.conf")
_LOCAL_RESOLVER = "127.0.0.53"
# A proxy keeps the outside's DNS when local_dns changes this machine's, and squid's shared memory ends with it.
_APART = 'mount --bind resolv.conf /etc/resolv.conf && mount -t tmpfs tmpfs /dev/shm && exec "$@"'


@contextlib.contextmanager
def _running(command, port, files, router=False):
    assert is_sealed()
    program = need(command[0])
    # Squid will not stay root, and where root is the only user that is mapped, it has no other to become.
    only_root = Path("/proc/self/uid_map").read_text().split()[2:] == ["1"]
    as_user = ["unshare", "--map-user=1", "--map-group=1"] if only_root else []
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        Path(folder).chmod(0o755)
        for name, text in {"resolv.conf": f"nameserver {RESOLVER}\n", **files}.items():
            Path(folder, name).write_text(text.replace("FOLDER", folder))
            Path(folder, name).chmod(0o644)
        apart = ["unshare", "--mount", "sh", "-c", _APART, "sh", *as_user]
        process = forwarders.start([*apart, program, *command[1:]], router=router, cwd=folder, stdout=log, stderr=log)
        try:
            wait_until(
                lambda: process.poll() is not None or listening(port, ROUTER if router else "127.0.0.1"), command[0]
            )
            assert process.poll() is None, Path(log.name).read_text()
            yield
        finally:
            process.kill()
            process.wait()


@contextlib.contextmanager
def squid(*, tls=None, scheme="basic", connect_ports="443", names_only=False, router=False):
    """It wants a password, and as Debian ships it, will CONNECT only to port 443. `tls` is an http.Authority.

    With `names_only` it refuses addresses, as some companies' proxies do.
    """
    host = ROUTER if router else "127.0.0.1"
    helper = {"basic": "basic_ncsa_auth FOLDER/users", "ntlm": "ntlm_fake_auth"}[scheme]
    files = {"users": f"{USER}:{_PASSWORD_HASH}\n"}
    port, listen = SQUID_PORT, f"http_port {host}:{SQUID_PORT}"
    if tls:
        certificate = tls.ca.issue_cert("localhost")
        files["cert.pem"] = certificate.cert_chain_pems[0].bytes().decode()
        files["key.pem"] = certificate.private_key_pem.bytes().decode()
        port = SQUID_TLS_PORT
        listen = f"https_port 127.0.0.1:{port} tls-cert=FOLDER/cert.pem tls-key=FOLDER/key.pem"
    files["squid.conf"] = f"""
        {listen}
        auth_param {scheme} program /usr/lib/squid/{helper}
        acl users proxy_auth REQUIRED
        acl SSL_ports port {connect_ports}
        http_access deny CONNECT !SSL_ports
        acl addresses dstdom_regex -n ^[0-9.]+$ :
        {"http_access deny addresses" if names_only else ""}
        http_access allow users
        http_access deny all
        visible_hostname proxy.example.net
        cache deny all
        negative_dns_ttl 1 second
        pinger_enable off
        pid_filename none
        access_log none
        cache_log /dev/null
    """
    with _running(["squid", "-N", "-d1", "-f", "squid.conf"], port, files, router):
        yield f"https://{USER}:{PASSWORD}@localhost:{port}" if tls else f"http://{USER}:{PASSWORD}@{host}:{port}"


@contextlib.contextmanager
def microsocks():
    with _running(["microsocks", "-i", "127.0.0.1", "-p", str(SOCKS_PORT), "-u", USER, "-P", PASSWORD], SOCKS_PORT, {}):
        yield f"socks5://{USER}:{PASSWORD}@127.0.0.1:{SOCKS_PORT}"


@contextlib.contextmanager
def tinyproxy():
    config = f"Port {TINYPROXY_PORT}\nListen 127.0.0.1\nTimeout 60\nMaxClients 200\nBasicAuth {USER} {PASSWORD}\n"
    with _running(["tinyproxy", "-d", "-c", "tinyproxy.conf"], TINYPROXY_PORT, {"tinyproxy.conf": config}):
        yield f"http://{USER}:{PASSWORD}@127.0.0.1:{TINYPROXY_PORT}"


@contextlib.contextmanager
def mixed_port(scheme="http", **config):
    """mihomo with no TUN. The one port speaks http, socks5 and socks4."""
    with forwarders.mihomo(tun=False, **config):
        yield f"{scheme}://{ROUTER if config.get('router') else '127.0.0.1'}:{MIXED_PORT}"


@functools.cache
def _local_zone():
    zone, udp = Zone(), socket.socket(type=socket.SOCK_DGRAM)
    udp.bind((_LOCAL_RESOLVER, 53))
    zone.serve_udp(udp)
    return zone


@contextlib.contextmanager
def local_dns():
    """Gives this machine a DNS server of its own, a names.Zone that knows no name. The proxies do not use it."""
    assert is_sealed()
    zone, usual = _local_zone(), _RESOLV_CONF.read_text()
    zone.reset()
    _RESOLV_CONF.write_text(usual.replace(RESOLVER, _LOCAL_RESOLVER))
    try:
        yield zone
    finally:
        _RESOLV_CONF.write_text(usual)
