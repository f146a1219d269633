import json

import pytest

import outfetch

HEAD = "<title>Brass kettle | Shop</title><link rel=stylesheet href=https://cdn.example.com/a.css>"
MENU = "<ul>" + "".join(f"<li><a href=/s/{n}>Section {n}</a>" for n in range(12)) + "<li>Basket: $0.00</ul>"
DETAILS = "".join(
    f"<p>Point {number}: the wide base spreads the heat, so that two mugs of water boil in under four minutes on a "
    "small gas stove, even in a wind.</p>"
    for number in range(12)
)
OTHERS = "".join(
    f"<div class=card><a href=/p/{number}>Travel kettle, model {number}</a><div>${number}.00</div></div>"
    for number in range(21, 33)
)
SAID = "The page's product data says: "


def declared(**offer):
    data = {"@type": "Product", "name": "Brass kettle", "offers": offer.get("offers", offer)}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def read(data, box, path="kettle"):
    html = f"{HEAD}{data}{MENU}<div><h2>Details</h2>{DETAILS}</div><div><h1>Brass kettle</h1>{box}</div><div>{OTHERS}"
    return outfetch.read(html.encode(), "text/html; charset=utf-8", f"https://example.com/{path}").content


@pytest.mark.parametrize(
    ("price", "shown"),
    [
        ("64.50", "CHF 64.50"),
        (64.5, "64,50 € inkl. MwSt. zzgl. Versandkosten"),
        ("1299.00", "1 299 Kč"),
        (1299, "Our price for members is $1,299.00"),
        ("12800", "¥12,800（税込）"),
    ],
)
def test_a_product_keeps_its_own_name_and_price(price, shown):
    content = read(declared(price=price), f"<div class=social>{shown}</div>")
    assert "# Brass kettle" in content
    assert shown in content
    assert [each for each in ("Travel kettle", "$21", "$0.00", SAID) if each in content] == []


def test_the_shown_price_overrules_the_declared_one():
    content = read(declared(price="80.00", priceCurrency="USD"), "<div>$59.00</div>")
    assert "$59.00" in content
    assert "80" not in content


def test_a_product_that_declares_nothing():
    content = read("", "<div>€59,00</div><div>Nicht lieferbar</div>", "products/kettle")
    assert "€59,00\n\nNicht lieferbar" in content


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (declared(price=12, priceCurrency="eur", availability="https://schema.org/SoldOut"), "12 EUR, out of stock."),
        (declared(lowPrice="9.5", highPrice=30, priceCurrency="GBP"), "9.50 to 30 GBP."),
        (declared(offers=[{"price": 5, "availability": "InStock"}, {"price": 5, "availability": "SoldOut"}]), "5."),
        ("<meta property=product:price:amount content=7><meta property=og:availability content=oos>", "7, out of"),
        ("<meta itemprop=price content=7.25><meta itemprop=priceCurrency content=USD>", "7.25 USD."),
    ],
)
def test_what_is_declared_and_not_shown_is_given_as_such(data, said):
    assert SAID + said in read(data, "")


@pytest.mark.parametrize("price", ["1.299", "1,299", 0, "0.00", "", None, [], {}, True, "<b>5", 1e400, -3])
def test_a_declared_price_in_doubt_is_not_given(price):
    assert SAID not in read(declared(price=price), "")


@pytest.mark.parametrize("line", ["Out of stock", "Only 3 left", "暂时缺货", "Rupture de stock", "Нет в наличии"])
def test_availability_beside_the_price_overrules_the_declared_one(line):
    content = read(declared(price=59, availability="InStock"), f"<div>$59</div><div class=social>{line}</div>")
    assert line in content
    assert SAID not in content


def test_a_badge_that_the_declaration_gainsays_is_not_brought_back():
    box = "<div class=social><div>$59</div><div><span class=badge>Sold out</span></div></div>"
    content = read(declared(price=59, availability="InStock"), box)
    assert "Sold out" not in content
    assert f"{SAID}in stock." in content
