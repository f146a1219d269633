"""Calls that share one task."""

import asyncio

import pytest

from outfetch import FetchError
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.shared_work import SharedWork


class Work:
    def __init__(self):
        self.shared, self.release, self.starts, self.cancelled = SharedWork(), asyncio.Event(), 0, 0

    def call(self, seconds=30, *, gives_up=False):
        async def work(deadline):
            self.starts += 1
            deadline.doing, ends = "working", deadline.ends
            try:
                await self.release.wait()
            except asyncio.CancelledError:
                self.cancelled += 1
                raise
            if gives_up and Deadline(ends=ends).seconds_left < 0:
                raise FetchError("WEB_FETCH_TIMEOUT", "Out of time.")
            return self.starts

        async def call():
            deadline = Deadline()
            async with deadline.enforce(seconds):
                return await self.shared.run("key", lambda: work(deadline), deadline)

        return asyncio.create_task(call())


async def test_the_work_outlives_its_starter_but_not_its_last_caller():
    work = Work()
    first, second = work.call(), work.call()
    await asyncio.sleep(0.01)
    for call, cancelled in ((first, 0), (second, 1)):
        call.cancel()
        await asyncio.wait([call])
        assert (work.starts, work.cancelled) == (1, cancelled)
    work.release.set()
    assert await asyncio.gather(work.call(), work.call()) == [2, 2]


async def test_a_call_with_time_left_does_not_share_anothers_timeout():
    work = Work()
    hasty, patient = work.call(0.02, gives_up=True), work.call()
    with pytest.raises(FetchError, match="while working"):
        await hasty
    work.release.set()
    assert await patient == 2


async def test_a_caller_that_only_waited_knows_what_took_the_time():
    work = Work()
    patient, hasty = work.call(), work.call(0.02)
    with pytest.raises(FetchError, match="while working"):
        await hasty
    work.release.set()
    assert await patient == 1
