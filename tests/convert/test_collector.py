import gc
import threading

import pytest

from outfetch.convert.collector import collector_paused


@pytest.fixture
def threads(monkeypatch):
    """Sets how many threads the program seems to have, since other tests leave theirs running."""
    yield lambda count: monkeypatch.setattr(threading, "active_count", lambda: count)
    gc.enable()


@pytest.mark.parametrize(("count", "runs"), [(1, False), (2, True)])
def test_the_collector_pauses_only_in_a_program_of_one_thread(threads, count, runs):
    threads(count)
    with collector_paused():
        assert gc.isenabled() is runs
    assert gc.isenabled()


def test_it_runs_again_after_an_error(threads):
    threads(1)
    with pytest.raises(KeyboardInterrupt), collector_paused():
        raise KeyboardInterrupt
    assert gc.isenabled()


def test_a_program_that_turned_it_off_finds_it_off(threads):
    threads(1)
    gc.disable()
    with collector_paused():
        pass
    assert not gc.isenabled()
