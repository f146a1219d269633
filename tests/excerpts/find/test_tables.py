"""Rows under their header, and whole tables."""

import csv
import io
import random

import pytest

from outfetch.convert.document import Document
from tests.excerpts.find.test_find import FILLER, excerpts, find, markdown, spread

HEADER = "| Name | Use | Depth |\n| --- | --- | --- |"


def row(n):
    return f"| pier {n} | A berth for the boats of the northern fleet. It is dredged every year. | {n}.5 m |"


def table(rows):
    return "\n".join([HEADER, *map(row, range(rows))])


def texts(excerpt):
    return [text for _, text in excerpts(excerpt.content)]


def delimited(rows, delimiter=","):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("rows", [200, 5000], ids=["whole", "shortlisted"])
@pytest.mark.parametrize("words", ["pier 150", "150", "depth of pier 150"])
def test_only_the_matching_row_comes_under_the_header(rows, words):
    assert texts(find(spread(f"## Index\n\n{table(rows)}"), words)) == [f"## Index\n\n{HEADER}", row(150)]


def test_rows_stand_in_order_under_one_header_even_past_start():
    document = spread(f"## Piers\n\n{table(200)}")
    found = find(document, "170 150 20", start=document.content.index(row(99)))
    assert texts(found) == [f"## Piers\n\n{HEADER}", row(150), row(170)]


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("Port | Depth\n:-- | --:", "{} | 9"),
        ("  |Port|Depth|\n  |---|---|", "  |{}|9|"),
        ("> | Port |\n> |-|", "> | {} |"),
    ],
)
def test_a_table_may_be_written_in_any_style(header, line):
    rows = [line.format(name) for name in ["Ostend"] * 50 + ["Rotterdam", "Ostend"]]
    assert texts(find(markdown("\n".join([header, *rows])), "rotterdam")) == [header, rows[50]]


@pytest.mark.parametrize("gap", [20, 1000], ids=["whole", "shortlisted"])
@pytest.mark.parametrize(
    ("lead", "words"),
    [
        ("## Mooring fees", "mooring fees"),
        ("## Piers", "piers"),
        (f"## Mooring fees\n\n{FILLER.strip()}", "table of mooring fees"),
        ("**Table 8.2. What a mooring costs, by the day**", "Table 8.2"),
        ("表 3 泊位收费标准", "泊位收费"),
    ],
)
def test_a_named_table_comes_whole(lead, words, gap):
    other = "Table 8.3. Tides\n\n| Day | Height |\n|---|---|\n" + "| Monday | 3 |\n" * 400
    content = find(spread(other, f"{lead}\n\n{table(150)}", gap=gap), words).content
    assert table(150) in content
    assert content.count("Monday") <= 3


@pytest.mark.parametrize("rows", [200, 5000], ids=["whole", "shortlisted"])
def test_a_named_table_that_does_not_fit_gives_its_first_rows_and_says_so(rows):
    found = find(spread(f"## Mooring fees\n\n{table(rows)}"), "mooring fees", max_chars=5000)
    assert texts(found)[0] == f"## Mooring fees\n\n{table(3)}"
    assert "more rows" in found.notes[1]


def test_a_word_in_passing_does_not_name_a_long_table():
    lead = "Ships of every flag and size call at these berths, of which 150 is the deepest:"
    assert texts(find(markdown(f"{lead}\n\n{table(200)}"), "150")) == [f"{lead}\n\n{HEADER}", row(150)]


def test_a_column_names_only_a_small_table():
    assert texts(find(markdown(table(20)), "depth")) == [table(20)]
    assert texts(find(markdown(table(200)), "depth")) == [table(3)]


@pytest.mark.parametrize("years", [5, 900], ids=["whole", "shortlisted"])
@pytest.mark.parametrize(
    ("media", "delimiter"),
    [("text/csv", ","), ("text/tab-separated-values", "\t"), ("text/plain", ","), ("application/octet-stream", ";")],
)
def test_a_record_of_a_csv_comes_whole_under_the_header(media, delimiter, years):
    rows = [[f"{a}{b}port", 1900 + n, 'deep,\n"wide"'] for n in range(years) for a in "bcdfg" for b in "aeiou"]
    header, wanted = ["city", "year", "note"], ["duport", 1899 + years, 'deep,\n"wide"']
    found = find(Document(delimited([header, *rows], delimiter), content_type=media), f"duport {wanted[1]}")
    assert texts(found) == [delimited([each], delimiter).strip() for each in (header, wanted)]


def test_matching_rows_that_were_left_out_are_said():
    text = delimited([["city", "n"], *([city, n] for n in range(9000) for city in ("Ostend", "Bergen"))])
    assert "More passages" in find(Document(text, content_type="text/csv"), "bergen", max_chars=50_000).notes[1]


def test_a_log_has_no_header():
    text = "".join(f"10:{n:02}:00,123 started job{n}\n" for n in range(60))
    assert "job0\n" not in find(Document(text, content_type="text/plain"), "job50").content + "\n"


@pytest.mark.parametrize("seed", range(100))
def test_excerpts_of_damaged_tables_are_the_page_at_their_offsets(seed):
    rng = random.Random(seed)
    pieces = [f"\n{HEADER}\n", f"{row(1)}\n" * 3, "| tide | a |\n", "\n", "\n## Tide\n\n", "Tide\n\n", '"', ",", "|"]
    pieces += ["tide, ebb\n", "| " + "a tide. " * 500, "|---|\n"]
    text = "".join(rng.choices(pieces, k=rng.choice([3, 30, 400])))
    document = Document(text, content_type="text/csv") if seed % 3 == 0 else markdown(text)
    chars = rng.choice([1000, 9000, 40_000])
    found = find(document, rng.choice(["tide", "depth", "pier tide"]), max_chars=chars, start=rng.choice([0, 50]))
    assert len(found.content) <= chars
    end = 0
    for offset, excerpt in sorted(excerpts(found.content)):
        assert offset >= end
        assert text.startswith(excerpt, offset)
        end = offset + len(excerpt)


@pytest.mark.parametrize("above", ["# Source: the port office, 2031\n#\n", "Ports of the north\n\n", ""])
def test_a_title_or_comment_above_a_csv_is_not_its_header(above):
    text = above + delimited([["city", "year", "berths"], *([f"Port{n}", 1900, n] for n in range(99))])
    assert texts(find(Document(text, content_type="text/csv"), "Port77")) == ["city,year,berths", "Port77,1900,77"]
