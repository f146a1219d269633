"""Says how to get a compiled dependency that has no wheel for this platform.

The markers in pyproject.toml leave these out on Intel Macs and on Windows on Arm, so that the rest still installs.
"""

import sys
from importlib.util import find_spec
from typing import Literal

from outfetch.errors import Code, FetchError

Module = Literal["turbohtml", "quickjs"]

# By module: what needs it, its package, and the compiler that builds it.
_COMPILED = {
    "turbohtml": ("Reading HTML or an office file", "turbohtml", "a C compiler"),
    "quickjs": ("Running a PAC script", "quickjs-ng", "a C compiler"),
}


def require(module: Module) -> None:
    """Raises FetchError, with the command that installs it, if `module` is missing. It does not import it."""
    if message := missing(module):
        raise FetchError(Code.PROVIDER_ERROR, message)


def missing(module: Module) -> str | None:
    """What to tell the user if `module` is not installed, and otherwise None."""
    if find_spec(module):
        return None
    from importlib.metadata import requires

    feature, package, compiler = _COMPILED[module]
    requirement = next(line.partition(";")[0] for line in requires("outfetch") or () if line.startswith(package))
    builder = "An x86-64 Python gets a wheel, and an Arm one" if sys.platform == "win32" else "That"
    return (
        f"{feature} needs {package}, which is not installed: it has no wheel for this platform. "
        f'Run: "{sys.executable}" -m pip install "{requirement}" (or give uv: --with "{requirement}"). '
        f"{builder} builds it from source, with {compiler}."
    )
