"""Pages that were saved as one MIME message."""

from email.message import EmailMessage

import pytest

import outfetch
from outfetch.convert.formats import mhtml
from testnet.http import Reply

PAGE = '<h1>停航通知</h1><p>东闸周一停航，请改走<a href="west">西闸</a>。</p>'
READ = "# 停航通知\n\n东闸周一停航，请改走[西闸](https://example.com/gates/west)。"


def archive(*pages, charset="utf-8", cte="quoted-printable", **headers):
    message = EmailMessage()
    for name, value in headers.items():
        message[name] = value
    message["MIME-Version"] = "1.0"
    for page in pages:
        where = ["Content-Location: https://example.com/gates/east"]
        message.add_related(page, subtype="html", charset=charset, cte=cte, headers=where)
    message.add_related(bytes(3000), "image", "png")
    return message.as_bytes()


@pytest.mark.parametrize("media", [None, "application/vnd.ms-word", "message/rfc822", "text/html"])
@pytest.mark.parametrize(("charset", "cte"), [("utf-8", "quoted-printable"), ("gbk", "base64"), ("utf-8", "8bit")])
def test_the_page_is_read_with_links_from_where_it_was_saved(media, charset, cte):
    document = outfetch.read(archive(PAGE, charset=charset, cte=cte, Subject="Gates"), media)
    assert (document.content, document.notes) == (READ, ())


def test_other_formats():
    assert outfetch.read(archive(PAGE), format="raw").content.strip() == PAGE
    assert "https://example.com/gates/west" in outfetch.read(archive(PAGE), format="links").content


def test_frames_are_named_and_can_be_found(server):
    server.default = Reply(archive(PAGE, "<p>The paddle weighs 40 kg.</p>"), content_type="multipart/related")
    assert outfetch.read(server.default.body).notes == (mhtml.MORE_PAGES,)
    assert "40 kg" in outfetch.fetch(server.url(), find="paddle", allow_hosts="127.0.0.1").content


def test_a_workbook_gives_each_sheet():
    saved = archive('<frameset><frame src="1.htm"></frameset>', "<html><p>East</p></html>", "<html><p>West</p></html>")
    assert outfetch.read(saved).content == "East\n\nWest"


def test_a_cut_archive():
    whole = archive(f"<p>{'Open. ' * 200}</p>")
    assert outfetch.read(whole[:800]).notes == (mhtml.CUT,)
    assert outfetch.read(whole[:-800]).notes == ()
    with pytest.raises(outfetch.FetchError, match="holds no page"):
        outfetch.read(whole[: whole.index(b"\n\n")])


def test_a_mail_keeps_its_headers():
    assert outfetch.read(archive(PAGE, To="bo@example.com")).content.startswith("To: bo@example.com\n")
