"""Real JavaScript apps from npm packages, each with the page and data that its own documentation would have."""

import asyncio
import json
import mimetypes
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from outfetch.browser.errors import BrowserError
from outfetch.browser.locate import find_browsers
from testnet import CACHE
from testnet.http import Reply

PACKAGES = {
    "swagger-ui-dist": "5.36.0",
    "redoc": "2.5.4",
    "rapidoc": "12.3.0",
    "docsify": "5.0.0",
    "gridjs": "6.2.0",
    "tabulator-tables": "6.7.1",
    "vue": "3.5.48",
    "reveal.js": "6.0.2",
    "@shoelace-style/shoelace": "2.20.1",
}
CDN = "https://example.org/npm"


def browser():
    """The installed browser's path, or None."""
    try:
        return find_browsers(None)[0]
    except BrowserError:
        return None


def _folder(name):
    return CACHE / "apps" / f"{name.rpartition('/')[2]}-{PACKAGES[name]}"


def are_downloaded():
    return all(_folder(name).exists() for name in PACKAGES)


def prepare():
    """Download the packages, once, without their dependencies or scripts. Call it before sealing."""
    from testnet.downloads import once  # Not at the top: that module imports this one.

    if shutil.which("npm") and browser():
        for name in PACKAGES:
            once(_folder(name), partial(_download, name))


def _download(name, folder):
    with tempfile.TemporaryDirectory(dir=CACHE) as draft:
        pack = ["npm", "pack", "--loglevel=error", "--ignore-scripts", f"{name}@{PACKAGES[name]}"]
        subprocess.run(pack, cwd=draft, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(draft).glob("*.tgz"))) as archive:
            archive.extractall(draft, filter="data")
        folder.parent.mkdir(exist_ok=True)
        Path(draft, "package").rename(folder)


def _package_file(request):
    for name in PACKAGES:
        file = _folder(name) / request.path.removeprefix(f"/npm/{name}/").lstrip("/")
        if request.path.startswith(f"/npm/{name}/") and file.is_file():
            kind = mimetypes.guess_type(file)[0]
            return Reply(file.read_bytes(), content_type=kind, headers={"access-control-allow-origin": "*"})
    return Reply("Not found", 404)


def delayed(seconds, reply):
    async def route(_):
        await asyncio.sleep(seconds)
        return reply

    return route


def _json(value):
    return Reply(json.dumps(value), content_type="application/json")


