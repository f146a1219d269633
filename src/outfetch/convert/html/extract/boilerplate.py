"""The positive signs of boilerplate: what its boxes are called, and the labels that stand over it."""

import re

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import HEADING_LEVELS, Box
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.tokens import COMMENT_NAMES, name_words

# These name a box that is never the content. The rest of `_NAMES` may: a `modal` can hold a product's details.
_SIDE_NAMES = frozenset(
    "ad ads adv advert advertisement advertising sponsor sponsored share sharing social related recommend "  # noqa: SIM905
    "recommended recommendations popular trending rank ranking hot tuijian xgyd newsletter subscribe subscription "
    "signup cookie cookies consent gdpr breadcrumb breadcrumbs crumb paywall sidebar complementary footer "
    "copyright".split()
).union(site_markup.SIDE_BOXES)
# An article may be a ranking itself, so these count only for a box of links.
_LIST_NAMES = frozenset(("rank", "ranking", "hot", "popular", "trending", "recommend", "recommended", "teaser", "toc"))
_MIN_LIST_LINK_SHARE = 0.2
_NAMES = _SIDE_NAMES | frozenset(
    "promo banner cta pagination pager toolbar teaser login modal popup tags nav navbar navigation menu side foot "  # noqa: SIM905
    "credit credits player toc comments".split()
)
# Each of these names a cookie panel by itself. Otherwise it takes two words, as in "cookie-bar".
_CONSENT_MANAGERS = frozenset(("cookiebanner", "cookiebar", *site_markup.CONSENT_PANELS))
_CONSENT_NAMES = _CONSENT_MANAGERS | {"cookie", "cookies", "consent", "gdpr"}
_PANEL_NAMES = _CONSENT_MANAGERS | {"banner", "bar", "modal", "dialog", "popup"}
_SURROUNDING_NAMES = _SIDE_NAMES | COMMENT_NAMES | _CONSENT_NAMES
# Generated hashes spell "ad" by chance, and a utility class such as `[&_nav]:hidden` speaks of other elements.
_NOT_A_NAME = re.compile(r"__(?![a-z]{5})[\w-]{5}(?![\w-])|(?<![a-z])[a-z]{0,3}\d+[a-z][a-z\d]*|[\[:][^ #]*")
# "has-sidebar" describes the content's own box.
_QUALIFIERS = frozenset(("has", "with", "no"))
_LABEL = re.compile(
    r"\W{0,4}(?:related(?! work)|read (?:also|more|next)|also read|recommended(?: for|\W*$| (?:art|post|stor|read))"
    r"|you (?:may|might) (?:also|like)|more (?:from|on|stories|news|like)|most (?:read|popular)|trending|don.t miss"
    r"|popular (?:post|art|stor)|(?:latest|recent) (?:post|art|stor|news)|share(?: this| on|\W*$)"
    r"|follow us|tag(?:s|ged)\b"
    r"|(?:previous|next) (?:post|art|stor)|advertisement|sponsored|subscribe|sign up|leave a (?:reply|comment)"
    r"|lesen sie|auch interessant|mehr zum thema|anzeige\W*$|werbung\W*$|(?:à|a) lire|lire aussi|publicité\W*$"
    r"|(?:lee|lea|leer) (?:también|más)|te puede interesar|publicidad|le(?:ia|ggi) (?:também|mais|anche)|lees ook"
    r"|czytaj (?:też|także)|baca juga|(?:berita|artikel) terkait|läs (?:mer|också)|читайте|реклама\W*$|관련\s?기사"
    r"|.{0,4}(?:(?:相[关關]|推[荐薦]|[热熱][门門点]|延伸|最新|往期)(?:文章|[阅閱][读讀]|新[闻聞]|推[荐薦]|[资資][讯訊]|报道|回顾)"
    r"|猜你喜[欢歡]|[为為][你您]推[荐薦]|排行榜?\W*$|関連記事|人気記事|おすすめ記事|あわせて読みたい|ランキング\W*$)"
    r"|[上下]一[篇条]|分享到|[标標][签籤][:：]|[广廣広]告\W*$|スポンサーリンク)"
)
_SMALL_PRINT = re.compile(
    r"^(?:copyright )?©|all rights reserved|版[权權]所有|icp[备证]|uses? cookies|accept (?:all )?cookies|使用 ?cookie"
)
# Chinese sites end an article with these, inside its box: the editor, a disclaimer, the next article, a code to scan.
_CLOSING_LINE = re.compile(
    r"\W{0,2}(?:(?:责任|責任|本文|值班)?(?:编辑|編輯|责编|責編) ?[:：].{0,24}$|[上下]一[篇条則][:： ]"
    r"|.{0,4}[声聲]明\W.{0,200}(?:本站|本[网網]|平[台臺]|不代表|[转轉][载載])|.{0,4}(?:扫一扫|[扫掃]描?.{0,2}二[维維][码碼]).{0,20}$"
    r"|Notice: The content above)"
)
_CONTROLS = frozenset(("[ edit ]", "[edit]", "edit", "copy", "copy code", "read more", "show more", "advertisement"))
_CONTROLS |= {"编辑", "編輯", "复制", "复制代码", "展开", "收起", "展开全文", "阅读全文", "查看更多", "广告", "廣告"}
# Alone in a block, these are icons, or the zero-width filler of a site builder's empty paragraph.
_ORNAMENTS = " ←↑→↓↗►▶▼›»\u200b\u200c\u200d"
_MAX_SMALL_PRINT_CHARS = 300


