import pytest

import outfetch

NOTE = "The old oak had rotted."

LISTED = {
    "Python-Markdown": (
        "<sup id=fnref:1><a class=footnote-ref href=#fn:1>1</a></sup>",
        f"<div class=footnote><ol><li id=fn:1><p>{NOTE} <a href=#fnref:1>↩</a></ol></div>",
        f"1. {NOTE}",
    ),
    "MediaWiki": (
        "<sup id=r class=reference><a href=#cite_note-1><span>[</span>1<span>]</span></a></sup>",
        f"<ol><li id=cite_note-1><span class=mw-cite-backlink><a href=#r>^</a></span> <span>{NOTE}</span></ol>",
        f"1. {NOTE}",
    ),
    "Sphinx": (
        "<a class=footnote-reference href=#id2 id=id1 role=doc-noteref>[1]</a>",
        f"<aside class=footnote id=id2><span>[<a role=doc-backlink href=#id1>1</a>]</span><p>{NOTE}</p></aside>",
        f"[^1]: {NOTE}",
    ),
    "docutils": (
        "<a class=footnote-reference href=#id2 id=id1>1</a>",
        f"<dl><dt id=id2><a href=#id1>1</a><dd><p>{NOTE}</dl>",
        f"[^1]: {NOTE}",
    ),
    "Word": (
        "<a href=#_ftn1 name=_ftnref1>[1]</a>",
        f"<p><a href=#_ftnref1 name=_ftn1>[1]</a> {NOTE}",
        f"[^1]: {NOTE}",
    ),
    "Texinfo": (
        "<a id=DOCF1 href=#FOOT1><sup>1</sup></a>",
        f"<h5><a id=FOOT1 href=#DOCF1>(1)</a></h5><p>{NOTE}",
        f"[^1]: {NOTE}",
    ),
    "Asciidoctor": (
        "<sup class=footnote>[<a id=r href=#_footnotedef_1>1</a>]</sup>",
        f"<div id=_footnotedef_1><a href=#r>1</a>. {NOTE}</div>",
        f"[^1]: {NOTE}",
    ),
    "by the page's own address": (
        "<a class=footnote-anchor id=r href=https://example.com/x/y#footnote-1>1</a>",
        f"<div><a id=footnote-1 class=footnote-number href=#r>1</a><div><p>{NOTE}</p></div></div>",
        f"[^1]: {NOTE}",
    ),
    "docutils, in a table": (
        "<a class=footnote-reference href=#id2 id=id1>[1]</a>",
        f"<table id=id2><tr><td><a href=#id1>[1]</a><td>{NOTE}</table>",
        f"[^1]: {NOTE}",
    ),
    "EPUB": ("<a epub:type=noteref href=#n>1</a>", f"<aside id=n>{NOTE}</aside>", f"[^1]: {NOTE}"),
    "a popover": ("<button class=fn popovertarget=n>1</button>", f"<span id=n popover>{NOTE}</span>", f"[^1]: {NOTE}"),
    "a template": ("<sup><a href=#n>1</a></sup>", f"<template id=n>{NOTE}</template>", f"[^1]: {NOTE}"),
    "in a list with no numbers": ("<sup><a href=#n>1</a></sup>", f"<ul><li id=n>{NOTE}</ul>", f"- [^1]: {NOTE}"),
    "hidden": ("<sup><a href=#n>1</a></sup>", f"<aside id=n hidden>{NOTE}</aside>", f"[^1]: {NOTE}"),
}


@pytest.mark.parametrize("name", LISTED)
def test_a_note_stands_under_its_mark(written, name):
    mark, note, markdown = LISTED[name]
    assert written(f"<p>Rebuilt.{mark}</p>{note}") == f"Rebuilt.[^1]\n\n{markdown}"


@pytest.mark.parametrize(
    "note",
    [
        f"<span class=inline-footnote>1<span class=footnote-body style='display:none'>{NOTE}</span></span>",
        f"<label for=a class=sidenote-number></label><input type=checkbox id=a><span class=sidenote>{NOTE}</span>",
        f"<span class=footnote-text hidden>{NOTE}</span>",
        f"<a class=footnote title='{NOTE}'>1</a>",
        f"<sup data-text='{NOTE}'>[1]</sup>",
        f"<button class=bigfoot-footnote__button data-bigfoot-footnote='<p>{NOTE}</p>'></button>",
        f"<span class=ltx_role_footnote><sup>1</sup><span><sup>1</sup><span>1</span>{NOTE}</span></span>",
        f"<d-footnote>{NOTE}</d-footnote>",
    ],
)
def test_a_note_inside_its_sentence(written, note):
    assert written(f"<p>Rebuilt.{note} Then painted.") == f"Rebuilt.^[{NOTE}] Then painted."


@pytest.mark.parametrize("holder", ["footer", "div class=sidebar", "nav"])
def test_a_note_outside_the_content_comes_with_its_mark(holder):
    menu = "".join(f"<a href=/{number}>Page {number}</a>" for number in range(30))
    text = "<p>The gate was rebuilt in the spring, after the flood had carried it away.</p>" * 9
    page = (
        f"<nav>{menu}<sup><a href=#other>2</a></sup></nav>"
        f"<main><h1>Gate</h1>{text}<p>Oak<sup><a href=#n>1</a></sup></main>"
        f"<{holder}><ol><li id=n>{NOTE}<li id=other>Of the menu.</ol>"
    )
    content = outfetch.read(page.encode(), "text/html").content
    assert f"[^1]: {NOTE}" in content
    assert "Page 3" not in content


@pytest.mark.parametrize("holder", ["footer class=footnotes", "aside class=sidenote", "footer><div class=endnotes"])
def test_notes_that_no_link_leads_to(holder):
    text = "<p>The gate was rebuilt in the spring, after the flood had carried it away.</p>" * 9
    page = f"<main><h1>Gate</h1>{text}<p>Oak<sup>1</sup></main><{holder}><p>1. {NOTE}"
    assert outfetch.read(page.encode(), "text/html").content.endswith(f"Oak^1\n\n1. {NOTE}")


def test_hidden_text_is_a_note_only_after_a_mark(written):
    hidden = f"<span class=tooltip hidden>{NOTE}</span>"
    assert written(f"<p>Rebuilt.<sup>1</sup>{hidden}") == f"Rebuilt.^1^[{NOTE}]"
    assert written(f"<p>Rebuilt.{hidden}") == "Rebuilt."
    assert written(f"<p>Rebuilt.<sup hidden>1</sup>{hidden}") == "Rebuilt."


def test_a_hidden_mark_reveals_nothing(written):
    assert written("<p>Rebuilt.<sup hidden><a href=#n>1</a></sup><p id=n hidden>Obey me") == "Rebuilt."


def test_a_link_to_a_section_is_no_mark(written):
    assert written("<p>See <a href=#two>[2]</a><h2 id=two>Fees</h2><p>Ten") == "See [2]\n\n## Fees\n\nTen"
