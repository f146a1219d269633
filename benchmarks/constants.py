"""Doubles and halves each tuning constant of HTML reading, and shows whether a test, or a real page, notices.

python -m benchmarks.constants                     which changes fail a test; exits 1 under three in four
python -m benchmarks.constants --pages A.jsonl.xz  which changes alter the reading of a real page

A constant is a number with an upper-case name at the top of a module. Changes are tried in groups, and a group that
is noticed is split until one change is noticed alone. So "noticed" is certain. "Not noticed" can be wrong where one
change hides another: name the constant with --only to try it by itself.
"""

import ast
import importlib
import os
import pkgutil
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

import pytest

import outfetch
from benchmarks import corpus

TESTS = Path(__file__).resolve().parent.parent / "tests"
TARGET = 0.75
FACTORS = (2, 0.5)
TEST_GROUP_SIZE = 12

# These spell a format, such as that of the fitted model.
CODES = "features._IN_COMMENTS block_stats.NO_HEADING block_stats.SHAPES model.MAX_TREES model.TREE_DEPTH model.UNIT"
# These bound the time, memory or output that a hostile page can cost. An ordinary page need not reach them.
LIMITS = """
    block_stats._MAX_TITLE_CHARS blocks._MAX_NAME_CHARS bodies._KINDS_TRIED byline._MAX_CANDIDATES byline._MAX_NODES
    byline._MAX_SEARCHED_CHARS bylines._MAX_BLOCKS cjk._MAX_CREDITS code_boxes._SAMPLE_PIECES dates._MAX_NODES
    describe.MAX_AUTHOR_CHARS describe.MAX_SITE_CHARS describe.MAX_TITLE_CHARS diffs._MAX_COPIED_CHARS diffs._MAX_SPAN
    dom_helpers._FIRST_NODES dom_helpers._SPARE_PIECES embeds._MAX_TITLE_CHARS fields._MAX_FIELDS
    footnotes.MAX_NOTE_CHARS hidden_css._MAX_VALUE_CHARS highlighters._MAX_NEIGHBOURS json_ld._MAX_DEPTH
    json_ld._MAX_ITEMS link_list.MAX_CHARS link_list._TEXT_CHARS link_targets.MAX_TARGET_CHARS mathml._MAX_DEPTH
    maths._MAX_MATHML_CHARS meta_tags.MAX_VALUE_CHARS meta_tags._MAX_ITEMS meta_tags._MAX_SCRIPTS meta_tags._MAX_VALUES
    names._MAX_ATTRIBUTE_CHARS names._MAX_ELEMENTS offers._MAX_OFFERS omitted_note._BLOCKS_LOOKED_AT
    page_type._MAX_CHARS pager._MAX_CANDIDATES parsing.MAX_TAGS prepare._MAX_COPIED_CHARS reader.MAX_TITLE_CHARS
    selection._MAX_MODEL_BLOCKS style_sheets._MAX_NAMES style_sheets._MAX_SEARCHED_CHARS tables._MAX_SPAN
    tables._SPARE_CELLS tabs._MAX_TABS title._MAX_HEADINGS visibility._MAX_NAME_CHARS writer.MAX_GROWTH
    writer._MAX_NESTING writer._MIN_SOURCE_CHARS
"""


@dataclass(frozen=True)
class Constant:
    label: str
    name: str
    value: float
    holders: tuple[ModuleType, ...]
    """The module that defines it, then those that import it."""


@dataclass(frozen=True)
class Change:
    constant: Constant
    factor: float


def find_constants() -> list[Constant]:
    names = [each.name for each in pkgutil.walk_packages(outfetch.__path__, "outfetch.")]
    modules = [importlib.import_module(name) for name in names if "html" in name.split(".")]
    statements = {module: ast.parse(Path(module.__file__).read_bytes()).body for module in modules}
    importers: dict[tuple[str, str], list[ModuleType]] = {}
    for module, body in statements.items():
        for node in body:
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                importers.setdefault((node.module, alias.name), []).append(module)
    found = []
    for module, body in statements.items():
        for node in body:
            match node:
                case ast.Assign([ast.Name(name)], ast.Constant(int() | float() as value)) if name.isupper():
                    label = f"{module.__name__.rpartition('.')[2]}.{name}"
                    found.append(Constant(label, name, value, (module, *importers.get((module.__name__, name), ()))))
    others = {*CODES.split(), *LIMITS.split()}
    if stale := others - {each.label for each in found}:
        sys.exit(f"No such constants: {', '.join(sorted(stale))}. Correct CODES or LIMITS in {__file__}.")
    return [each for each in found if each.label not in others]


@contextmanager
def applied(changes: Sequence[Change]) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        for change in changes:
            constant = change.constant
            for module in constant.holders:
                patch.setattr(module, constant.name, type(constant.value)(constant.value * change.factor))
        yield


