import random
import re

import pytest

from outfetch.convert.document import Document, Heading
from outfetch.excerpts.excerpt import Query, excerpt_of

FILLER = "The harbour office keeps a ledger of the boats that pass, and the clerk reads it every evening.\n\n"
LABEL = re.compile(r"(?:\A|\n\n)\[offset (\d+)\][^\n]*\n")


def markdown(text):
    headings = (Heading(len(m[1]), m[2], m.start()) for m in re.finditer(r"(?m)^(#{1,6}) (.*)", text))
    return Document(text, headings=tuple(headings))


def spread(*paragraphs, gap=20):
    return markdown(FILLER * gap + "".join(f"{paragraph}\n\n{FILLER * gap}" for paragraph in paragraphs))


def find(document, words, **options):
    return excerpt_of(document, Query(find=words, **options))


def excerpts(content):
    parts = LABEL.split(content)
    assert parts[0] == ""
    return [(int(offset), text) for offset, text in zip(parts[1::2], parts[2::2], strict=True)]


@pytest.mark.parametrize("gap", [20, 1000], ids=["whole", "shortlisted"])
@pytest.mark.parametrize(
    ("words", "wanted", "decoy"),
    [
        ("How are refunds processed?", "We process a refund within ten days.", "How are the others? They are well."),
        ("call times out", "A timeout ends the call.", "The times of a call are printed."),
        ("timezone", "Pick a time zone first.", "In time, the ozone fades."),
        ("retried", "Each call retries twice.", "A retrospective follows."),
        ("cat", "Two cats live aboard.", "Concatenate the catalogue."),
        ("drawbacks", "One disadvantage is the noise.", "Draw the curtain back."),
        ("connection timeout", "The connection timeout is 5.", "A timeout ends play. No connection is implied."),
        ("max_retries", "Set `max_retries` to 3.", "The max number of retries varies."),
        ("max_retries", "Set max\\_retries to 3.", "Set max\\_retries\\_total to 9."),
        ("max retries", "Set maxRetries to 3.", "The maximal effort."),
        ("getUser", "Call getUser() first.", "Call getUserById() first."),
        ("user by id", "Call getUserById() first.", "Call later."),
        ("is_set", "Check isSet first.", "The sun will set."),
        ("many-to-many", "Declare a ManyToManyField.", "There are many ways to go."),
        ("--no-verify", "Pass --no-verify to skip hooks.", "There is no need to verify."),
        ("-i", "Use -i for any case.", "Use --include or wi-fi, as I do."),
        ("C++", "Bindings exist for C++ too.", "Bindings exist for C too."),
        ("error 404", "Status 404 is sent.", "Status 4040 or 1404 is sent."),
        ("3.11", "It needs 3.11 at least.", "It has 11 parts and 3 lids."),
        ("WHO", "The WHO published it.", "Whoever wrote the whole."),
        ("cafe", "The Café opens at six.", "The cage is shut."),
        ("İstanbul", "Ferries run to ISTANBUL.", "Ferries run daily."),
        ("zlutoucky", "Kůň je žluťoučký.", "Kůň je bílý."),
        ("api", "ＡＰＩの説明です。", "別の説明です。"),
        ("установка", "Порядок Установки описан ниже.", "Порядок удаления описан ниже."),
        ("退款需要多久？", "退款将在七个工作日内到账。", "这款产品需要充电。"),
        ("如何配置代理", "代理服务器的设置位于网络页。", "代表们整理了配件。"),
        ("猫", "船上有一只猫。", "船上有一只狗。"),
        ("在线", "支持在线办理。", "线路在维修。"),
        ("python超时", "Python的超时默认为五秒。", "Python的版本很多。"),
        ("サーバーの再起動方法は？", "サーバを再起動するにはボタンを押します。", "サービスの方針です。"),
        ("りんごの値段", "りんごの価格は百円です。", "みかんの価格は五十円です。"),
        ("ﾊﾟｽﾜｰﾄﾞ", "パスワードを入力します。", "パスタを食べます。"),
        ("환불은 언제", "환불을 신청하면 사흘 걸립니다.", "배송은 이틀 걸립니다."),
        ("คืนเงิน", "เราจะคืนเงินภายในเจ็ดวัน", "เราจะส่งของวันนี้"),
        ("किराया", "नाव का किराया दस रुपये है।", "नाव किनारे पर है।"),
        ("pricing", "Our pricing is flat.", "See [this](https://example.com/pricing/pricing)."),
    ],
)
def test_the_best_match_comes_first(words, wanted, decoy, gap):
    content = find(spread(decoy, wanted, decoy, gap=gap), words, max_chars=400).content
    assert wanted in excerpts(content)[0][1]


def test_a_related_word_ranks_but_is_no_match_by_itself():
    plain, related = "The shop sells rope.", "The shop sells violins."
    document = spread(plain, plain, related, plain)
    assert related in excerpts(find(document, "shop with cellos or a guitar", max_chars=200).content)[0][1]
    assert find(document, "guitar").content == ""


def test_a_passage_has_its_heading_path_and_is_found_by_it():
    sections = (
        f"## {name}\n\n{FILLER * 12}### Limits\n\n{FILLER * 9}Weight: {name[::-1]}.\n\n" for name in ("Ferry", "Tug")
    )
    document = markdown("# Fleet\n\n" + "".join(sections))
    content = find(document, "tug weight", max_chars=200).content
    assert re.match(r"\[offset \d+\] Fleet > Tug > Limits\n", content)
    assert "Weight: guT." in content


