"""Finds a page's language, as a BCP 47 tag."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from outfetch.convert.html.dom import Tree
    from outfetch.convert.html.metadata.meta_tags import Declared

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?![a-z])", re.ASCII)
# Country codes that sites write for their language.
_MISTAKES = {"cn": "zh", "jp": "ja", "kr": "ko"}
_NO_LANGUAGE = ("und", "zxx", "mul", "utf")
_CJK = ("zh", "ja", "ko", "yue")
_SCRIPTS = (("\u4e00", "\u9fff"), ("\u3041", "\u30fa"), ("\uac00", "\ud7a3"))
_SAMPLE_CHARS = 400


def find_language(tree: "Tree", declared: "Declared", title: str) -> str | None:
    """What the page declares, unless its script shows that to be a template's default."""
    root = tree.root
    claims = [root.attr("lang") or root.attr("xml:lang") or ""] if root else []
    claims.append(declared.first("content-language", "og:locale", "dc.language"))
    claims.append(next(declared.stated("inLanguage"), [""])[0])
    tag = next(filter(None, map(language_tag, claims)), None)
    if tag and (max(title, default="") < "\u3040" or is_cjk(tag)):
        return tag
    # Older pages have no paragraphs, only text in cells.
    texts = (each.text for each in tree.select("p")[:10] or tree.select("td,div")[-10:])
    sample = title + "".join(["".join(text[:_SAMPLE_CHARS].split()) for text in texts])
    return _by_script(sample) or tag


def is_cjk(tag: str | None) -> bool:
    return tag is not None and tag.startswith(_CJK)


def language_tag(claim: str) -> str | None:
    """`claim` as a well-formed tag, such as zh-CN for zh_cn, or None if it is none."""
    match = _TAG.match(claim[:20].strip().lower().replace("_", "-"))
    if not match or match[1] in _NO_LANGUAGE:
        return None
    language, script, region = match.groups("")
    return "-".join(filter(None, (_MISTAKES.get(language, language), script.title(), region.upper())))


def _by_script(text: str) -> str | None:
    """Chinese, Japanese and Korean can be told by their characters. Languages that share an alphabet cannot."""
    if text.isascii():
        return None
    wide = [char for char in text if char > "\u3040"]
    han, kana, hangul = (sum(low <= char <= high for char in wide) for low, high in _SCRIPTS)
    # One of these characters says about as much as three letters.
    if (han + kana + hangul) * 4 < len(text):
        return None
    if hangul > han + kana:
        return "ko"
    return "ja" if kana * 10 > han else "zh" if han >= 4 else None
