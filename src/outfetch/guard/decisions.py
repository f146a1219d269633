"""What the guard can decide. A decision is a named rule with a reason, never a boolean."""

from enum import StrEnum
from typing import NamedTuple

from outfetch.errors import Code, FetchError
from outfetch.urls.ip import Address
from outfetch.urls.url import Url


class Route(StrEnum):
    DIRECT = "direct"
    FAKE_IP = "fake-ip"
    PROXY = "proxy"


class Assurance(StrEnum):
    """How sure the guard is that a request reached no private host, from the strongest."""

    PINNED = "pinned"
    WITNESSED = "witnessed"
    VERIFIED = "verified"
    ALLOWED = "allowed"
    CERTIFICATE = "certificate"
    UNVERIFIED = "unverified"

    def weaker(self, other: "Assurance") -> "Assurance":
        return max(self, other, key=_STRONGEST_FIRST.index)


_STRONGEST_FIRST = list(Assurance)


class Rule(StrEnum):
    """The rule that refused or cleared a URL, as the log names it."""

    CREDENTIALS = "credentials"
    BLOCK_LIST = "block-list"
    ONLY_LIST = "only-list"
    NEVER_ALLOWED = "never-allowed"
    LITERAL = "literal"
    LOCAL_NAME = "local-name"
    ANSWER = "answer"
    AMBIGUOUS = "ambiguous"
    REAL_RECORD = "real-record"
    NO_SUCH_NAME = "no-such-name"
    NO_RECORDS = "no-records"
    UNPINNED = "unpinned"
    ALLOW_LIST = "allow-list"
    FALLBACK_DNS = "fallback-dns"
    SINKHOLE = "sinkhole"
    CONTROLLER = "controller"
    RELAY = "relay"
    TCP_TABLE = "tcp-table"


class Refusal(FetchError):
    """The guard forbids a URL, by the rule that `rule` names."""

    def __init__(self, rule: Rule, message: str) -> None:
        super().__init__(Code.BLOCKED_URL, message)
        self.args = (rule, message)
        self.rule = rule


class Clearance(NamedTuple):
    """Permission to connect, and to where."""

    url: Url
    """The judged URL, or its https form where only a certificate can vouch for the host."""
    rule: Rule
    route: Route
    assurance: Assurance
    addresses: tuple[Address, ...]
    """The only addresses that may be dialled. Empty on a proxy route that goes by name."""
    reasons: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """For the page: what the caller did not ask for."""
    advice: str = ""
    """For the error, should this connection fail."""
    records: tuple[Address, ...] = ()
    """The host's real addresses, if they are known and were judged."""

    @property
    def dials_records(self) -> bool:
        """Whether it goes to the host's real addresses, and not by placeholder or name."""
        return bool(self.records) and self.addresses == self.records

    def with_note(self, note: str) -> "Clearance":
        return self._replace(notes=(*self.notes, note))


class ForwardedName(NamedTuple):
    """A forwarder or proxy will resolve the name, so its real records have to be asked for."""

    route: Route
    reason: str
    placeholders: tuple[Address, ...] = ()
    ambiguous: bool = False
    """Whether real addresses came beside the placeholders."""
    visible: bool = False
    """Whether this machine's TCP table can show where the forwarder or proxy connects."""


class DnsAnswer(NamedTuple):
    """One resolver's answer on a name's real records. No records and no failure mean that there is no such name."""

    records: tuple[Address, ...] = ()
    source: str = ""
    """Who said so."""
    failure: str = ""
    """Why the answer is missing or partial."""
    chosen: bool = False
    """Whether the user chose this resolver."""


class ConnectionReport(NamedTuple):
    """What the forwarder's controller says of one connection."""

    direct: bool
    """False if it goes through a relay."""
    address: Address | None
    """What the forwarder dialled, if it says: the host, or else the relay."""


class ReportUnavailable(Exception):
    """The controller has not said where a connection went. The text says why, in our own words."""
