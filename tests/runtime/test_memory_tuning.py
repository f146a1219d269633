import subprocess
import sys

PROGRAM = """
import asyncio, weakref
from outfetch.runtime import memory_tuning as resident

class Page:
    pass

async def server():
    page = Page()
    page.cycle = page
    freed = asyncio.Event()
    weakref.finalize(page, freed.set)
    del page
    await asyncio.wait_for(freed.wait(), 20)
    print("freed")

resident._TIDY_SECONDS, resident._IDLE_CPU_SECONDS = 0.01, 0
resident.run(server())
"""


def test_a_cycle_is_freed_though_nothing_more_is_allocated():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("freed\n", "")
