import asyncio
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from outfetch.errors import FetchError
from outfetch.runtime.deadline import Deadline
from outfetch.workers import pool
from outfetch.workers.pool import call_in_worker, run_in_worker
from outfetch.workers.queue import Lane
from tests.support import is_running, until
from tests.workers import jobs

pytestmark = pytest.mark.usefixtures("children_find_jobs")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
LARGE = pool.SMALL_BYTES + 1


async def holders(folder, count):
    await asyncio.to_thread(until, lambda: len(list(folder.iterdir())) >= count, 60)
    return [int(path.name) for path in folder.iterdir()]


def test_a_worker_stays_warm_from_one_event_loop_to_the_next():
    assert len({asyncio.run(run_in_worker(jobs.pid, size=1)) for _ in range(3)}) == 1


def test_many_threads_share_a_few_workers():
    with ThreadPoolExecutor(8) as threads:
        pids = set(threads.map(lambda _: asyncio.run(run_in_worker(jobs.pid, size=1)), range(40)))
    assert len(pids) <= 5


@linux_only
async def test_cancelling_kills_the_worker_and_frees_its_slot(tmp_path):
    job = asyncio.ensure_future(run_in_worker(jobs.spin, tmp_path, size=LARGE))
    [pid] = await holders(tmp_path, 1)
    job.cancel()
    assert await run_in_worker(jobs.pid, size=LARGE) != pid
    await asyncio.to_thread(until, lambda: not is_running(pid))


@pytest.mark.parametrize(("size", "at_once"), [(1, 5), (LARGE, 3)], ids=["small but slow", "large"])
async def test_slow_jobs_never_keep_a_quick_one_waiting_and_all_finish(size, at_once, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_LEAST_SHARE", 1)
    pool._lanes[1].turn_seconds = 0.25
    slow = asyncio.gather(*(run_in_worker(jobs.hold, tmp_path, size=size) for _ in range(6)))
    await holders(tmp_path, at_once)
    assert await run_in_worker(jobs.pid, size=size)
    assert not slow.done()
    (tmp_path / "go").touch()
    assert all(await slow)


async def test_a_job_that_computes_past_its_turn_makes_room(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_LEAST_SHARE", 0)
    for lane in pool._lanes[1:]:
        while lane.try_enter():
            pass
    slow = asyncio.gather(*(run_in_worker(jobs.spin, tmp_path, size=1) for _ in range(2)))
    await holders(tmp_path, 2)
    assert await asyncio.wait_for(run_in_worker(jobs.pid, size=1), 60)
    slow.cancel()
    await asyncio.gather(slow, return_exceptions=True)


@pytest.mark.skipif(sys.platform == "win32", reason="counts real time")
async def test_a_quick_job_that_waits_for_the_processor_keeps_its_turn():
    for lane in pool._lanes[1:]:
        while lane.try_enter():
            pass
    async with asyncio.timeout(60):
        pids = await asyncio.gather(*(run_in_worker(jobs.pid_after, 0.5, size=1) for _ in range(4)))
    assert len(set(pids)) == 2


async def test_a_call_that_timed_out_in_the_queue_says_so():
    assert pool._lanes[1].try_enter()
    deadline = Deadline("converting")
    with pytest.raises(FetchError, match="in the queue"):
        async with deadline.enforce(0.05):
            await run_in_worker(jobs.pid, size=LARGE, deadline=deadline)
    pool._lanes[1].leave()
    deadline = Deadline("converting")
    assert await run_in_worker(jobs.pid, size=LARGE, deadline=deadline)
    assert deadline.doing == "converting"


async def test_a_worker_that_dies_fails_its_call_and_is_replaced():
    with pytest.raises(FetchError, match=r"The PDF could not be read: .*the limit is 350 MB\), crashed or was killed"):
        await run_in_worker(os._exit, 9, size=1, subject="PDF")
    os.kill(killed := await run_in_worker(jobs.pid, size=1), signal.SIGTERM)
    assert await run_in_worker(jobs.pid, size=1)
    await asyncio.to_thread(until, lambda: not is_running(killed))


async def test_a_job_whose_worker_dies_at_once_runs_again(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_QUICK_SECONDS", 60)
    assert await run_in_worker(jobs.die_once, tmp_path, size=1) == "again"


def test_the_blocking_call_gives_up(tmp_path):
    with pytest.raises(FetchError) as caught:
        call_in_worker(jobs.spin, tmp_path, seconds=0.2, subject="PDF")
    assert caught.value.code == "WEB_FETCH_TIMEOUT"


async def test_a_frozen_program_is_never_started_again(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert await run_in_worker(os.getpid, size=1) == os.getpid()
    with pytest.raises(FetchError, match="could not be started"):
        call_in_worker(os.getpid, seconds=1, subject="PDF")


async def test_a_lane_serves_the_smallest_first_and_loses_no_slot_to_a_cancellation():
    lane, served = Lane(1), []

    async def visit(size):
        await lane.enter(size)
        served.append(size)
        lane.leave()

    assert lane.try_enter()
    visits = {size: asyncio.ensure_future(visit(size)) for size in (9_000_000, 1, 5_000_000, 2_000_000)}
    await asyncio.sleep(0)
    visits[5_000_000].cancel()
    lane.leave()
    visits[1].cancel()  # After the slot was handed to it.
    await asyncio.wait(visits.values())
    assert served == [2_000_000, 9_000_000]
    assert [lane.try_enter(), lane.try_enter()] == [True, False]


@pytest.mark.skipif(sys.platform == "win32", reason="has no nice")
@pytest.mark.parametrize("memory", [None, 2 * pool.MEMORY_BYTES], ids=["a document", "a scan"])
async def test_a_slow_job_does_not_yield_to_other_programs(memory):
    assert await run_in_worker(jobs.priority_after, 1.6, size=LARGE, memory=memory) == os.nice(0)


@pytest.mark.skipif(sys.platform != "linux", reason="sets the number of cores as Linux tells it")
@pytest.mark.parametrize("small_pages", [0, 1])
async def test_of_slow_jobs_that_crowd_out_a_small_page_all_but_the_first_give_way(monkeypatch, small_pages):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    slow = asyncio.gather(*(run_in_worker(jobs.priority_after, 3, size=LARGE) for _ in range(2)))
    while len(pool._slow_at_full_priority) < 2 and not slow.done():
        await asyncio.sleep(0.01)
    for _ in range(small_pages):
        assert await run_in_worker(jobs.priority_after, 0, size=1) == os.nice(0)
    assert [each > os.nice(0) for each in await slow] == [False, bool(small_pages)]
