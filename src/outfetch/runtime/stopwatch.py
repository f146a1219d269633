"""Times a stage for the log."""

import time


class Stopwatch:
    """Measures the milliseconds since it was made."""

    def __init__(self) -> None:
        self._started = time.monotonic()

    @property
    def ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)