def _page(title, body):
    return Reply(f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>{body}')


def _operation(summary, tag):
    return {"summary": summary, "tags": [tag], "responses": {"200": {"description": "It worked."}}}


SPECIFICATION = {
    "openapi": "3.0.3",
    "info": {"title": "Harbour API", "version": "2.4", "description": "Books berths for visiting boats. 预订泊位。"},
    "paths": {
        "/berths": {"get": _operation("List the free berths", "berths"), "post": _operation("Reserve one", "berths")},
        "/tides/{day}": {"get": _operation("Tide table of a day", "tides")},
    },
}
_API_WORDS = (
    "Harbour API",
    "Books berths for visiting boats",
    "预订泊位",
    "List the free berths",
    "Tide table of a day",
)
_BOATS = [["Petrel", "ketch", 11.4], ["Skua", "sloop", 8.9], ["海鸥", "junk", 14.2]]
_GUIDE = (
    "# Mooring guide\n\nApproach against the tide.\n\n## Fenders\n\n"
    "Hang three on each side.\n\n```sh\nmoor --slow\n```\n"
)

ROUTES = {
    "/openapi.json": _json(SPECIFICATION),
    "/boats.json": delayed(1.5, _json(_BOATS)),
    "/log.json": _json([{"day": day, "wind": f"force {day % 9}"} for day in range(1, 121)]),
    "/swagger/": _page(
        "Swagger UI",
        f'<link rel="stylesheet" href="{CDN}/swagger-ui-dist/swagger-ui.css"><div id="swagger-ui"></div>'
        f'<script src="{CDN}/swagger-ui-dist/swagger-ui-bundle.js"></script>'
        '<script>SwaggerUIBundle({url: "/openapi.json", dom_id: "#swagger-ui"})</script>',
    ),
    "/redoc/": _page(
        "Redoc",
        f'<redoc spec-url="/openapi.json"></redoc><script src="{CDN}/redoc/bundles/redoc.standalone.js"></script>',
    ),
    "/rapidoc/": _page(
        "RapiDoc",
        f'<script type="module" src="{CDN}/rapidoc/dist/rapidoc-min.js"></script>'
        '<rapi-doc spec-url="/openapi.json" render-style="read" load-fonts="false"></rapi-doc>',
    ),
    "/docsify/": _page(
        "Handbook",
        f'<link rel="stylesheet" href="{CDN}/docsify/dist/themes/core.min.css"><div id="app"></div>'
        f'<script>window.$docsify = {{name: "Handbook"}}</script>'
        f'<script src="{CDN}/docsify/dist/docsify.min.js"></script>',
    ),
    "/docsify/README.md": Reply("# Welcome aboard\n\nStart with the [guide](guide.md).", content_type="text/markdown"),
    "/docsify/guide.md": Reply(_GUIDE, content_type="text/markdown"),
    "/gridjs/": _page(
        "Boats",
        f'<link rel="stylesheet" href="{CDN}/gridjs/dist/theme/mermaid.min.css"><div id="grid"></div>'
        f'<script src="{CDN}/gridjs/dist/gridjs.umd.js"></script><script>new gridjs.Grid({{'
        'columns: ["Name", "Rig", "Length"], '
        'server: {url: "/boats.json", then: (rows) => rows}}).render(grid)</script>',
    ),
    "/tabulator/": _page(
        "Log",
        f'<link rel="stylesheet" href="{CDN}/tabulator-tables/dist/css/tabulator.min.css"><div id="log"></div>'
        f'<script src="{CDN}/tabulator-tables/dist/js/tabulator.min.js"></script>'
        '<script>new Tabulator("#log", {height: 300, autoColumns: true, ajaxURL: "/log.json"})</script>',
    ),
    "/vue/": _page(
        "Harbour office",
        f'<div id="app"></div><script src="{CDN}/vue/dist/vue.global.prod.js"></script><script>Vue.createApp({{'
        "data: () => ({boats: []}), async mounted() { this.boats = await (await fetch('/boats.json')).json() },"
        'template: `<h1>In port today</h1><ul><li v-for="boat in boats">{{ boat[0] }}, a {{ boat[1] }}</li></ul>`'
        '}).mount("#app")</script>',
    ),
    "/shoelace/": _page(
        "Dues",
        f'<script type="module" src="{CDN}/@shoelace-style/shoelace/cdn/shoelace-autoloader.js"></script>'
        '<div id="root"></div><script>root.innerHTML = `'
        '<sl-card><h2 slot="header">Harbour dues</h2>A night costs <sl-format-number value="1250" lang="en">'
        '</sl-format-number> crowns.</sl-card><sl-details summary="Is water included?">Yes, and power too.</sl-details>'
        '<sl-tab-group><sl-tab slot="nav" panel="a">Summer</sl-tab><sl-tab slot="nav" panel="b">Winter</sl-tab>'
        '<sl-tab-panel name="a">Open all day.</sl-tab-panel><sl-tab-panel name="b">Closed by ice.</sl-tab-panel>'
        "</sl-tab-group>`</script>",
    ),
    "/reveal/": _page(
        "Talk",
        f'<link rel="stylesheet" href="{CDN}/reveal.js/dist/reveal.css"><div class="reveal"><div class="slides">'
        '<section data-markdown="talk.md" data-separator="^---$"></section></div></div>'
        f'<script src="{CDN}/reveal.js/dist/reveal.js"></script>'
        f'<script src="{CDN}/reveal.js/dist/plugin/markdown.js"></script>'
        "<script>Reveal.initialize({plugins: [RevealMarkdown]})</script>",
    ),
    "/reveal/talk.md": Reply(
        "\n---\n".join(
            f"## Knot {n}\n\nThe {knot}." for n, knot in enumerate(["bowline", "reef", "hitch", "bend", "eight"])
        ),
        content_type="text/markdown",
    ),
    "/portal/": _page(
        "Portal",
        '<iframe src="/docsify/#/guide" width="900" height="500"></iframe>'
        '<iframe src="https://example.org/swagger/" width="900" height="500"></iframe>',
    ),
}


@dataclass(frozen=True)
class App:
    url: str
    words: tuple[str, ...]
    """What a person sees there. None of it is in the page's static text."""
    gap: str = ""
    """What a note should say is missing."""


_CLOSED = "it loads 3 of its sections only on a click"
APPS = {
    "Swagger UI": App("https://example.com/swagger/", (*_API_WORDS, "POST /berths", "/tides/{day}"), _CLOSED),
    "Redoc": App("https://example.com/redoc/", (*_API_WORDS, "Reserve one", "It worked.")),
    "RapiDoc": App("https://example.com/rapidoc/", (*_API_WORDS, "/tides/{day}", "It worked.")),
    "docsify": App("https://example.com/docsify/#/guide", ("Mooring guide", "three on each side", "moor --slow")),
    "Grid.js": App("https://example.com/gridjs/", ("Rig", "Petrel", "8.9", "海鸥")),
    "Tabulator": App("https://example.com/tabulator/", ("| day | wind |", "| 1 | force 1 |", "| 120 | force 3 |")),
    "Vue": App("https://example.com/vue/", ("In port today", "Skua, a sloop")),
    "Shoelace": App(
        "https://example.com/shoelace/", ("Harbour dues", "1,250", "water included", "power too", "by ice")
    ),
    "reveal.js": App("https://example.com/reveal/", ("The bowline", "The reef", "The eight")),
    "frames": App("https://example.com/portal/", ("three on each side", *_API_WORDS), _CLOSED),
}


def serve(origin):
    """Puts the apps, and a CDN with their packages, on an http.Server."""
    origin.routes |= ROUTES
    origin.default = _package_file