@pytest.mark.parametrize("gap", [20, 1000], ids=["whole", "shortlisted"])
@pytest.mark.parametrize(
    ("words", "weak"),
    [
        ("lantern paraffin", False),
        ("What does the lantern burn?", False),
        ("ledger", False),
        ("CVE-2023-5869", False),
        ("灯笼烧什么煤油", False),
        ("lantern warranty refund", True),
        ("Is the ledger backed up to the cloud?", True),
        ("CVE-2023-5868", True),
        ("灯笼的保修期限和退款流程", True),
    ],
)
def test_a_weak_match_says_so_and_gives_the_outline(words, weak, gap):
    document = spread("## Lamps\n\nThe lantern burns paraffin.", "灯笼烧煤油。", "It fixes CVE-2023-5869.", gap=gap)
    excerpt = find(document, words)
    assert excerpt.content
    assert ("weak match" in excerpt.notes[0], bool(excerpt.outline)) == (weak, weak)


def test_a_brief_reply_has_less_of_what_is_weaker():
    document = spread("The lantern burns paraffin.", *[f"Lantern {n} is red. {FILLER}" for n in range(40)], gap=5)
    sure, vague = (find(document, words, brief=True) for words in ("lantern paraffin", "lantern"))
    assert len(sure.content) < 2500 < len(vague.content) and "pass max_chars" in sure.notes[0]
    assert len(find(document, "lantern paraffin").content) > 4000


def test_a_lead_in_comes_with_its_code():
    code = "```sh\nfrob --all\n\nfrob --again\n```"
    assert (
        code
        in find(spread(f"To wipe the whole archive in one go, type this:\n\n{code}"), "wipe", max_chars=200).content
    )


@pytest.mark.parametrize(
    "words",
    [
        "zeppelin",
        "what is the zeppelin for",
        "量子的计算",
        "(((",
        ".*",
        "\\",
        "\ud800",
        "\u0301",
        '"\t"',
        ".\n.",
        "'\u2028'",
    ],
)
def test_no_match_says_so_and_gives_the_outline(words):
    document = markdown(f"# Port\n\n{FILLER}## Tides\n\n港口的计划很多，数量不少。")
    excerpt = find(document, words)
    assert (excerpt.content, excerpt.outline, excerpt.next_start) == ("", list(document.headings), None)
    assert excerpt.notes[0].startswith("No passage matches")


@pytest.mark.parametrize(
    ("words", "text"), [("a" + " *" * 40 + " b", "a " + "*" * 300), ("a" + "\\" * 60 + "b", "a" + "\\" * 300)]
)
def test_a_query_of_punctuation_does_not_backtrack(words, text):
    assert find(markdown(text), words).total_chars == len(text)


def test_find_begins_at_start():
    document = spread("The first lantern.", "The second lantern.")
    content = find(document, "lantern", start=document.content.index("first") + 30).content
    assert "second lantern" in content
    assert "first lantern" not in content


def test_a_large_reply_is_not_padded_and_a_full_one_says_that_more_match():
    document = spread("The lantern burns paraffin.", gap=400)
    lone = find(document, "lantern ledger", max_chars=40_000)
    assert len(lone.content) < 6000
    assert len(lone.notes) == 1
    assert "More passages match" in find(document, "ledger", max_chars=1000).notes[1]


@pytest.mark.parametrize("size", [12, 40, 100])
def test_a_small_reply_still_shows_the_match(size):
    content = find(
        markdown("# A heading\n\n" + "sand " * 400 + "lantern " + "sand " * 400), "lantern", max_chars=size
    ).content
    assert "lantern" in content
    assert len(content) <= size


@pytest.mark.parametrize("seed", range(150))
def test_excerpts_are_the_page_at_their_offsets_and_keep_every_limit(seed):
    rng = random.Random(seed)
    pieces = [
        FILLER,
        "tide ",
        "Tide. ",
        "\n",
        "\n\n",
        "\n## Tide\n\n",
        "\n```\n",
        "| a |\n| --- |\n",
        "潮汐。",
        "İß😀",
        "z" * 700,
    ]
    pieces += ["[a](http://example.com/tide)", "a_b ", "ー", "\r\n", ": ", "\ud800"]
    document = markdown("".join(rng.choices(pieces, k=rng.choice([0, 5, 200, 3000]))))
    words = " ".join(rng.choices([*pieces[1:-8], "-", "a_b", "ー", "[", "ß", "ledger"], k=rng.randint(1, 4))) + " tide"
    chars, utf8 = rng.choice([rng.randint(1, 60), 1000, 4000, None]), rng.choice([None, 900, 5000])
    content = find(document, words, max_chars=chars, max_utf8_bytes=utf8).content
    assert bool(content) >= ("\ntide " in document.content)
    assert chars is None or len(content) <= chars
    assert utf8 is None or len(content.encode("utf-8", "surrogatepass")) <= utf8
    if chars is None or chars >= 1000:
        end = 0
        for offset, text in sorted(excerpts(content)):
            assert offset >= end
            assert document.content.startswith(text, offset)
            end = offset + len(text)


def test_the_section_named_by_the_query_beats_passing_mentions():
    mention = "A handler may wrap a handler, as one handler did when the old handler broke down.\n\n"
    document = markdown(
        f"## Handler notes and history\n\n{mention * 9}## Handlers\n\nThey send each record on.\n\n{FILLER}"
    )
    assert "They send each record on." in find(document, "What does a handler do?", max_chars=200).content
