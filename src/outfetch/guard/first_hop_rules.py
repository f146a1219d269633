"""Tells the router's own public address from a site's, by the replies to probes that cannot get past the router."""

from enum import Enum, auto

from outfetch.urls.ip import Address


class Reply(Enum):
    """What came back from a probe."""

    ACCEPTED = auto()
    REFUSED = auto()
    TIME_EXCEEDED = auto()
    SILENCE = auto()
    UNREACHABLE = auto()


class FirstHop(Enum):
    """What the first router does with connections to an address."""

    PASSES_ON = auto()
    INTERCEPTS = auto()
    """A transparent proxy takes them."""
    OWNS = auto()


def is_answer(reply: Reply) -> bool:
    """Whether the first hop itself spoke for the address. If not, the address lies beyond it."""
    return reply in (Reply.ACCEPTED, Reply.REFUSED)


def control_for(address: Address) -> Address:
    """An address that is routed like this one, but lies outside any block that a home is given."""
    return type(address)(int(address) ^ (1 << (8 if address.version == 4 else 80)))


def judge_answered(target: Reply, control: Reply, *, reports_expiry: bool) -> FirstHop | None:
    """Why the first hop answered for an address. None if it is too soon to say.

    `target` and `control` are the replies on a port that nobody listens on, for the address and for its control. A
    router refuses that port for its own address alone. A transparent proxy takes it or passes it on for both, and a
    NAT in user space relays what each host says. `reports_expiry` is whether this router has ever sent "time exceeded".
    """
    if target in (Reply.ACCEPTED, Reply.TIME_EXCEEDED):
        return FirstHop.INTERCEPTS
    if control is Reply.TIME_EXCEEDED:
        return FirstHop.OWNS
    # Routers send about one "time exceeded" a second, and a page can use those up.
    if control is Reply.ACCEPTED or (control is Reply.SILENCE and reports_expiry):
        return FirstHop.OWNS if target is Reply.REFUSED else None
    return FirstHop.PASSES_ON
