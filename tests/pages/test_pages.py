"""Each whole page in this folder reads as the Markdown beside it."""

from difflib import unified_diff

import pytest

from tests.pages.expectations import COMMAND, FOLDER, PAGES, reading_of, text_of


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_reads_as_expected(page):
    expectation = page.with_suffix(".md")
    expected = text_of(expectation) if expectation.exists() else ""
    reading = reading_of(page)
    if reading != expected:
        diff = unified_diff(expected.split("\n"), reading.split("\n"), expectation.name, "now", n=2, lineterm="")
        advice = f"If the new reading is right, run: {COMMAND}"
        pytest.fail("\n".join([f"{page.name} reads differently.", *diff, "", advice]), pytrace=False)


def test_pages_and_expectations_pair_up():
    assert len(PAGES) >= 40
    assert {path.stem for path in FOLDER.glob("*.md")} == {page.stem for page in PAGES}


def test_a_page_saved_on_windows_reads_the_same(tmp_path):
    for page in PAGES:
        copy = tmp_path / page.name
        copy.write_text(text_of(page), encoding="utf-8-sig", newline="\r\n")
        assert reading_of(copy) == reading_of(page)
