"""Bot challenges are known by their shape, and pages that only speak of them are not taken for one."""

import pytest

import outfetch
from outfetch.convert.html.blocked_pages import CHALLENGE

MENU = "<nav>" + "".join(f"<a href=/{n}>Section number {n}</a>" for n in range(30)) + "</nav>"
WIDGET = "<div class=g-recaptcha data-sitekey=k></div>"


def notes(html):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", "https://example.com/").notes


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>Vielä yksi vaihe</h1><p>Jatka sivustolle alla olevan ruudun kautta.</p><form>{WIDGET}</form>",
        "<p>Nog één stap.</p><iframe src='https://captcha.example/frame'></iframe>",
        "<p>Введите символы с картинки</p><form><img src=/showcaptcha><input name=rep></form>",
        f"{MENU}<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>{WIDGET}",
        "<meta name=robots content=noindex><p>Nous vérifions que vous êtes humain.</p>",
        "<p>We are checking this connection.</p><p>Reference 8a1f0c77d2e94b31</p><script src=/challenge.js></script>",
        "<h1>Making sure you're not a bot!</h1><script id=gate_challenge type=application/json>{}</script>"
        + "<p>This server asks each browser for a proof of work, which makes scraping it costly.</p>" * 8,
    ],
)
def test_a_challenge(html):
    assert notes(html) == (CHALLENGE,)


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>Contact</h1><p>Write to the keeper.</p><form><input type=email><textarea></textarea>{WIDGET}</form>",
        f"<h1>Sign in</h1><form><input name=user><input type=password>{WIDGET}</form>",
        "<div id=root></div><div id=recaptcha-container></div><script src=app.js></script>",
        "<p>The lock opens at six.</p><script src=https://example.com/recaptcha/api.js></script>",
        "<p>The lock opens at six.</p><div class=grecaptcha-badge><iframe src=/recaptcha/anchor></iframe></div>",
        "<article><h1>Gates</h1><p>Our site now asks you to verify you are human.</p><p>We are sorry.</p></article>",
        f"{MENU}<h1>Help</h1><p>If a box says “verify you are human”, tick it. {'It goes away in a moment. ' * 9}",
        "<h1>Day 4</h1><p>Solve this challenge in under an hour, and check that the robot reaches the gate.</p>",
    ],
)
def test_no_challenge(html):
    assert CHALLENGE not in notes(html)
