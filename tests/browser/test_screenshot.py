"""The format `image` for a web page."""

import pytest

import outfetch
from outfetch.convert.limits import MAX_IMAGE_BYTES
from testnet.http import Reply
from tests.convert.pngs import commonest_colour, size_of

URL = "https://example.com/"
GREEN = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9H0z" fill="#0f0"/></svg>'
BANDS = (
    '<div style="height:1000px;background:#f00">East</div><div id=west style="height:999999px;background:#00f"></div>'
)


async def test_images_styles_and_fonts_load_only_for_a_screenshot(net, browser):
    sheet = "@font-face{font-family:a;src:url(/a.woff2)} body{font-family:a} img{width:100vw;height:90vw}"
    net.origin.routes |= {
        "/": Reply("<!doctype html><title>Gates</title><link rel=stylesheet href=/a.css>Open<img src=/a.svg>"),
        "/a.css": Reply(sheet, content_type="text/css"),
        "/a.svg": Reply(GREEN, content_type="image/svg+xml"),
    }
    async with outfetch.Fetcher(render="always") as fetcher:
        await fetcher.fetch(URL)
        assert {"/a.svg", "/a.woff2"}.isdisjoint(request.target for request in net.origin.requests)
        page = await fetcher.fetch(URL, "image")
    assert {"/a.svg", "/a.woff2"} <= {request.target for request in net.origin.requests}
    assert (size_of(page.image), commonest_colour(page.image)) == ((1280, 960), "00ff00")
    assert (page.title, page.content_type, page.rendered) == ("Gates", "image/png", True)


async def test_they_pass_the_guard_as_other_requests_do(net, browser, server):
    inner = server.url("/private")
    sheet = f"@font-face{{font-family:a;src:url({inner}1)}} body{{font-family:a;background:url({inner}2)}}"
    net.origin.routes["/"] = Reply(f"<style>{sheet}</style><link rel=stylesheet href={inner}3>Open<img src={inner}4>")
    async with outfetch.Fetcher(allow_hosts="127.0.0.1") as fetcher:
        page = await fetcher.fetch("http://example.com/", "image", render=True)
    assert page.notes == ["The screenshot may lack content: 4 of its requests got refused by the guard."]
    assert server.requests == []


async def test_a_long_page_comes_a_screenful_at_a_time(net, browser):
    net.origin.routes |= {
        "/": Reply(f"<!doctype html><body style='margin:0'>{BANDS}"),
        "/app": Reply(f"<!doctype html><body style='margin:0'><main style='height:100vh;overflow:auto'>{BANDS}"),
    }
    async with outfetch.Fetcher(render="auto") as fetcher:
        calls = [(URL, 0), (URL, 860), (f"{URL}#west", 0), (f"{URL}app", 860)]
        pages = [await fetcher.fetch(url, "image", start) for url, start in calls]
    assert [commonest_colour(page.image) for page in pages] == ["ff0000", "0000ff", "0000ff", "0000ff"]
    assert pages[0].notes == [
        "The screenshot shows pixels 0 to 960 of the page's 1000999. For the next part, pass start=860."
    ]


async def test_even_noise_fits_a_models_limit(render):
    noise = """Noise<canvas width=1280 height=960 style="position:fixed;inset:0"></canvas><script>
        const pen = document.querySelector("canvas").getContext("2d"), image = pen.createImageData(1280, 960);
        image.data.forEach((_, index, data) => data[index] = index % 4 == 3 ? 255 : Math.random() * 256);
        pen.putImageData(image, 0, 0)</script>"""
    assert 3_000_000 < len((await render(noise, format="image")).image) <= MAX_IMAGE_BYTES


async def test_without_a_browser_the_error_says_what_to_do(net, monkeypatch):
    monkeypatch.setattr("outfetch.browser.locate.usual_places", lambda *_: [])
    net.origin.routes["/"] = Reply("<h1>Gates</h1>")
    async with outfetch.Fetcher(render="auto") as fetcher:
        with pytest.raises(outfetch.FetchError, match=r"No screenshot.*Install one.*leave format out"):
            await fetcher.fetch(URL, "image")