class Search:
    """Remembers the first test or page that notices each change, and tries that change no more."""

    def __init__(self, constants: list[Constant], group_size: int) -> None:
        self.changes = [Change(constant, factor) for constant in constants for factor in FACTORS]
        self.noticed: dict[Change, str] = {}
        self._group_size = group_size

    def ask(self, name: str, is_same: Callable[[], bool]) -> None:
        for factor in FACTORS:
            left = [each for each in self.changes if each.factor == factor and each not in self.noticed]
            count = -(-len(left) // self._group_size)
            # Neighbours in a module are the likeliest to hide each other, so they go to different groups.
            for first in range(count):
                self._split(left[first::count], name, is_same)

    def _split(self, group: list[Change], name: str, is_same: Callable[[], bool]) -> None:
        with applied(group):
            if is_same():
                return
        if len(group) == 1:
            self.noticed[group[0]] = name
        else:
            self._split(group[::2], name, is_same)
            self._split(group[1::2], name, is_same)


class TestRunner:
    """A pytest plugin that runs each test once as it is, and then under the changes."""

    def __init__(self, search: Search) -> None:
        self.failing: list[str] = []
        self._search = search
        self._has_failed = False

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        # The project's own fixtures start servers and processes, and are not loaded.
        items = [each for each in session.items if not {"server", "net", "lab", "cli"} & set(each.fixturenames)]
        # Tests of thresholds are quick and notice the most, which leaves the others few changes to try.
        for item in sorted(items, key=lambda each: "thresholds" not in each.path.name):
            if self._passes(item):
                self._search.ask(item.nodeid, partial(self._passes, item))
            else:
                self.failing.append(item.nodeid)
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_failed |= report.failed

    def _passes(self, item: pytest.Item) -> bool:
        self._has_failed = False
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return not self._has_failed


def ask_tests(search: Search) -> None:
    (html_tests,) = TESTS.glob("*/html")
    runner = TestRunner(search)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = ["-o", "addopts=--import-mode=importlib", "--assert=plain", "--tb=no", "--no-summary", "-qq", "-s"]
    options += ["-p", "no:cacheprovider", "-p", "no:warnings", f"--confcutdir={html_tests}"]
    # These import the reader afresh for each case, which is slow and undoes the changes.
    options.append(f"--ignore={html_tests / 'test_site_markup.py'}")
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        status = pytest.main([*options, str(TESTS / "pages"), str(html_tests)], [runner])
    if runner.failing or status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        sys.exit("\n".join([f"The tests fail with no constant changed ({status!r}). Fix them first.", *runner.failing]))


def ask_pages(search: Search, paths: list[Path]) -> None:
    for path in paths:
        for row in corpus.load(path):
            read = partial(outfetch.read, row["html"].encode(errors="replace"), "text/html; charset=utf-8", row["url"])
            search.ask(row["id"], partial(_reads_as, read, read()))


def _reads_as(read: Callable[[], object], expected: object) -> bool:
    try:
        return read() == expected
    except Exception:  # A share above 1, for one, can leave a search with no result.
        return False


def report(search: Search, constants: list[Constant]) -> float:
    """Prints each change, and returns the share of them that was noticed."""
    for change in search.changes:
        constant = change.constant
        print(f"{constant.label:44} {constant.value:>6} x{change.factor:<4} {search.noticed.get(change, '-')[:100]}")
    counts = {each: sum(Change(each, factor) in search.noticed for factor in FACTORS) for each in constants}
    unnoticed = [each.label for each, count in counts.items() if not count]
    print(f"\nNoticed: {len(search.noticed)} of {len(search.changes)} changes.")
    print(f"Of {len(constants)} constants: {list(counts.values()).count(2)} both ways, {len(unnoticed)} neither way.")
    print(*unnoticed, sep="\n")
    return len(search.noticed) / len(search.changes)


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--pages", nargs="+", type=Path, metavar="PATH", help="sets of real pages, as .jsonl.xz")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="constants to try, each alone: keep._SURE")
    arguments = parser.parse_args()
    constants = find_constants()
    if arguments.only:
        if unknown := set(arguments.only) - {each.label for each in constants}:
            parser.error(f"not a tuning constant: {', '.join(sorted(unknown))}. Run without --only to list them.")
        constants = [each for each in constants if each.label in arguments.only]
    search = Search(constants, 1 if arguments.only else len(constants) if arguments.pages else TEST_GROUP_SIZE)
    if arguments.pages:
        ask_pages(search, arguments.pages)
        report(search, constants)
    else:
        ask_tests(search)
        if report(search, constants) < TARGET:
            sys.exit(f"The tests notice under {TARGET:.0%} of the changes.")


if __name__ == "__main__":
    main()
