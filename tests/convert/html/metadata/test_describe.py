import json
import random

import pytest

import outfetch

TEXT = "<p>The keeper posts the water level beside the gate each morning, and the boats wait for it.</p>"


def read(html, url="https://www.canal.example/news/gate"):
    return outfetch.read(f"{html}{TEXT}".encode(), "text/html; charset=utf-8", url)


def linked_data(**item):
    return f"<script type=application/ld+json>{json.dumps({'@type': 'NewsArticle'} | item)}</script>"


def site_name(name):
    return f"<meta property=og:site_name content='{name}'>"


@pytest.mark.parametrize(
    ("html", "title", "site"),
    [
        ("<title>A new gate | Lock News</title><h1>A new gate</h1>", "A new gate", "Lock News"),
        ("<title>A new gate for the lock - Lock News</title>", "A new gate for the lock", "Lock News"),
        (f"<title>Lock News » A new gate</title>{site_name('Lock News')}", "A new gate", "Lock News"),
        ("<title>A new gate - Canal</title>", "A new gate", "Canal"),
        ("<title>Gates - a history | Lock News</title><h1>Gates - a history</h1>", "Gates - a history", "Lock News"),
        ("<title>Self-closing gates</title>", "Self-closing gates", None),
        (
            "<title>Lock News: A new gate</title><h1><a href=/>Lock News</a></h1><h3>A new gate</h3>",
            "A new gate",
            "Lock News",
        ),
        (
            "<title>A new gate opens</title><h1><span>Locks</span> <span>A new gate opens</span></h1>",
            "A new gate opens",
            None,
        ),
        ("<title>Fees</title><h1>Fees<a class=headerlink href=#fees>¶</a></h1>", "Fees", None),
        ("<meta property=og:title content='Oak &amp;amp; elm'>", "Oak & elm", None),
        ("<svg><title>Search</title></svg><h1>A new gate</h1>", "A new gate", None),
        (f"<title>Lock News</title>{site_name('Lock News')}", "Lock News", "Lock News"),
        ("<title>三号船闸今日通航_要闻_运河网</title>", "三号船闸今日通航", "运河网"),
        ("<title>三号船闸今日通航-商业频道</title>", "三号船闸今日通航", None),
        ("<title>三号船闸今日通航 - 运河论坛 - Powered by Discuz!</title>", "三号船闸今日通航", "运河论坛"),
        (f"<title>三号船闸今日通航 运河网</title>{site_name('运河网')}", "三号船闸今日通航", "运河网"),
        (f"<title>新しい水門が完成：運河新聞</title>{site_name('運河新聞')}", "新しい水門が完成", "運河新聞"),
    ],
)
def test_title_and_site(html, title, site):
    document = read(html)
    assert (document.title, document.site) == (title, site)


@pytest.mark.parametrize(
    ("html", "author"),
    [
        (linked_data(author=[{"name": "Ann Lee"}, {"name": "Bo Wu"}]), "Ann Lee, Bo Wu"),
        (linked_data(author={"@id": "#a"}, **{"@graph": [{"@id": "#a", "name": "Ann Lee"}]}), "Ann Lee"),
        (
            "<meta name=citation_author content='Lee, Ann'><meta name=citation_author content='Wu, Bo'>",
            "Ann Lee, Bo Wu",
        ),
        ("<meta name=author content='By Ann Lee and Bo Wu'>", "Ann Lee, Bo Wu"),
        ("<meta name=twitter:label1 content='Written by'><meta name=twitter:data1 content='Ann Lee'>", "Ann Lee"),
        ("<meta name=author content=Canal><h1>Gate</h1><p class=byline>By Ann Lee</p>", "Ann Lee"),
        ("<h1>Gate</h1><p>Von Ann Lee | 3. März 2024</p>", "Ann Lee"),
        ("<h1>Gate</h1><a rel=author href=/a>Ann Lee</a>", "Ann Lee"),
        ("<html lang=zh><h1>三号船闸</h1><p>来源：运河网 作者：王芳</p>", "王芳"),
        ("<html lang=zh><h1>三号船闸</h1><p>本报讯（记者 王芳 李明）三号船闸今日通航。</p>", "王芳, 李明"),
        ("<html lang=ja><h1>新しい水門</h1><p>著者：山田太郎</p>", "山田太郎"),
        ("<html lang=ko><h1>새 수문</h1><p>김민수 기자</p>", "김민수"),
        ("<html lang=zh><h1>三号船闸</h1><p>责任编辑：王芳</p>", None),
        ("<html lang=zh><h1>三号船闸</h1><p>记者调查发现，船闸已经通航。</p>", None),
        ("<meta name=author content='Discuz! Team'>", None),
        ("<meta name=author content=admin>", None),
        ("<meta property=article:author content=https://example.org/ann>", None),
        ("<h1>Gate</h1><div class=comments><span class=author>Bo Wu</span></div>", None),
        ("<h1>Gate</h1><p>By the time the boats came</p>", None),
    ],
)
def test_author(html, author):
    assert read(html).author == author


