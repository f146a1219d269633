"""Each row of the table of site markup has an example, which reads as it should with the row and not without it."""

import sys
from functools import cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from unittest.mock import patch

import pytest

from outfetch.convert.html import reader, site_markup, trace
from outfetch.convert.html.extract import model
from tests.convert.html.site_examples import EXAMPLES

GET_CODE = SourceFileLoader.get_code
RULES = {name: rule for name, rule in vars(site_markup).items() if isinstance(rule, site_markup.Rule)}


def reading(example, reader):
    record = trace.Trace()
    document = reader.read_html(example.html, example.url, example.format, trace=record)
    facts = [f"{name}: {getattr(document, name)}" for name in ("title", "author", "published", "notes")]
    return "\n".join([f"type: {record.page_type}", *facts, document.content])


def holds(example, text):
    return example.has in text if example.has else example.lacks not in text


@cache
def compiled(loader, name):
    return GET_CODE(loader, name)


def reader_without(rule, row):
    """A second copy of the HTML reader, since its modules build their patterns from the table as they are imported."""
    package = site_markup.__package__
    parent, _, name = package.rpartition(".")
    # Compiling each module and loading the model again for each row would take most of the time.
    reuse_code = patch.object(SourceFileLoader, "get_code", lambda loader, name: compiled(loader, name))
    with patch.dict(sys.modules), patch.object(sys.modules[parent], name), reuse_code:
        for module in [each for each in sys.modules if each.startswith(package) and each != model.__name__]:
            del sys.modules[module]
        table = import_module(site_markup.__name__)
        # Renamed, not deleted: an empty pattern would match everything.
        rows = {"no-such-name" if each == row else each: site for each, site in RULES[rule].rows.items()}
        setattr(table, rule, table.Rule("", rows))
        return import_module(reader.__name__)


def test_the_rows_and_the_examples_are_the_same():
    assert {(name, row) for name, rule in RULES.items() for row in rule} == set(EXAMPLES)


@pytest.mark.parametrize(("rule", "row"), EXAMPLES)
def test_an_example_depends_on_its_row(rule, row):
    example = EXAMPLES[rule, row]
    with_row, without_row = reading(example, reader), reading(example, reader_without(rule, row))
    assert holds(example, with_row), with_row
    assert not holds(example, without_row), without_row
