"""The settings that the guard reads."""

from typing import Protocol

from outfetch.guard.hostlists import HostList
from outfetch.urls.ip import Network


class Policy(Protocol):
    """The part of Settings that the rules read, so that the guard need not import it."""

    @property
    def fake_ip(self) -> bool: ...

    @property
    def fake_ip_ranges(self) -> tuple[Network, ...]: ...

    @property
    def verify(self) -> str: ...

    @property
    def allow_hosts(self) -> HostList: ...

    @property
    def block_hosts(self) -> HostList: ...

    @property
    def only_hosts(self) -> HostList: ...