@pytest.mark.parametrize(("path", "author"), [("threads/gate.7", "ann_7"), ("threads/gate.7/page-2", None)])
def test_a_threads_author_is_who_opened_it(path, author):
    posts = f"<div data-author=ann_7>{TEXT}</div><div data-author=bo>{TEXT}</div>"
    assert read(posts, f"https://example.com/{path}").author == author


@pytest.mark.parametrize(
    ("html", "published"),
    [
        (linked_data(datePublished="2024-03-05T23:30:00-08:00", dateModified="2025-01-01"), "2024-03-05"),
        ("<meta property=article:published_time content=2024-03-05T10:00Z>", "2024-03-05"),
        ("<meta name=PubDate content='2024-3-5 10:00'>", "2024-03-05"),
        ("<time itemprop=datePublished datetime=2024-03-05></time>", "2024-03-05"),
        ("<h1>Gate</h1><p>Updated May 1, 2025</p><p>March 5, 2024</p>", "2024-03-05"),
        ("<html lang=zh><h1>三号船闸</h1><p>2024年3月5日 10:00</p>", "2024-03-05"),
        ("<meta property=og:type content=article><script>var createTime = '2024-03-05 10:00'</script>", "2024-03-05"),
        (
            "<meta property=og:type content=article>"
            "<script>a={published:'2024-03-05'};b={published:'2023-01-02'}</script>",
            None,
        ),
        ("<meta property=article:modified_time content=2024-03-05>", None),
        ("<h1>Gate</h1><p>Last updated: March 5, 2024</p>", None),
        ("<h1>Gate</h1><p>03/05/2024</p>", None),
        ("<aside><time datetime=2024-03-05></time></aside>", None),
        (linked_data(datePublished="1970-01-01T00:00:00Z"), None),
    ],
)
def test_date(html, published):
    assert read(html).published == published


def test_date_in_the_address():
    assert read("", "https://example.com/2024/03/05/gate").published == "2024-03-05"


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<html lang=EN_gb>", "en-GB"),
        ("<html lang=zh-hant-tw>", "zh-Hant-TW"),
        ("<meta http-equiv=Content-Language content=de>", "de"),
        ("<html lang=jp>", "ja"),
        ("<html lang='{{lang}}'>", None),
        ("", None),
        (f"<html lang=en><title>三号船闸</title><p>{'船闸管理员每天早晨记录水位。' * 5}", "zh"),
        (f"<title>水門</title><p>{'管理人は毎朝、水位をしらべます。' * 5}", "ja"),
    ],
)
def test_language(html, language):
    assert read(html).language == language


@pytest.mark.parametrize("seed", range(10))
def test_any_declared_value_gives_one_short_line(seed):
    rng = random.Random(seed)
    keys = ("@type", "@graph", "@id", "author", "name", "headline", "datePublished", "publisher", "inLanguage")
    words = (
        "Article",
        "WebSite",
        "a\nb",
        "\ud800",
        " - ",
        "记者",
        "2024-13-01",
        "&#0;",
        "By ",
        "x" * 900,
        "\x1b",
        "：",
    )

    def value(depth):
        kind = rng.randrange(5 if depth else 3)
        if kind < 3:
            return rng.choice([None, 7, *["".join(rng.choices(words, k=rng.randrange(4)))] * 4])
        if kind == 3:
            return [value(depth - 1) for _ in range(rng.randrange(4))]
        return {key: value(depth - 1) for key in rng.sample(keys, 5)}

    for _ in range(30):
        document = read(linked_data(**{key: value(3) for key in keys[1:]}))
        for field in (document.title, document.author, document.published, document.site, document.language):
            assert field is None or (len(field) <= 300 and field.isprintable())


HEADLINE = "<title>A new gate</title><h1>A new gate</h1>"
CHINESE = "<html lang=zh><title>新船闸今天启用</title><h1>新船闸今天启用</h1>"


