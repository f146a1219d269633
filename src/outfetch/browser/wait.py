"""Decides when a page is done.

Neither `load`, a quiet document nor an idle network is enough alone, so all three are asked for. Time is counted in
polls, since a page that keeps its thread busy looks quiet by the clock.
"""

import asyncio
import time
from typing import NamedTuple

from outfetch.browser.snapshot import Probe, probe, unfold
from outfetch.browser.tab import Tab

_POLL_SECONDS = 0.1
_QUIET_POLLS = 5
# For a page that asks for nothing new, but stays empty or never stops changing.
_IDLE_POLLS = 30
# For a page that has content, but a request that is never answered, or no end of new ones.
_MOST_POLLS = 100
# A chain of timers is followed this far. One that polls has no end.
_MOST_HURRIES = 3
# An endless list loads more each time that it is unfolded.
_MOST_UNFOLDINGS = 4


class Outcome(NamedTuple):
    finished: bool
    tried_socket: bool
    grows: bool
    """Whether the last unfolding still brought more."""
    has_content: bool


async def settle(tab: Tab, ends: float, *, unfolds: bool = True) -> Outcome:
    """Waits until the page is done, or until `ends` on the monotonic clock. A page to be drawn is not unfolded."""
    traffic = tab.traffic
    # Unfold only in the first half of the time: what it brings out may be slow to draw, and the page must not time out.
    unfolding_ends = (time.monotonic() + ends) / 2
    last, news, count = Probe(), 0, 0
    quiet = idle = with_content = hurries = unfoldings = 0
    unfolded: int | None = None  # The text's digest at the last unfolding that had work to do.
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        # A timer may be a request's timeout, so none is hurried while a request is in flight.
        hurry = quiet > 0 and not traffic.in_flight and hurries < _MOST_HURRIES
        hurries += hurry
        now = await probe(tab, hurry=hurry)
        # An empty page that polls is waiting for its content.
        busy = traffic.awaited or traffic.news != news or (not now.has_content and traffic.count != count)
        idle = 0 if busy else idle + 1
        quiet = 0 if busy or now != last else quiet + 1
        with_content += now.has_content
        last, news, count = now, traffic.news, traffic.count
        may_unfold = unfolds and unfoldings < _MOST_UNFOLDINGS and time.monotonic() < unfolding_ends
        if quiet == 1 and now.has_content and now.digest != unfolded and may_unfold:
            unfolded = now.digest if await unfold(tab) else None
            if unfolded is not None:
                unfoldings += 1
                idle = 0
        is_quiet = quiet >= _QUIET_POLLS
        if (
            (is_quiet and now.has_content and (now.loaded or traffic.is_capped))
            or idle >= _IDLE_POLLS
            or with_content >= _MOST_POLLS
            or time.monotonic() >= ends
        ):
            grows = unfoldings == _MOST_UNFOLDINGS and unfolded != now.digest
            return Outcome(is_quiet, now.tried_socket, grows, now.has_content)
