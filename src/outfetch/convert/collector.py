"""Pause the garbage collector for one conversion, where the host program cannot notice."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading a page makes no cycles, yet the collector's search for them takes 4% of its time.

    The switch is the whole process's, so it is left alone if another thread could make garbage or set it meanwhile.
    """
    if threading.active_count() > 1 or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
