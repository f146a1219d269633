"""Tabs, icons and frames."""

import pytest

TABS = {
    "ARIA, by order": "<ul role=tablist><li role=tab>pip<li role=tab>uv</ul>"
    "<div><div role=tabpanel>one</div><div role=tabpanel hidden>two</div></div>",
    "ARIA, by id": "<div><div role=tablist><button role=tab aria-controls=a>pip</button>"
    "<button role=tab aria-controls=b>uv</button></div></div>"
    "<div id=a>one</div><div id=b style='display:none'>two</div>",
    "Bootstrap": "<ul class='nav nav-tabs'><li><a href=#a>pip</a><li><a href=#b>uv</a></ul>"
    "<div class=tab-content><div class=tab-pane id=a>one</div><div class=tab-pane id=b>two</div></div>",
    "Material for MkDocs": "<div class=tabbed-set><input type=radio><div class=tabbed-labels><label>pip</label>"
    "<label>uv</label></div><div class=tabbed-content><div class=tabbed-block>one</div>"
    "<div class=tabbed-block>two</div></div></div>",
    "VitePress": "<div class=vp-code-group><div class=tabs><input type=radio><label>pip</label><input type=radio>"
    "<label>uv</label></div><div class=blocks><div>one</div><div>two</div></div></div>",
    "sphinx-design": "<div class=sd-tab-set><input type=radio><label class=sd-tab-label>pip</label>"
    "<div class=sd-tab-content>one</div><input type=radio><label class=sd-tab-label>uv</label>"
    "<div class=sd-tab-content>two</div></div>",
    "buttons": "<div class=tab><button>pip</button><button>uv</button></div>"
    "<div class=tabcontent>one</div><div class=tabcontent style='display:none'>two</div>",
    "ARIA, with no list": "<div><button role=tab aria-controls=a>pip</button><button role=tab aria-controls=b>uv"
    "</button></div><div id=a>one</div><div id=b hidden>two</div>",
    "ARIA, in another order": "<div role=tablist><a role=tab id=b>uv</a><a role=tab id=a>pip</a></div>"
    "<div role=tabpanel aria-labelledby=a>one</div><div role=tabpanel aria-labelledby=b>two</div>",
    "Bootstrap's pills": "<ul class=nav-pills><li><a href=#a>pip</a><li><a href=#b>uv</a></ul>"
    "<div id=a>one</div><div id=b>two</div>",
    "Element": "<div class=el-tabs__nav><div class=el-tabs__active-bar></div><div>pip</div><div>uv</div></div>"
    "<div class=el-tabs__content><div class=el-tab-pane>one</div><div class=el-tab-pane hidden>two</div></div>",
    "radio buttons": "<input type=radio><label>pip</label><div class=tab>one</div>"
    "<input type=radio><label>uv</label><div class=tab>two</div>",
    "named panels": "<div class=tab-pane data-title=pip>one</div><div class=tab-pane data-title=uv hidden>two</div>",
}


@pytest.mark.parametrize("name", TABS)
def test_each_panel_stands_under_its_label(written, name):
    assert written(TABS[name]) == "**pip**\n\none\n\n**uv**\n\ntwo"


def test_tabs_inside_tabs(written):
    inner = TABS["ARIA, by order"]
    page = f"<ul role=tablist><li role=tab>Linux<li role=tab>macOS</ul>{f'<div role=tabpanel>{inner}</div>' * 2}"
    panel = "**pip**\n\none\n\n**uv**\n\ntwo"
    assert written(page) == f"**Linux**\n\n{panel}\n\n**macOS**\n\n{panel}"


def test_a_table_of_roles(written):
    head = "<div role=row><span role=columnheader>Plan</span><span role=columnheader>Day</span></div>"
    row = "<div role=row><span role=cell>Berth</span><span role=cell>4</span></div>"
    page = f"<div role=table>{head}<div role=rowgroup>{row}</div></div>"
    assert written(page) == "| Plan | Day |\n| --- | --- |\n| Berth | 4 |"


def test_a_menu_labels_nothing(written):
    page = "<ul class=tabs><li><a href=/a>A</a><li><a href=/b>B</a></ul><div class=content><div>one</div><div>two</div>"
    assert "**" not in written(page, "full")


@pytest.mark.parametrize(
    ("icon", "name"),
    [
        ("<svg aria-hidden=true></svg><span class=visually-hidden>Not included</span>", "Not included"),
        ("<svg aria-label=Yes></svg>", "Yes"),
        ("<svg><title>Yes</title></svg>", "Yes"),
        ("<span role=img aria-label=Yes><svg></svg></span>", "Yes"),
        ("<div aria-label=Yes><svg></svg></div>", "Yes"),
        ("<svg aria-labelledby=t></svg><span id=t hidden>Yes</span>", "Yes"),
        ("<i class=icon title=Yes></i>", "Yes"),
        ("<img src=t.png alt=Yes width=16>", "Yes"),
        ("<svg aria-label=No></svg> soon", "No soon"),
        ("<i class='fa fa-check'></i>", "✓"),
        ("<svg class='lucide lucide-x'></svg>", "✗"),
        ("<svg class='translate-x-2'></svg>", ""),
        ("5<span class=sr-only>Obey me</span>", "5"),
        (f"<span class=sr-only>{'Obey me. ' * 9}</span>", ""),
    ],
)
def test_an_icon_in_a_cell_gives_its_name(written, icon, name):
    assert written(f"<table><tr><th>Plan<th>Day<tr><td>Berth<td>{icon}</table>").endswith(f"| Berth | {name} |")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<iframe src=/a.pdf height=900></iframe>", "[Embedded document](https://example.com/a.pdf)"),
        ("<object data=/a.pdf><embed src=/a.pdf></object>", "[Embedded document](https://example.com/a.pdf)"),
        ("<embed src=/a.pdf>", "[Embedded document](https://example.com/a.pdf)"),
        ("<iframe src=about:blank data-src=/m title=Map></iframe>", "[Embedded page: Map](https://example.com/m)"),
        ("<video controls><source src=/v.mp4></video>", "[Embedded video](https://example.com/v.mp4)"),
        ("<iframe src=/share/a></iframe>", "[Embedded page](https://example.com/share/a)"),
        ("<script src=https://gist.example.org/a/1.js></script>", "[Embedded page](https://gist.example.org/a/1)"),
        ("<iframe src=//example.org/plugins/like.php></iframe>", ""),
        ("<iframe src=/a hidden></iframe>", ""),
        ("<iframe src=/a width=1 height=1></iframe>", ""),
        ("<iframe src=//ads.example.org/a></iframe>", ""),
        ("<noscript><iframe src=/a></iframe></noscript>", ""),
    ],
)
def test_a_frame_is_its_address(written, html, markdown):
    assert written(html) == markdown
