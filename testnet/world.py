"""The servers of the sealed network."""

import socket

from testnet import DOH, ORIGIN, ORIGIN6, RESOLVER, ROUTER, ROUTER6, forwarders, is_sealed
from testnet.http import Authority, Reply, Server, listener
from testnet.names import Zone
from testnet.seal import on_router, outside

DOH_URL = "https://doh.example.net/dns-query"
SECRET = "the canary's secret"

RECORDS = {
    "example.com": [ORIGIN],
    "www.example.com": [ORIGIN],
    "example.org": [ORIGIN],
    "doh.example.net": [DOH],
    "loopback.example.com": ["127.0.0.1"],
    "lan.example.com": [ROUTER],
    "tun.example.com": ["198.18.0.1"],
    "mixed.example.com": [ROUTER, ORIGIN],
    "neighbour.example.com": [ROUTER6],
}


class World:
    """
    dns       the system's and the forwarders' DNS (a names.Zone)
    doh       what DoH says: the same, unless its own records differ. `doh.default = STALL` takes it down
    origin    the public site (an http.Server), with a certificate for any name, on ORIGIN and ORIGIN6:
              http on 80 and 8080, https with HTTP/2 on 443, https with HTTP/1.1 on 8443
    canary    every address of this machine and the router, on 80, 8080 and 443, with a certificate for
              canary.example.net alone. A guard test passes when `canary.requests` is empty
    env       the only settings that outfetch needs here
    """

    mihomo = staticmethod(forwarders.mihomo)
    sing_box = staticmethod(forwarders.sing_box)

    def __init__(self):
        assert is_sealed()
        self.authority = authority = Authority()
        self.env = {"OUTFETCH_DOH_URLS": DOH_URL, "OUTFETCH_CA_FILE": str(authority.file)}

        self.dns = Zone(RECORDS)
        udp = outside(lambda: socket.socket(type=socket.SOCK_DGRAM))
        udp.bind((RESOLVER, 53))
        self.dns.serve_udp(udp)

        self.doh = Zone(parent=self.dns)
        self.doh_server = Server(self.doh.doh)
        self.doh_server.listen(self.outside_listener(DOH, 443), authority.context("doh.example.net", DOH, http2=True))

        self.origin = Server()
        ports = {80: None, 8080: None, 443: authority.context(http2=True), 8443: authority.context()}
        for address in (ORIGIN, ORIGIN6):
            for port, context in ports.items():
                self.origin.listen(self.outside_listener(address, port), context)

        self.canary = Server(Reply(SECRET))
        for port, context in {80: None, 8080: None, 443: authority.context("canary.example.net")}.items():
            for address in ("0.0.0.0", "::"):
                self.canary.listen(listener(address, port), context)
                self.canary.listen(self.router_listener(address, port), context)

    @staticmethod
    def outside_listener(address, port):
        return outside(lambda: listener(address, port))

    @staticmethod
    def router_listener(address, port):
        return on_router(lambda: listener(address, port))

    def reset(self):
        for part in (self.dns, self.doh, self.doh_server, self.origin, self.canary):
            part.reset()
