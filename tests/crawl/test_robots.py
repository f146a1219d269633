"""The rules of RFC 9309, and files made to be costly."""

import pytest

from outfetch.crawl.robots import MAX_BYTES, allows, parse_robots

ALL = "User-agent: *\n"


def allowed(text, path):
    return allows(parse_robots(text.encode()).rules, f"https://example.com{path}")


@pytest.mark.parametrize(
    ("text", "allowed_path", "forbidden_path"),
    [
        (ALL + "Disallow: /a", "/A", "/ab"),
        ("\ufeffUSER-AGENT : * # all\r\n  disallow:/a  \r\n", "/b", "/a"),
        ("User-agent: *\rDisallow: /a\r", "/b", "/a"),
        (ALL + "Disallow: /a\nAllow: /a/b", "/a/b", "/a/c"),
        (ALL + "Disallow: /a\nAllow: /a\nDisallow: /b", "/a", "/b"),
        (ALL + "Disallow: /*.php$", "/a.php?x", "/d/a.php"),
        (ALL + "Disallow: /*?print", "/a", "/a?print=1"),
        (ALL + "Disallow: /中", "/a", "/%E4%B8%AD"),
        (ALL + "Disallow: /%62", "/a", "/b"),
        (ALL + "Disallow: /\nAllow: /a", "/robots.txt", "/b"),
        (ALL + "Disallow: /a\n\nUser-agent: OutFetch\nDisallow: /b", "/a", "/b"),
        (ALL + "Disallow: /a\n\nUser-agent: outfetch/1.0\nDisallow: /b", "/a", "/b"),
        (ALL + "Disallow: /a\n\nUser-agent: out\nUser-agent: outfetch-x\nDisallow: /b", "/b", "/a"),
        ("User-agent: x\nUser-agent: outfetch\nDisallow: /a\nUser-agent: y\nDisallow: /b", "/b", "/a"),
        ("User-agent: outfetch\nDisallow: /a\nUser-agent: outfetch\nDisallow: /b", "/c", "/b"),
        ("Disallow: /b\n" + ALL + "Sitemap: /s\nNonsense\nDisallow:\nDisallow: /a", "/b", "/a"),
    ],
)
def test_rules(text, allowed_path, forbidden_path):
    assert allowed(text, allowed_path)
    assert not allowed(text, forbidden_path)


@pytest.mark.parametrize(("value", "delay"), [("2.5", 2.5), ("soon", 0), ("-1", 0), ("nan", 0)])
def test_crawl_delay_and_sitemaps(value, delay):
    robots = parse_robots(f"{ALL}Crawl-delay: {value}\nUser-agent: x\nCrawl-delay: 9\nSitemap: https://a/s".encode())
    assert (robots.crawl_delay, robots.sitemaps) == (delay, ("https://a/s",))


def test_a_long_file_is_cut_between_rules():
    opening = ALL + "Disallow: /\n"
    text = opening + "#" * (MAX_BYTES - len(opening) - len("\nAllow: /")) + "\nAllow: /public"
    assert not allowed(text, "/private")


def test_costly_files_are_read():
    agents = "".join(f"User-agent: bot{n}\n" for n in range(12_000))
    assert not allowed(agents + ALL + "".join(f"Disallow: /{n}\n" for n in range(12_000)), "/11999")
    assert allowed(ALL + "Disallow: /" + "*a" * 500 + "b", "/" + "a" * 2000)
