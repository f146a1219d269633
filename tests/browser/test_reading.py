"""What a rendered page says, and when it is done. The pages of a test share one browser, four at a time."""

import asyncio
import itertools
import json

import pytest

import outfetch
from outfetch.browser import request_handler
from testnet.apps import delayed
from testnet.http import Reply, redirect

SHOW = "<script>show = (text) => document.body.appendChild(document.createElement('p')).append(text)</script>"


@pytest.fixture
def read_all(net, browser):
    """Renders {name: html} at https://example.com/NAME, and returns {name: page}."""

    async def read(pages, format="markdown", **settings):
        for name, html in pages.items():
            net.origin.routes[f"/{name}"] = Reply(f"<!doctype html><body>{SHOW}{html}") if type(html) is str else html
        async with outfetch.Fetcher(render="always", timeout=90, **settings) as fetcher:
            read = await asyncio.gather(*(fetcher.fetch(f"https://example.com/{name}", format) for name in pages))
        assert [page.notes for page in read if not page.rendered] == []
        return dict(zip(pages, read, strict=True))

    return read


def texts(pages):
    return {name: " ".join(page.content.split()) for name, page in pages.items()}


def notes(pages):
    return {name: " ".join(page.notes) for name, page in pages.items() if page.notes}


def gaps(pages):
    return {name: note.removeprefix("The rendered page may lack content: ") for name, note in notes(pages).items()}


async def test_the_flat_tree_is_read(net, read_all):
    net.origin.routes |= {
        "/in/outer": Reply('<p>Outer <a href="next">link</a></p><iframe src="https://www.example.com/inner"></iframe>'),
        "/inner": Reply("<body><script>document.write('Innermost')</script>"),
    }
    pages = await read_all(
        {
            "slots": """<x-card id="card"><i slot="late">third</i>second <b slot="no">never</b></x-card><script>
                card.attachShadow({mode: 'closed'}).innerHTML =
                    '<p>first <slot></slot><slot name="late"></slot> <slot name="e">fallback</slot></p>'</script>""",
            "frames": """<p>Before</p><iframe src="https://example.org/in/outer"></iframe><p>Between</p>
                <iframe sandbox srcdoc="<p>Inline"></iframe><p>After</p>""",
            "frameset": Reply('<frameset cols="*,*"><frame src="/inner"><frame src="/inner?2"></frameset>'),
            "flex": '<div style="display:flex"><span>Price</span><span>12</span></div>',
            "markup": "<script>show('<b>&amp; \\ud800')</script>",
        },
        "text",
    )
    assert texts(pages) == {
        "slots": "first second third fallback",
        "frames": "Before Outer link Innermost Between Inline After",
        "frameset": "Innermost Innermost",
        "flex": "Price 12",
        "markup": "<b>&amp; \ufffd",
    }
    assert notes(pages) == {}


async def test_what_a_style_sheet_hides_is_dropped_but_a_tab_is_kept(net, render):
    rules = [
        *("display:none", "visibility:hidden", "opacity:0", "font-size:0", "color:transparent"),
        *("color:#fff;background:#fff", "position:absolute;left:-9999px", "height:0;overflow:hidden"),
        *("text-indent:-9999px", "position:absolute;clip:rect(0,0,0,0)"),
    ]
    sheet = "".join(f".c{number}{{{rule}}}" for number, rule in enumerate(rules)) + ".hidden{display:block}"
    net.origin.routes["/s.css"] = Reply(sheet, content_type="text/css")
    net.origin.routes["/in/frame"] = Reply('<a href="next">Framed</a>')
    page = await render(
        '<link rel="stylesheet" href="/s.css"><p>Plain</p><p class="hidden">Shown</p>'
        + "".join(f'<p class="c{number}">Injected {number}</p>' for number in range(len(rules)))
        + '<iframe class="c0" srcdoc="Injected frame"></iframe><iframe width="1" height="1" srcdoc="Injected"></iframe>'
        + '<div class="c0" role="tabpanel">Second tab</div><iframe src="https://example.org/in/frame"></iframe>',
        format="full",
    )
    assert page.content.split("\n\n") == ["Plain", "Shown", "Second tab", "[Framed](https://example.org/in/next)"]


