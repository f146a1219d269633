"""Finds the credit in a Chinese, Japanese or Korean article, where it is a label or a reporter's signature."""

import re
from itertools import islice

# About 200 surnames cover nineteen of twenty Chinese. They tell 记者王芳 (reporter Wang Fang) from 记者调查 (a report).
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾"
    "夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申"
    "欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳穆农司卓古吉"
    "缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟应臧闵苟邬边卞姬仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝傅萧阎伊"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓馮鄧蔣葉蘇呂盧鍾譚陸賈韋鄒龍賀顧龔萬錢嚴湯溫莊賴蕭簡藍歐顏洪赖"
)
# Newspapers pad a name of two characters to the width of three.
_PADDED_NAME = rf"(?<![\u4e00-\u9fff])([{_SURNAMES}]) ([\u4e00-\u9fff])(?![\u4e00-\u9fff])"
_NAME = rf"[{_SURNAMES}][\u4e00-\u9fff]{{1,2}}"
_NAMES = rf"{_NAME}(?:[ 、，,]{_NAME}){{0,7}}"
_ANY_NAME = r"[^\s:：|｜,，。()（）\[\]【】]{2,24}(?: [A-Z][a-z]+){0,2}"
_CREDIT_ENDS = r"(?=\s?(?:$|[)）\]】/／|｜]|通[讯訊][员員]|实习|见习|[摄攝]影|发自|\w{0,6}[报報][道導]))"
_LABELLED = re.compile(
    r"(?<![\u4e00-\u9fff])(?:本文|文章|原文)?(?:作 ?者|撰文|撰稿人?|[执執]笔人?|著者|筆者|執筆者?|投稿者|文)"
    r" ?[:：/／|｜丨]\s?"
    rf"({_NAMES}(?![\u4e00-\u9fff:：·])|{_ANY_NAME}(?![^\s|｜,，)）\]】]))"
)
_REPORTER = re.compile(
    # A line that is only 记者 and a word is an entry of a menu.
    rf"[记記]者(?!(?<=^..)\w{{2,3}}$)(?:[\s:：]?({_NAMES})|[ :：]([\u4e00-\u9fff·]{{2,8}})(?=[)）])){_CREDIT_ENDS}",
    re.MULTILINE,
)
_KOREAN_RANKS = "(?:인턴|수습|선임|전문|객원|시민|사진|취재|영상)"
_KOREAN_REPORTER = re.compile(
    rf"(?<![가-힣])(?!{_KOREAN_RANKS})([가-힣]{{2,4}}?) ?(?:{_KOREAN_RANKS} ?)?(?:기자|특파원)(?![가-힣])"
)
_POSTER = re.compile(rf"(?:^|本[帖贴]由\s?)({_ANY_NAME})\s(?:[发發]表)?[于於] ?\d{{4}}", re.MULTILINE)
_SIGNATURE = re.compile(rf"[。”！？]\s?[（(]({_NAMES})(?: \w{{0,6}}[报報][道導])? ?[)）]$", re.MULTILINE)
_NAME_ALONE = re.compile(rf"({_NAMES})$", re.MULTILINE)
_JOB = (
    r"(?:[评評][论論][员員]|研究[员員]|[记記]者|通[讯訊][员員]|[编編][辑輯]|教授|主任|[部院所局会會社][长長]|博士|律[师師]"
    r"|分析[师師]|作家|学者)"
)
_AFTER_JOBS = rf"(?:[^\s。]{{0,40}}{_JOB})? ?({_NAMES})(?![\u4e00-\u9fff])"
_EDITOR = (
    r"(?:[编編][辑輯集审審]|[责責主美][编編]|校[对對]|[审審][核校]|[录錄]入|[发發][布佈][人者])"
    r"[\s:：/／|｜丨】\]]{1,3}(?:\w{2,4}[ 、，,]){0,3}"
)
_MAX_CREDITS = 8


def credit_under_headline(lines: str) -> str:
    """`lines` are the short ones that follow the headline."""
    lines = re.sub(_PADDED_NAME, r"\1\2", lines)
    for pattern in (_LABELLED, _REPORTER, _KOREAN_REPORTER, _POSTER):
        if match := pattern.search(lines):
            return _name(match)
    match = _NAME_ALONE.match(lines)
    return match[1] if match and not match[1].endswith(("网", "报", "社", "市", "省", "县")) else ""


def credit_in_article(text: str) -> str:
    """A credit in the dateline or at the end. Many different ones belong to a list of articles."""
    for pattern in (_LABELLED, _REPORTER, _KOREAN_REPORTER, _SIGNATURE):
        names = [_name(match) for match in islice(pattern.finditer(text), _MAX_CREDITS)]
        if 0 < len(set(names)) <= 2:
            return names[0]
    return ""


def is_editor(name: str, text: str) -> bool:
    """Whether `text` credits this person with editing."""
    starts = [found.start() for found in islice(re.finditer(re.escape(name), text), _MAX_CREDITS)]
    return any(re.search(f"{_EDITOR}\\Z", text[max(start - 30, 0) : start]) for start in starts)


def _name(match: re.Match[str]) -> str:
    """In these credits, a space between two Chinese names parts two people."""
    name = match[match.lastindex or 0]
    if re.search(f"{_JOB}$", name):  # The name comes after the job, if at all.
        after = re.match(_AFTER_JOBS, match.string[match.end(match.lastindex or 0) :][:100])
        name = after[1] if after else ""
    return name.replace(" ", "、") if _NAME_ALONE.fullmatch(name) else name
