"""Keeps a long-running process of outfetch's own small. The library leaves its host's process alone."""

import asyncio
import ctypes
import gc
import sys
import time
from asyncio import sslproto
from collections.abc import Awaitable

_TIDY_SECONDS = 2.0
_IDLE_CPU_SECONDS = 0.02
_M_ARENA_MAX = -8


def run(server: Awaitable[None]) -> None:
    """As asyncio.run. Call it once the imports are done."""
    # Reference counts free a page's objects, so the collector need not walk them, or those of the modules.
    gc.freeze()
    gc.set_threshold(20_000)
    # asyncio keeps a buffer of this size for each TLS connection. Its default is 256 KB.
    sslproto.SSLProtocol.max_size = 32 * 1024
    # glibc gives each thread a heap, and keeps every heap as large as the largest page that was read on it.
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    glibc = libc if hasattr(libc, "malloc_trim") else None
    if glibc:
        glibc.mallopt(_M_ARENA_MAX, 1)

    def tidy(cpu_before: float) -> None:
        if time.process_time() - cpu_before > _IDLE_CPU_SECONDS:
            gc.collect()
            if glibc:
                glibc.malloc_trim(0)
            cpu_before = time.process_time()
        asyncio.get_running_loop().call_later(_TIDY_SECONDS, tidy, cpu_before)

    async def serve() -> None:
        tidy(time.process_time())
        await server

    asyncio.run(serve())
