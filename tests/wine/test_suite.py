"""The loopback tests of the code that differs on Windows, run by the Windows Python against the installed wheel."""

from xml.etree import ElementTree

import pytest

from testnet.wine import WITH_VISUAL_CPP

# The fewest tests that must pass in each, so that a new skip cannot hide many. Raise a number as its tests grow.
LEAST_PASSED = {
    "tests/browser/test_parts.py": 9,
    "tests/cli": 35,
    "tests/dsh": 80,
    "tests/client/test_redirects.py": 48,
    "tests/mcp": 50,
    "tests/http": 160,
    "tests/network/forwarder/test_api.py": 12,
    "tests/released": 3,
    "tests/proxy": 170,
    "tests/runtime": 5,
    "tests/workers": 10,
    "tests/settings": 130,
    "tests/crawl/test_filenames.py": 12,
    "tests/test_library.py": 15,
}


def passed_in(report, path):
    """How many of the tests under `path` a JUnit report shows to have passed."""
    prefix = path.removesuffix(".py").replace("/", ".") + "."
    cases = [case for case in report.iter("testcase") if f"{case.get('classname')}.".startswith(prefix)]
    return sum(all(case.find(outcome) is None for outcome in ("skipped", "failure", "error")) for case in cases)


@pytest.mark.timeout(1500)
def test_the_portable_tests_pass(wine, scripts, checkout, tmp_path, capsys):
    arguments = ["-q", "-rfE", "--tb=short", "-n", "3", "-m", "not sealed", "--junitxml", tmp_path / "report.xml"]
    done = wine.run(
        scripts / "python.exe", "-m", "pytest", *arguments, *LEAST_PASSED, cwd=checkout, env=WITH_VISUAL_CPP
    )
    with capsys.disabled():
        print("\nUnder Wine:", done.stdout.strip().rpartition("\n")[2])
    assert done.returncode == 0, done.stdout + done.stderr
    report = ElementTree.parse(tmp_path / "report.xml")
    passed = {path: passed_in(report, path) for path in LEAST_PASSED}
    assert {path: count for path, count in passed.items() if count < LEAST_PASSED[path]} == {}
