import sys
from pathlib import Path

import pytest

from outfetch.workers import pool


@pytest.fixture
def children_find_jobs(monkeypatch, tmp_path):
    """A child never imports from the working directory, which is where the tests are."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[2]), *sys.path])
    pool.reset()
    yield
    pool.reset()
