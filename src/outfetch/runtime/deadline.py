"""A call's deadline, and what the call was doing when it passed."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

from outfetch.errors import Code, FetchError
from outfetch.runtime import open_files


@dataclass(slots=True)
class Deadline:
    """Enforces one call's timeout, and records the current step for the error's message."""

    doing: str = "starting"
    """Completes "Timed out while ..."."""
    advice: str = ""
    ends: float = math.inf
    """The deadline, on the monotonic clock."""

    @property
    def seconds_left(self) -> float:
        return self.ends - time.monotonic()

    @contextlib.asynccontextmanager
    async def enforce(self, seconds: float) -> AsyncIterator[None]:
        """Raises WEB_FETCH_TIMEOUT if the block takes longer than `seconds`.

        Files can run out at any step, which would blame its own subject, so this names that cause for all of them.
        """
        self.ends = time.monotonic() + seconds
        try:
            with open_files.naming_shortage():
                async with asyncio.timeout(seconds):
                    yield
        except TimeoutError:
            advice = self.advice or "Try again, or raise the timeout setting."
            raise FetchError(Code.TIMEOUT, f"Timed out after {seconds:g} s while {self.doing}. {advice}") from None