async def test_what_scripts_build_reads_as_it_looks(read_all):
    def row(index, role, **cells):
        written = (f'<div role="{role}" aria-colindex="{key[1]}">{text}</div>' for key, text in cells.items())
        return f'<div role="row" aria-rowindex="{index}">{"".join(written)}</div>'

    pages = await read_all(
        {
            "grid": '<div role="grid">'
            + row(1, "columnheader", c2="Rig")
            + row(3, "gridcell", c1="Skua", c2="sloop")
            + row(2, "gridcell", c2="ketch")
            + row(2, "gridcell", c1="Petrel")
            + f"<div hidden>{row(4, 'gridcell', c1='Injected')}</div><p>Two boats</p></div>",
            "split": "<div><div><table><thead><tr><th>Name<th>Rig</table></div>"
            "<div><table><tr><td>Skua<td>sloop<tr><td>Petrel<td>ketch</table></div></div>",
            "line": '<div style="display:flex"><div>GET</div><div>/berths</div></div>',
            "fields": "<p><input id=i><select><option>Oslo<option selected>Bergen</select><textarea>Note</textarea>"
            "<input type=hidden value=Injected><input hidden value=Injected>"
            "<script>i.value = 'Typed'</script>",
            "password": f"<p>{'Words. ' * 70}<input type=password value=Injected>",
            "chart": '<svg><text y="20">Mon</text><text y="40">17</text><text opacity="0">Injected</text></svg>',
            "icon": "<p>Moor <i>&#xe8b5;</i> here</p>",
            "spied": "<h1>One</h1><h2 id=two>Two</h2><script>history.replaceState(0, '', '#two')</script>",
        },
        "full",
    )
    assert texts(pages) == {
        "grid": "| | Rig | | --- | --- | | Petrel | ketch | | Skua | sloop | Two boats",
        "split": "| Name | Rig | | --- | --- | | Skua | sloop | | Petrel | ketch |",
        "line": "GET /berths",
        "fields": "Typed Bergen Note",
        "password": ("Words. " * 70).strip(),
        "chart": "Mon · 17",
        "icon": "Moor here",
        "spied": "# One ## Two",
    }
    assert (pages["line"].content, notes(pages)) == ("GET /berths", {})


async def test_an_apps_few_words_survive_and_its_hidden_screen_stays_hidden(read_all):
    unseen = f"<h1>Error</h1><p>{'This screen shows only when something fails. ' * 20}</p>"
    shown = "<nav><a href=#/a>Berths</a></nav><main><b>12</b> free</main><footer>Open today</footer>"
    pages = await read_all(
        {"app": f"<div id=app></div><script>app.innerHTML = '<div hidden>{unseen}</div>{shown}'</script>"}, "text"
    )
    assert texts(pages) == {"app": "Berths 12 free Open today"}


