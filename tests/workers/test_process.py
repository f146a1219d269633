import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from outfetch.errors import FetchError
from outfetch.workers.process import Cause, Child, ChildError
from tests.support import is_running, until
from tests.workers import jobs

pytestmark = pytest.mark.usefixtures("children_find_jobs")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def failure(child, *call, seconds=30):
    with pytest.raises(ChildError) as caught:
        child.call(*call, seconds=seconds)
    assert not child.is_alive
    return caught.value


def test_a_child_outlives_our_own_errors_but_not_a_bug():
    child = Child("test", 200 << 20)
    pid = child.call(jobs.pid, seconds=30)
    with pytest.raises(FetchError, match="No"):
        child.call(jobs.refuse, seconds=30)
    assert child.call(jobs.pid, seconds=30) == pid != os.getpid()
    error = failure(child, jobs.fail)
    assert error.cause is Cause.BUG
    assert "KeyError" in error.detail and "words of the page" not in error.detail


def test_the_time_limit_stops_native_code(tmp_path):
    assert failure(Child("test", 200 << 20), jobs.spin, tmp_path, seconds=0.2).cause is Cause.TIMED_OUT


@pytest.mark.skipif(sys.platform == "darwin", reason="the cap is enforced by polling")
@pytest.mark.skipif("WINEPREFIX" in os.environ, reason="Wine does not enforce a job's memory limit")
def test_the_memory_cap():
    child = Child("test", 100 << 20)
    assert child.call(jobs.allocate, 20, seconds=30)
    assert failure(child, jobs.allocate, 150).cause is Cause.DIED


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has job objects")
def test_the_watching_thread_enforces_a_cap():
    assert failure(Child("test", 300 << 20), jobs.allocate_under_watch, 60, 80).cause is Cause.DIED


def test_nothing_is_imported_from_the_working_directory(tmp_path, monkeypatch):
    for name in ("json", "pickle", "encodings"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)")
    monkeypatch.setattr(sys, "path", ["", ".", str(tmp_path), *sys.path])
    monkeypatch.setenv("PYTHONPATH", f".{os.pathsep}{tmp_path}")
    assert tmp_path not in Path(Child("test", 200 << 20).call(jobs.imports, "json", seconds=30)).parents


def test_a_child_is_not_given_the_environments_secrets(monkeypatch):
    monkeypatch.setenv("WIKI_TOKEN", "hunter2")
    monkeypatch.setenv("TZ", "UTC-8")
    child = Child("test", 200 << 20)
    assert [child.call(os.getenv, name, seconds=30) for name in ("WIKI_TOKEN", "TZ")] == [None, "UTC-8"]


PARENT = """
import signal, sys, threading
sys.path.insert(0, sys.argv[1])
from outfetch.workers.process import Child
from tests.workers import jobs
print("started", flush=True)
signal.signal(signal.SIGIO, signal.SIG_IGN)
children = []
starter = threading.Thread(target=lambda: children.extend(Child("test", 200 << 20) for _ in range(2)))
starter.start(), starter.join()
print(children[0].call(jobs.pid, seconds=60), flush=True)
children[1].call(jobs.spin, sys.argv[2], seconds=60)
"""


@linux_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_idle_and_busy_children_end_with_their_parent(name, tmp_path):
    (tmp_path / "parent.py").write_text(PARENT)
    (folder := tmp_path / "pids").mkdir()
    with subprocess.Popen([sys.executable, "parent.py", sys.path[0], folder], stdout=subprocess.PIPE) as parent:
        try:
            assert parent.stdout.readline() == b"started\n"
            idle = int(parent.stdout.readline())
            until(lambda: any(folder.iterdir()))
            busy = next(folder.iterdir()).name
            assert is_running(idle) and is_running(busy)
        finally:
            parent.send_signal(getattr(signal, name))
    until(lambda: not (is_running(idle) or is_running(busy)))