@pytest.mark.parametrize(
    ("html", "published"),
    [
        (f"{linked_data(datePublished='2024-03-12')}{HEADLINE}<p>March 4, 2024", "2024-03-04"),
        (f"{linked_data(datePublished='2024-03-11')}{HEADLINE}<p>March 4, 2024", "2024-03-11"),
        (f"{linked_data(datePublished='2024-03-11')}{HEADLINE}<p>4 May 2024", "2024-03-11"),
        (f"{linked_data(datePublished='2024-03-11')}{HEADLINE}<p>The gate on 4 May 2019", "2024-03-11"),
        (f"{HEADLINE}<p>Updated <time datetime=2024-05-06>May 6, 2024</time><p>March 4, 2024", "2024-03-04"),
        (f"{HEADLINE}<p><time datetime=2024-05-06>Last updated May 6, 2024</time>", None),
        (f"{HEADLINE}<p>Updated</p><p><time datetime=2024-05-06>May 6, 2024</time>", None),
        (f"{HEADLINE}<p>Updated May 6, 2024<p>Published May 6, 2024", "2024-05-06"),
        (f"{HEADLINE}<p>LEEDS, March 4, 2024 - The new gate of the lock was opened to boats today.", "2024-03-04"),
        (f"{HEADLINE}<p>Last reply May 6, 2024", None),
        (f"{HEADLINE}<p>The last day on which boats may pass the old gate is May 6, 2024. Come early.", None),
        (
            f"{HEADLINE}<p>March 4, 2024{TEXT * 9}<p class=published>2024-06-02<p class=published>2024-06-01",
            "2024-03-04",
        ),
        ("<title>A new gate</title><h1><time datetime=2024-03-04>4 March</time> A new gate</h1><time>", "2024-03-04"),
        (f"{HEADLINE}{TEXT * 9}<p>posted @ <span>2024-03-04 10:15</span>", "2024-03-04"),
        (f"{HEADLINE}<p><b>4</b><b>March</b><b>2024</b>", "2024-03-04"),
        (f"{HEADLINE}<p>Mar. 4. 2024", "2024-03-04"),
        (f"{HEADLINE}<p>04.Mar.2024", "2024-03-04"),
        (f"{HEADLINE}<p>Mon 04-Mar-24 16:12", "2024-03-04"),
        (f"{HEADLINE}<p>Mon, Mar 4 '24", "2024-03-04"),
        (f"<html lang=en>{HEADLINE}<p>03.04.2024", None),
        (f"{CHINESE}<p>03/04/2024", None),
        (f"{CHINESE}<p>最新推荐文章于 2024-05-06 22:12 发布<p>于 2024-03-04 15:47 发布", "2024-03-04"),
        (f"{CHINESE}<p>最后回复：2024-05-06", None),
        (f"{CHINESE}<p>2019年5月6日，旧船闸停用", None),
    ],
)
def test_the_date_is_the_publications_own(html, published):
    assert read(html).published == published


@pytest.mark.parametrize("path", ["2024/3/4/gate", "2024/march/04/gate", "202403/t20240304_17.html"])
def test_a_date_in_the_address(path):
    assert read(HEADLINE, f"https://canal.example/{path}").published == "2024-03-04"


@pytest.mark.parametrize(
    ("html", "author"),
    [
        ("<meta name=author content=王芳><p>船闸启用。<p>责编：<b>王芳</b>", None),
        ("<meta name=author content=王芳><p>（责任编辑：李明、王芳）", None),
        ("<meta name=author content=王芳><p>编辑：李明", "王芳"),
        ("<meta name=author content='通江达海，服务航运——运河网'>", None),
        ("<p>作者：小编", None),
        ("<p>本报记者 李建国 王 芳<p>船闸启用。", "李建国, 王芳"),
        ("<p>文丨运河特约评论员 王芳", "王芳"),
        ("<p>（作者：运河大学水利学院院长，研究员王芳）", "王芳"),
        ("<p>（作者：运河大学水利学院教授）", None),
        ("<p>船闸启用。<p><a href=/b>记者江湖</a>", None),
        (f"{TEXT * 9}<a href=/b>运河网3月4日电（记者王芳）旧船闸今天起停用，船只改走新航道</a>", None),
        (f"{TEXT * 9}<p>运河网3月4日电（记者王芳）旧船闸今天起停用，船只改走新航道", "王芳"),
        ("<p>김수아 인턴 기자", "김수아"),
    ],
)
def test_an_editor_a_job_or_a_teaser_is_no_author(html, author):
    assert read(CHINESE + html).author == author