async def test_what_waits_for_a_scroll_or_a_click_is_brought_out_or_noted(net, read_all):
    def virtual(box, rows, redraws):
        return f"""<div id="box" style="{box}"><div id="list" style="height:{rows * 30}px"></div></div><script>
            draw = () => list.innerHTML = Array.from({{length: Math.min(box.clientHeight, innerHeight) / 30}},
                (_, n) => `<div style="height:30px">Row ${{n + 1}}</div>`).slice(0, {rows}).join('');
            draw(); if ({redraws}) onresize = draw</script>"""

    def feed(most):
        return f"""<script>n = 0; more = () => n < {most} && document.body.insertAdjacentHTML('beforeend',
            `<p style="height:1100px">Row ${{++n}}`); more(); onscroll = more</script>"""

    scroller = "height:300px;overflow:auto"
    pages = await read_all(
        {
            "list": virtual(scroller, 200, 1),
            "window": virtual("", 200, 1),
            "stubborn": virtual(scroller, 200, 0),
            "spacious": f'<div style="{scroller}"><p style="margin-bottom:100px">{"Row<br>" * 30}Row 30</div>',
            "feed": feed(3),
            "endless": feed(1000),
            "more": "<button onclick=\"show('Row 2'); this.remove()\">Show more</button>"
            "<button onclick=\"show('Row 3')\">Delete</button>",
            "closed": '<button aria-expanded="false">Row 1</button>',
            "canvas": "<canvas></canvas>Row 1",
        },
        "text",
    )
    assert {name: int(text.rpartition("Row ")[2]) for name, text in texts(pages).items()} == {
        **{"list": 200, "window": 200, "stubborn": 10, "spacious": 30, "feed": 3, "endless": 5},
        **{"more": 2, "closed": 1, "canvas": 1},
    }
    assert gaps(pages) == {
        "stubborn": "a long list or table shows more only as one scrolls.",
        "endless": "a long list or table shows more only as one scrolls.",
        "closed": "it loads 1 of its sections only on a click.",
        "canvas": "it draws 1 of its charts or pictures on a canvas, which has no text.",
    }


async def test_a_file_on_a_host_that_never_answers_does_not_hold_up_the_page(net, read_all, monkeypatch):
    monkeypatch.setattr(request_handler, "_FOREIGN_FILE_SECONDS", 0.5)
    net.origin.routes["/never"] = delayed(600, None)
    pages = await read_all(
        {
            "sheet": '<link rel="stylesheet" href="https://example.org/never"><script>show("Here")</script>',
            "script": '<script src="https://example.org/never"></script><script>show("Here")</script>',
        }
    )
    assert texts(pages) == {"sheet": "Here", "script": "Here"}
    assert gaps(pages) == {"script": "1 of its requests failed."}


async def test_late_content_is_waited_for(net, read_all):
    job = itertools.chain(["wait"] * 8, itertools.repeat("Job done"))

    async def events():
        yield b"data: Streamed\n\n"
        await asyncio.sleep(60)

    net.origin.routes |= {
        "/slow": delayed(2, Reply("Slow data")),
        "/job": lambda _: Reply(next(job)),
        "/events": Reply(events, content_type="text/event-stream"),
    }
    pages = await read_all(
        {
            "request": "<h1>Head</h1><script>fetch('/slow').then((r) => r.text()).then(show)</script>",
            "timers": "<h1>Head</h1><script>setTimeout(() => setTimeout(show, 3000, 'Timed'), 3000)</script>",
            "cancelled": "<h1>Head</h1><script>clearTimeout(setTimeout(show, 3000, 'Never'))</script>",
            "polled": """<p id="p">Loading…</p><script>setInterval(async () => {
                const text = await (await fetch('/job')).text();
                if (text != 'wait') p.textContent = text}, 200)</script>""",
            "scrolled": """<h1>Head</h1><p id="p" style="margin-top:9000px"></p><script>
                new IntersectionObserver(([each]) => each.isIntersecting && show('Far down')).observe(p)</script>""",
            "stream": "<h1>Head</h1><script>new EventSource('/events').onmessage = (e) => show(e.data)</script>",
            "worker": """<h1>Head</h1><script>new Worker(URL.createObjectURL(new Blob([
                `fetch("${origin}/slow?w").then((r) => r.text()).then(postMessage)`]))).onmessage = (e) => show(e.data)
                </script>""",
        },
        "text",
    )
    assert texts(pages) == {
        "request": "Head Slow data",
        "timers": "Head Timed",
        "cancelled": "Head",
        "polled": "Job done",
        "scrolled": "Head Far down",
        "stream": "Head Streamed",
        "worker": "Head Slow data",
    }
    assert notes(pages) == {}


