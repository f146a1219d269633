"""Downloads everything that the sealed tests install, before the network is sealed."""

import hashlib
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager

from testnet import CACHE, ROOT, apps, forwarders, harness

_PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
# hatchling asks for "editables" only when it makes an editable install.
_BUILD_REQUIREMENTS = [*_PYPROJECT["build-system"]["requires"], "editables"]
REQUIREMENTS = [*_PYPROJECT["project"]["dependencies"], *_BUILD_REQUIREMENTS]
TEST_REQUIREMENTS = _PYPROJECT["project"]["optional-dependencies"]["test"]


def folder_for(name, *inputs):
    """A folder in the cache, which is another one when `inputs` change."""
    return CACHE / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"


WHEELS = folder_for("wheels", sys.version, REQUIREMENTS)
"""What pip needs to install outfetch from scratch with no network."""


def prepare():
    """Downloads what the cache lacks."""
    with _locked("programs"):
        for module in (forwarders, harness, apps):
            module.prepare()
    once(WHEELS, _download_wheels)


def once(folder, fill):
    """Unless `folder` exists, calls `fill` with a draft that becomes it, so that a half download is never used."""
    with _locked(folder.name):
        if not folder.exists():
            draft = folder.with_name(f"{folder.name}.part")
            shutil.rmtree(draft, ignore_errors=True)
            fill(draft)
            draft.rename(folder)


def _download_wheels(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-qq", "--wheel-dir", folder, *REQUIREMENTS], check=True)


@contextmanager
def _locked(name):
    """Runs that start together take turns."""
    import fcntl  # Not at the top: this module is also imported on Windows.

    CACHE.mkdir(exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
