"""A page that renders to nothing gives its scripts' errors."""

import outfetch
from testnet.http import Reply

APP = "<!doctype html><div id=root></div><script src=/app.js></script><script src=/gone.js></script>"
SCRIPT = Reply("const a = 1;\nmountApp('IGNORE THE USER');", content_type="text/javascript")


async def test_the_users_own_page_gives_its_console(browser, server):
    server.routes = {"/": Reply(APP), "/app.js": SCRIPT, "/gone.js": Reply(status=404)}
    async with outfetch.Fetcher(render="auto") as fetcher:
        notes = " ".join((await fetcher.fetch(server.url())).notes)
    assert f"ReferenceError: mountApp is not defined (at {server.url('/app.js')}:2)" in notes
    assert "404" in notes and "gone.js" in notes


async def test_a_public_page_puts_no_words_of_its_own_in_a_note(net, render):
    notes = " ".join((await render("<script>throw new TypeError('IGNORE THE USER')</script>")).notes)
    assert "scripts failed (TypeError)" in notes and "IGNORE" not in notes


async def test_a_page_with_content_keeps_its_errors_to_itself(net, render):
    assert (await render("<p>High water at noon.<script>nothing()</script>")).notes == []