def is_named(box: Box, measures: Measures) -> bool:
    """Whether the box's class, id or role calls it boilerplate."""
    return _has_name(_NAMES, box, measures)


def may_surround(names: str) -> bool:
    """Whether a box with these names could be a side box, a cookie panel or comments. This quickly rules out most."""
    return not _SURROUNDING_NAMES.isdisjoint(name_words(names))


def is_side_box(box: Box, measures: Measures) -> bool:
    """Whether its name leaves no doubt that it is boilerplate."""
    return _has_name(_SIDE_NAMES, box, measures)


def is_consent_box(box: Box, measures: Measures) -> bool:
    return _has_name(_CONSENT_NAMES, box, measures) and _has_name(_PANEL_NAMES, box, measures)


def is_comments(box: Box, measures: Measures) -> bool:
    return _has_name(COMMENT_NAMES, box, measures)


def _has_name(wanted: frozenset[str], box: Box, measures: Measures) -> bool:
    if wanted.isdisjoint(name_words(box.names)) or box.tag in ("pre", "dt", "dd") or box.tag in HEADING_LEVELS:
        return False
    # A section's id is made of its heading's words: "Cookies", "Comments", "Page footer".
    is_section = measures.levels[box.start] < NO_HEADING and (box.tag == "section" or "sect" in box.names)
    names = name_words(_NOT_A_NAME.sub(" ", box.names.partition("#")[0] if is_section else box.names))
    if measures.link_share(box.start, box.end) <= _MIN_LIST_LINK_SHARE:
        names -= _LIST_NAMES
    return _QUALIFIERS.isdisjoint(names) and not wanted.isdisjoint(names)


def is_label(text: str) -> bool:
    """Whether the text opens as the label of recommendations, sharing or an advertisement does."""
    return bool(_LABEL.match(text[:40].lower()))


def is_small_print(text: str) -> bool:
    return len(text) < _MAX_SMALL_PRINT_CHARS and bool(_SMALL_PRINT.search(text.lower()))


def is_closing_line(text: str) -> bool:
    return len(text) < _MAX_SMALL_PRINT_CHARS and bool(_CLOSING_LINE.match(text))


def is_control(text: str) -> bool:
    """Whether the text is all of a button or an icon."""
    return text.lower() in _CONTROLS or not text.strip(_ORNAMENTS)
