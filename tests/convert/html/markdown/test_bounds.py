"""Hostile pages, as templates in which «x» is x repeated and § counts the repeats."""

import re
import sys

import pytest

import outfetch
from outfetch.convert.html.markdown import writer

SHAPES = (
    "«<math>a»",
    "<math>«<mfrac><mi>a</mi>»",
    "«<span class=katex><span class=katex-html>a»",
    "«<span class=math>»«<br>»",
    "«<span data-tex=a>b»",
    "<img class=math src='equation?«a&»'>",
    "<span class=math>«$$»",
    "<span class=math>«%»\n",
    "<p>«$_»",
    "<p>«\\(»",
    "«<code>a\n»",
    "«<div class=code>a=1\n»",
    "«<div class=code>»«<span></span>»",
    "<div>«<div class=code-line>a</div>»<p>a",
    "<div>«<div class=code-line>a</div>»",
    "<table>«<tr><td class=blob-code>a»",
    "«<pre>a»",
    "«<div><pre>a</pre>»",
    "«<pre>a</pre><div>»",
    "<pre>«<span class=ln>1»a",
    "<pre>«<div></div>»a",
    "<pre>«<code>a</code>»",
    "<table><tr>«<th>heading»«<tr><td><pre>a\nb</pre>»",
    "<table><tr><td>«1 »«<td><pre>a</pre>»",
    "«<div class=tabs>a»",
    "«<div class=tabs>»«<i></i>»",
    "«<div class=tabs><a>a</a><a>b</a></div>»",
    "«<ul role=tablist><li role=tab>a»",
    "«<div role=tabpanel title=a>b»",
    "«<div role=tablist><b role=tab aria-controls=p>a</b></div>»<div id=p>«<i></i>»",
    "<table><tr><th>a<td>«<i class=icon></i>»",
    "<table><tr><th>a<td>b«<svg aria-label=a></svg>»",
    "«<table><tr><td><svg></svg>»",
    "«<object data=a>»",
    "«<iframe src=a></iframe>»",
    "<p>«<sup><a href=#n>1</a></sup>»<p id=n>a",
    "<p>«<sup><a href=#n§>1</a></sup>»<div>«<a name=n§></a>»a",
    "<p>«<sup><a href=#n§>1</a></sup>»«<div id=n§>a»",
    "<p>«<sup><a href=#n§>1</a></sup>»«<p id=n§>a»",
    "<p>«a<span class=footnote>b»",
    "<p>«a<span class=footnote>a long enough note</span>»",
    "«<blockquote>»«<p>a»",
    "«<div>»«<sup><a href=#n>1</a></sup>»<p id=n>a",
    "«<ol start=999999999><li>»<pre>«a\n»",
    "<p><a href='/«a»'>«<p>a»",
    "<p><b class='«a »'>«<p>a»",
    "<base href='https://example.com/" + "a" * 1900 + "/'><p>«<a href=§>a</a>»",
    "<table><tr><th>a<th>b<tr>" + f"<td rowspan=0>{'a' * 80}" * 4 + "«<tr><td>a»",
    "<h2>«<a href=a>[</a>»",
    "<h2>«[»",
    "<h2>«`»",
    "<title>«a-»</title>«<h1>a»",
    "<title>中文</title><h1>中文标题中文标题</h1><p>«记者王»",
    "<title>中文</title><h1>中文标题中文标题</h1><p>«作者：»",
    "<h1>a</h1>«<div class=author><a>»",
    "«<p class=code>a=1</p>»",
    "«<p><code>a=1</code></p>»",
    "«<font face=courier>a<br>»",
    "<pre>«<b>§</b>a\n»",
    "<p>«[tex][»[/a]",
    "<table><tr>«<td><math alttext=a></math>»",
    "<sup>1</sup>«<div class=footnote>1</div>»",
    "<p>«<sup><a href=#n§>1</a></sup>»<ol>«<li id=n§>a»",
    "<p><code>«<sup>a»",
    "«<div role=table><div role=row><div role=cell>a»",
    "«<div role=grid>»«<div role=row>a</div>»",
    "<table class=diff>«<tr class=add><td>§<td>a = 1»",
    "<table class=diff>«<tr><td>§<td>ab<td>§<td>cd»",
    "<table class=diff><tr>«<td class=add>ab»",
    "«<table class=diff><tr class=add><td>ab»",
    "<div class=diff>«<div class=add>a</div>»",
    "«<div class='diff add'>»a",
    "<pre>«<del>a</del><ins>b</ins>»",
    "<table>«<tr><td data-line-number=§><td>a»",
    "«<div style='white-space:pre-wrap'>a\nb»",
    "«<div class=line-through>»a",
    "<p class=flex>«<span class=c§>a1</span>»<style>«.c§{margin:1px}»</style>",
    "<style>«.c§{display:none}»</style>«<p class=c§>a»",
    "<style>«@media a{»«.a{display:none}»</style><p class=a>a",
    "<p>«$1<sup>99</sup>»",
    "<p>«<span aria-hidden=true><span>$1</span><span>2</span></span>»",
    "<div>«<textarea readonly>a</textarea>»",
    "<div class=pager>«<a href=?page=§>§</a>»",
    "«<div class=next>»«<a rel=next href=§>Next</a>»",
    "<ol type=i start=3900>«<li>a»",
)


def page(shape, repeats):
    def repeated(match):
        return "".join(match[1].replace("§", str(number)) for number in range(repeats))

    return re.sub("«(.*?)»", repeated, shape, flags=re.DOTALL).encode()


def read(body):
    return outfetch.read(body, "text/html; charset=utf-8", "https://example.com/", format="full")


def calls(body):
    """How many functions a conversion calls, which measures its work on any machine."""
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        read(body)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("shape", SHAPES, ids=range(len(SHAPES)))
def test_work_and_output_grow_no_faster_than_the_page(shape):
    small, large = page(shape, 25), page(shape, 125)
    assert len(read(large).content) <= writer.MAX_GROWTH * max(len(large), 1000) + len("\n\na")
    assert calls(large) < 8 * calls(small)


def test_addresses_past_the_bound_are_left_out_with_a_note():
    document = read(page(f"<base href='/{'a' * 1900}/'><p>«<a href=§>word</a> »", 200))
    assert document.content.count("word") == 200
    assert writer.ADDRESSES_LEFT_OUT in document.notes


def test_content_past_the_bound_is_cut_with_a_note():
    document = read(page("<ol start=999999999><li>" * 12 + "<pre>«a\n»", 2000))
    assert document.content.count("a") < 2000
    assert writer.CUT in document.notes
