"""A sealed test network: new Linux namespaces with no link to the machine's own network.

    home                              router                            outside
      the tests and the product         192.168.77.1 on the LAN           public-looking addresses:
      forwarders and proxies ────────── 81.2.69.2 on the WAN ──────────── DNS, DoH, the origin
      a canary on every address         a canary, forwarders, proxies

Every address in it belongs to a server that the tests started, so a broken guard harms nothing.

    python -m testnet COMMAND...    runs any command in the sealed network, with no servers
    seal.enter()                    re-runs this Python program in it
    world.World()                   starts the servers; the tests get it as the `net` fixture
"""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
SEALED_VARIABLE = "TESTNET_SEALED"

HOME, ROUTER = "192.168.77.2", "192.168.77.1"
# A home LAN's IPv6 addresses are global.
HOME6, ROUTER6 = "2a02:c0:77::2", "2a02:c0:77::1"
# The router's public addresses, and its address on another link of the home's /56.
WAN, WAN6, GUEST6 = "81.2.69.2", "2a02:c0:ffff::2", "2a02:c0:77:5::1"
ORIGIN, ORIGIN6 = "93.184.216.34", "2606:2800:220:1::34"
RESOLVER, DOH = "93.184.216.53", "93.184.216.54"


def is_sealed():
    """True only in the very namespace that was sealed, whatever the variable was copied to."""
    namespace = Path("/proc/self/ns/net")
    return SEALED_VARIABLE in os.environ and os.environ[SEALED_VARIABLE] == str(namespace.readlink())
