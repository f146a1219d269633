"""A browser that the registry would point at the user's own profile is not started."""

import pytest

CHECK = """
from pathlib import Path
from outfetch.browser.policies import forces_profile
for program in ("Chrome/Application/chrome.exe", "Edge/Application/msedge.exe", "Chromium/Application/chrome.exe"):
    print(forces_profile(Path("C:/Program Files", program)))
"""


@pytest.mark.parametrize("hive", ["HKLM", "HKCU"])
def test_a_forced_profile_is_seen_for_its_own_browser_only(wine, scripts, registry, hive):
    registry(rf"{hive}\SOFTWARE\Policies\Google\Chrome", UserDataDir=r"D:\Profiles")
    registry(rf"{hive}\SOFTWARE\Policies\Microsoft\Edge", HomepageLocation="about:blank")
    done = wine.run(scripts / "python.exe", "-", input=CHECK)
    assert done.stdout.split() == ["True", "False", "False"], done.stderr
