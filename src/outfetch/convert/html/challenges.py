"""Recognise a bot challenge by its shape: a bare page that holds a test of the visitor, and nothing to read.

Its wording varies by vendor and language, and an article may quote it. So words settle only a page with nothing else.
"""

import re

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocked_pages import MAX_SHELL_CHARS, has_empty_root
from outfetch.convert.html.dom import Element, parse
from outfetch.convert.html.dom_helpers import class_of

# Kept as text: most pages are too long to be searched, and should not pay for compiling these.
_DEMANDS = (
    r"(?:verify|verifying|prove|confirm|sure)(?: that)? you(?: are|['’]re) "
    r"(?:a )?(?:human|not a (?:ro)?bot|real person)"
    r"|are you (?:a )?(?:human|(?:ro)?bot)\?|i['’]m not a robot|checking your browser"
    r"|(?:complete|solve) (?:the|this) (?:security check|captcha)"
    rf"|(?:enter|type) the characters you see|human verification|{site_markup.CHALLENGE_TEXTS.pattern}"
    r"|请(?:先)?完成.{0,6}验证|請完成.{0,6}驗證|[您你](?:不是机器人|是真人|是人类)|(?:拖动|按住).{0,4}滑块|进行人机(?:身份)?验证"
    r"|完成[验驗][证證][后後].{0,4}(?:继续|繼續|访问|訪問)|(?:访问|网络)环境(?:存在)?异常|(?:请输入|請輸入)[验驗][证證][码碼].{0,6}(?:继续|访问)"
    r"|ロボットではありません|人間であることを確認"
)
_CHECKING = (
    r"v[eé]rif|confirm|\bprove|\bcheck|\bmak\w+ sure|ensur|detect|bestätig|prüf|comprob|compru|conferm|bevestig"
    r"|potwierd|doğrula|провер|подтверд|підтверд|xác minh|[验驗][证證]|[检檢][测測查]|確認|확인|تحقق"
)
_VISITOR = (
    r"\b(?:ro)?bots?\b|\brob[oô]|\bhuma[in]|\buman[oa]|\bmensch|automated|real person|робот|человек|людина|człowiek"
    r"|insan|人机|机器人|機器人|真人|ロボット|人間|로봇|사람|روبوت"
)
_CLIENT = r"browser|navigat?eur|navegador|браузер|浏览器|瀏覽器|ブラウザ|connection|request|traffic"
_TITLES = (
    f"{site_markup.CHALLENGE_TITLES.pattern}|are you a (?:human|robot)"
    r"|(?:security check|captcha|(?:bot|human) verification)\W*$|.{0,4}(?:安全|人机)验证$|请稍候"
)
_TESTS = r"captcha|turnstile|altcha|geetest"
_GATES = r"challenge|proof.of.work|\bpow\b|verif"
_REFERENCE = r"\b(?:[0-9a-f]{16,}|[0-9a-f]{8}-[0-9a-f]{4}-|\d{1,3}(?:\.\d{1,3}){3}\b)"
_OTHER_FIELDS = (
    "textarea:not([name*=captcha]),select,input:is([type=password],[type=email],[type=tel],[name*=mail],[name*=name])"
)
_MAX_MENU_CHARS = 300
_MAX_LINKS = 8


def is_challenge(text: str, around: int, title: str, source: str) -> bool:
    """Whether a page with this short `text` is a challenge. `around` counts the characters of its menus."""
    words = text.lower()
    is_brief = len(text) <= MAX_SHELL_CHARS * 2
    has_title = re.match(_TITLES, title.lower()) is not None
    if is_brief and (has_title or (not text and re.search(site_markup.CHALLENGE_SCRIPTS.pattern, source))):
        return True
    demands = re.search(_DEMANDS, words) is not None
    checks = re.search(_CHECKING, words) is not None
    doubts = demands or (checks and re.search(_VISITOR, words) is not None)
    lower = source.lower()
    if not (doubts or (checks and re.search(_CLIENT, words)) or "sitekey" in lower or re.search(_TESTS, lower)):
        return False

    page = parse(source, positions=False).select_one("html")
    if page is None:
        return False
    is_bare = around <= _MAX_MENU_CHARS and len(page.select("a[href]")) <= _MAX_LINKS
    is_article = page.select_one("article p + p,time,[rel=author],pre") is not None
    if page.select_one(_OTHER_FIELDS) and not (demands and is_bare and is_brief and len(page.select("p")) < 3):
        return False  # The test guards a form, and the page is there to be read.
    if _has_test(page) and not is_article:
        return doubts or (is_bare and is_brief and not has_empty_root(lower))
    if demands and not is_article and (len(text) <= MAX_SHELL_CHARS or (is_bare and is_brief)):
        return True
    signs = (
        has_title,
        demands,
        _has_gate(page),
        re.search(_REFERENCE, words) is not None,
        page.select_one("meta[name=robots i][content*=noindex i],meta[http-equiv=refresh i]") is not None,
        "document.cookie" in lower and "location" in lower,
    )
    return checks and is_bare and not is_article and sum(signs) >= (1 if doubts and is_brief and not demands else 2)


def _has_test(page: Element) -> bool:
    """A widget, a frame or a picture that tests the visitor. A script alone may be on every page of a site."""
    for element in page.select("[data-sitekey],div,form,iframe,img,input,altcha-widget"):
        names = " ".join([element.attr(name) or "" for name in ("id", "name", "src", "action")])
        is_test = element.attr("data-sitekey") or re.search(
            _TESTS, f"{element.tag} {class_of(element)} {names.lower()}"
        )
        if is_test and not element.closest("[class*=badge],[data-size=invisible]"):
            return True
    return False


def _has_gate(page: Element) -> bool:
    """A script or a form that is named for letting the visitor through."""
    names = [part.attr(name) or "" for part in page.select("script,form") for name in ("id", "src", "action")]
    return re.search(f"{_GATES}|{_TESTS}", " ".join(names).lower()) is not None
