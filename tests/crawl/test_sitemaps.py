import gzip
import random

import pytest

from outfetch.crawl.sitemaps import MAX_BYTES, parse_sitemap

URL = "https://example.com/a?b=1&copy=2"
ESCAPED = URL.replace("&", "&amp;")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "text",
    [
        f"<urlset><url><loc>\n  {ESCAPED}\n</loc><image:loc>https://example.com/i</image:loc></url></urlset>",
        f"\ufeff<s:urlset><s:url><s:loc><![CDATA[{URL}]]></s:loc></s:url></s:urlset>",
        f"<urlset><url><loc>{URL}</loc></url><url><loc>https://example.com/cut-sho",
        f"\ufeff{URL}\r\n\r\nnot a URL\r\n",
    ],
)
def test_spellings_of_a_sitemap(text, pack):
    assert parse_sitemap(pack(text.encode()))[:2] == ([URL], False)


def test_an_index_says_so():
    assert parse_sitemap(f"<sitemapindex><sitemap><loc>{ESCAPED}</loc>".encode())[:2] == ([URL], True)


def test_bombs_are_not_expanded():
    assert parse_sitemap(gzip.compress(b"<" + bytes(3 * MAX_BYTES), 1)) == ([], False, MAX_BYTES)
    assert parse_sitemap(b'<!DOCTYPE a [<!ENTITY x "y">]><urlset><loc>&x;</loc>').urls == ["&x;"]


def test_damage_raises_nothing():
    rng = random.Random(1)
    whole = f"<urlset><url><loc>{ESCAPED}&#99999999;</loc></url></urlset>".encode()
    for _ in range(500):
        body = bytearray(rng.choice([whole, gzip.compress(whole)]))
        body[rng.randrange(len(body))] = rng.randrange(256)
        assert len(parse_sitemap(bytes(body[: rng.randint(0, 150)])).urls) <= 1