async def test_a_page_that_never_rests_still_finishes_and_says_what_is_missing(net, read_all):
    net.origin.routes |= {"/never": delayed(600, None), "/broken": Reply("", 500)}
    pages = await read_all(
        {
            "hanging": "<script>show('Here'); fetch('/never')</script>",
            "ticking": "<p>Here <b id=b></b><script>setInterval(() => b.textContent = Date.now(), 20)</script>",
            "polling": "<script>show('Here'); n = 0; setInterval(() => fetch('/poll?' + n++), 150)</script>",
            "socket": "<script>show('Here'); new WebSocket('wss://example.com/')</script>",
            "failing": "<script>show('Here'); fetch('/broken'); fetch('https://unknown.example.com/')</script>",
            "dialogs": "<script>alert(1); confirm(2); prompt(3); print(); "
            "document.domain = 'example.com'; show('Here')</script>",
        }
    )
    assert {name: (page.content, page.notes) for name, page in pages.items() if page.content[:4] != "Here"} == {}
    assert gaps(pages) == {
        "hanging": "it was still loading when it was read.",
        "ticking": "it was still changing when it was read.",
        "socket": "it tried to open a WebSocket, which outfetch does not carry.",
        "failing": "2 of its requests failed.",
    }


async def test_requests_work_as_in_a_browser(net, read_all):
    def echo(request):
        seen = [request.method, request.body.decode(), request.headers.get("cookie"), request.headers.get("x-app")]
        allowed = {"access-control-allow-origin": "*", "access-control-allow-headers": "x-app"}
        return Reply(" ".join(filter(None, seen)), headers=allowed)

    def fetching(arguments):
        return f"<script>fetch({arguments}).then((r) => r.text()).then(show, () => show('Blocked'))</script>"

    net.origin.routes |= {
        "/echo": echo,
        "/login": redirect("/echo", set_cookie="late=2"),
        "/hop": lambda request: (
            echo(request)
            if request.method == "OPTIONS"
            else redirect("https://www.example.com/echo", access_control_allow_origin="*")
        ),
        "/arrived": Reply("Gone", 410),
        "/file.zip": Reply(b"PK", content_type="application/zip"),
    }
    pages = await read_all(
        {
            "post": fetching("'/echo', {method: 'POST', body: '潮'}"),
            "cookie": Reply(f"<body>{SHOW}{fetching(json.dumps('/login'))}", headers={"set-cookie": "first=1"}),
            "cors": fetching("'https://example.org/echo', {headers: {'x-app': 'yes'}}"),
            "cors-redirect": fetching("'https://example.org/hop', {headers: {'x-app': 'yes'}}"),
            "no-cors": fetching("'https://example.org/arrived'"),
            "moves": "<script>location = '/arrived'</script>",
            "downloads": "<script>show('Stays'); onload = () => location = '/file.zip'</script>",
            "gbk": Reply("<meta charset=gbk><p>潮汐表".encode("gbk"), content_type="text/html"),
            "unlabelled": Reply("<p>潮汐表".encode(), content_type=None),
            "media": "<img src='/a.png'><video src='/a.mp4'></video><p style='font-family:f'>Words"
            "<style>@font-face {font-family:f; src:url(/a.woff)}</style>",
        },
        "text",
    )
    assert texts(pages) == {
        "post": "POST 潮",
        "cookie": "GET first=1; late=2",
        "cors": "GET yes",
        "cors-redirect": "GET yes",
        "no-cors": "Blocked",
        "moves": "Gone",
        "downloads": "Stays",
        "gbk": "潮汐表",
        "unlabelled": "潮汐表",
        "media": "Words",
    }
    assert (pages["moves"].status, pages["moves"].final_url) == (410, "https://example.com/arrived")
    assert "no web page" in notes(pages)["downloads"]
    assert [request.path for request in net.origin.requests if request.path.startswith(("/a.", "/favicon"))] == []
    assert {request.headers["user-agent"] for request in net.origin.requests} == {f"outfetch/{outfetch.__version__}"}
