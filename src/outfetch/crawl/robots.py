"""What a site's robots.txt allows, by RFC 9309. Protego parses and matches the rules."""

import re
from functools import lru_cache
from typing import NamedTuple

from protego import Protego

# The least that RFC 9309 lets a crawler read.
MAX_BYTES = 512_000
TOKEN = "outfetch"
_MAX_SITEMAPS = 100

_AGENT_LINE = re.compile(r"^[ \t]*+user[ -]?agent\b[ \t]*+:?[ \t]*+(\*(?![^\s#])|[a-z_-]*+).*", re.IGNORECASE | re.M)


class Robots(NamedTuple):
    rules: str = ""
    """The file, ready for `allows`. It is kept as text, which is cheap to send to a worker."""
    crawl_delay: float = 0.0
    sitemaps: tuple[str, ...] = ()


def parse_robots(body: bytes) -> Robots:
    if len(body) > MAX_BYTES:
        # Cut at a line's end, since half of a rule would match more than the whole.
        body = body[: max(body.rfind(b"\n", 0, MAX_BYTES), body.rfind(b"\r", 0, MAX_BYTES), 0)]
    rules = _AGENT_LINE.sub(_one_of_three_agents, "\n".join(body.decode("utf-8-sig", "replace").splitlines()))
    parsed = _parsed(rules)
    return Robots(rules, parsed.crawl_delay(TOKEN) or 0.0, tuple(parsed.sitemaps)[:_MAX_SITEMAPS])


def allows(rules: str, url: str) -> bool:
    return _parsed(rules).can_fetch(url, TOKEN)


def _one_of_three_agents(line: re.Match[str]) -> str:
    """Rewrites a User-agent line to name `*`, outfetch or "another".

    Protego would take "out" for "outfetch" and miss "outfetch/1.0", and its work grows as agents times rules.
    """
    agent = line[1].lower()
    return f"User-agent: {agent if agent in ('*', TOKEN) else 'another'}"


@lru_cache(maxsize=4)
def _parsed(rules: str) -> Protego:
    return Protego.parse(rules)
