import json
import random

import pytest

import outfetch
from outfetch.errors import FetchError

NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["# 潮汐\n", f"![plot](data:image/png;base64,{'A' * 200})"]},
        {
            "cell_type": "code",
            "source": "# height\nprint('```')",
            "outputs": [
                {"output_type": "stream", "text": ["10%\r100%\n", "7.4\r\n"]},
                {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
                {"output_type": "display_data", "data": {"text/html": "<b>High</b>", "text/plain": "<HTML object>"}},
                {"output_type": "error", "ename": "KeyError", "traceback": ["\x1b[31mKeyError\x1b[0m: 'x'"]},
            ],
        },
    ],
    "metadata": {"language_info": {"name": "python"}, "authors": [{"name": "Port"}, {"name": "Office"}]},
    "nbformat": 4,
}
SOURCE = json.dumps(NOTEBOOK, indent=1, ensure_ascii=False)


@pytest.mark.parametrize("content_type", [None, "text/plain", "application/json", "application/octet-stream"])
@pytest.mark.parametrize("source", [SOURCE, "\ufeff" + SOURCE.replace("\n", "\r\n")], ids=["clean", "BOM and CRLF"])
def test_cells_and_their_outputs(content_type, source):
    document = outfetch.read(source.encode(), content_type)
    assert document.content == (
        "[Cell 1]\n\n# 潮汐\n![plot]()\n\n[Cell 2]\n\n````python\n# height\nprint('```')\n````\n\nOutput:\n\n"
        "```\n100%\n7.4\n```\n\n(An image, left out.)\n\n**High**\n\n```\nKeyError: 'x'\n```"
    )
    assert [(each.level, each.title) for each in document.headings] == [(1, "潮汐"), (2, "Cell 2: # height")]
    assert document.anchors["cell=2"] == document.content.index("[Cell 2]")
    assert (document.title, document.author) == ("潮汐", "Port, Office")


def test_raw_and_other_json_stay_as_they_are():
    assert outfetch.read(SOURCE.encode(), format="raw").content == SOURCE
    assert outfetch.read(b'{"cells": [{"id": 1}]}', "application/json").content == '{"cells": [{"id": 1}]}'


def test_a_cut_notebook_is_an_error():
    with pytest.raises(FetchError, match="notebook is broken"):
        outfetch.read(SOURCE.encode()[:-20])


def test_values_of_the_wrong_kind_do_no_harm():
    chance = random.Random(0)

    def damaged(value):
        if chance.random() < 0.1:
            return chance.choice([None, 7, "\ud800", [], [[1]], {}, {"a": None}, True])
        if isinstance(value, dict):
            return {key: damaged(each) for key, each in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    for _ in range(300):
        document = outfetch.read(json.dumps(damaged(NOTEBOOK)).encode(), "application/x-ipynb+json")
        assert "\ud800" not in document.content
        assert all(heading.start < len(document.content) for heading in document.headings)
