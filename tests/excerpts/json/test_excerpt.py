"""The shape of JSON, the value at a pointer, and the values that match."""

import json
import random
import re
from urllib.parse import quote

import pytest

from outfetch.convert.document import Document
from outfetch.excerpts.excerpt import Query
from outfetch.excerpts.select import select

PORTS = [{"name": f"Port {n}", "depth": "@", "tags": ["sea", "freight"]} for n in range(500)]
PORTS[3] |= {"name": "Rotterdam", "local": "鹿特丹港"}
PORTS[7] |= {"tags": ["river"], "note": "A feeder service sails to Rotterdam"}
TEXT = json.dumps({"count": 500, "ports": PORTS, "a/b ~c": None, "id": "#"}).replace('"@"', "24.50")
TEXT = TEXT.replace('"#"', "9" * 5000)


def seen(fragment="", text=TEXT, media="application/json", **query):
    return select(Document(text, content_type=media), Query(**query), fragment, None, False)


def pointers(excerpt):
    return re.findall(r"(?m)^\[offset \d+\] #(\S*)", excerpt.content)


@pytest.mark.parametrize("media", ["application/json", "application/vnd.api+json", "text/plain"])
def test_the_outline_is_the_shape(media):
    outline = {entry.title: entry.start for entry in seen(media=media, max_chars=4000).outline}
    assert outline.keys() >= {"# object of 4 keys", "#/count number", "#/ports/0/tags array of 2 items"}
    assert TEXT[outline["#/ports array of 500 items"] :].startswith('[{"name": "Port 0"')
    assert not [title for title in outline if "/ports/1" in title]


@pytest.mark.parametrize(
    ("pointer", "value"),
    [("/ports/3/depth", "24.50"), ("/id", "9" * 5000), ("/a~1b%20~0c", "null"), ("/ports/7/tags", '["river"]')],
    ids=["zero", "long", "escapes", "array"],
)
def test_a_pointer_gives_its_value_as_written(pointer, value):
    excerpt = seen(pointer)
    assert (excerpt.content, excerpt.truncated, excerpt.next_start) == (value, False, None)


def test_the_windows_of_a_long_value_join_to_it():
    excerpts = [seen("/ports", max_chars=9000)]
    while excerpts[-1].next_start:
        excerpts.append(seen("/ports", max_chars=9000, start=excerpts[-1].next_start))
    assert json.loads("".join(excerpt.content for excerpt in excerpts)) == json.loads(TEXT, parse_int=len)["ports"]
    assert excerpts[0].outline[0].title == "#/ports array of 500 items"


def test_a_pointer_that_leads_nowhere_shows_how_far_it_went():
    excerpt = seen("/ports/500/name")
    assert (excerpt.content, excerpt.outline[0].title) == ("", "#/ports array of 500 items")
    assert "not found" in excerpt.notes[0]


@pytest.mark.parametrize(
    ("words", "best"),
    [("rotterdam", "/ports/3/name"), ("鹿特丹", "/ports/3/local"), ("depth of Rotterdam", "/ports/3/name")],
)
def test_find_gives_each_matchs_pointer_and_its_object(words, best):
    excerpt = seen(find=words)
    assert pointers(excerpt)[0] == best
    assert 'in #/ports/3 {"name": "Rotterdam", "depth": 24.50' in excerpt.content
    assert ("/ports/7/note" in pointers(seen(find="rotterdam"))) and not seen(find="zeppelin").content


@pytest.mark.parametrize("media", ["application/x-ndjson", "application/jsonl", "application/json", "text/plain"])
@pytest.mark.parametrize("name", ["鹿特丹", "München", "São Paulo", "Мурманск", "𠮷野港", "a/b"])
def test_find_in_json_lines_sees_through_escapes_and_gives_the_record(media, name):
    lines = [json.dumps({"id": n, "note": "港 é", "name": name if n == 70 else "Port"}) for n in range(99)]
    text = "\r\n".join(lines).replace("/", "\\/")
    record = text.splitlines()[70]
    assert seen(text=text, media=media, find=name).content == f"[offset {text.index(record)}] line 71\n{record}"


@pytest.mark.parametrize("seed", range(20))
def test_a_match_among_escapes_is_shown_wherever_it_stands(seed):
    rng = random.Random(seed)
    before, after = ("".join(rng.choices('港é😀\n"\\ a', k=rng.randrange(900))) for _ in range(2))
    text = json.dumps({"a": before, "b": f"{before} Zürich {after}"})
    assert "Z\\u00fcrich" in seen(text=text, find="zurich").content


def test_a_value_with_few_of_the_words_is_a_weak_match():
    assert "weak match" in seen(find="Rotterdam airport runway").notes[0]
    assert "weak match" in seen(find="Port 777").notes[0]
    assert "weak match" not in seen(find="Rotterdam depth").notes[0]


def test_a_log_that_starts_with_a_bracket_is_no_json():
    assert seen(text="[1] started\n" * 100, media="text/plain", max_chars=50).outline == []


def random_value(rng, depth=0):
    words = ["tide", "a/b", "~1", "潮 汐", '"', "\\", "", "%41", "{", ":", "\n"]
    if depth > 3 or (depth and rng.random() < 0.4):
        return rng.choice([*words, 1.5, -7, None, True])
    members = [random_value(rng, depth + 1) for _ in range(rng.randrange(5))]
    return members if rng.random() < 0.5 else dict(zip(rng.sample(words, len(members)), members, strict=True))


def walk(value, pointer=""):
    yield pointer, value
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        yield from walk(member, f"{pointer}/{quote(str(key).replace('~', '~0').replace('/', '~1'))}")


@pytest.mark.parametrize("seed", range(40))
def test_pointers_agree_with_the_json_module_and_damage_raises_nothing(seed):
    rng = random.Random(seed)
    value = random_value(rng)
    text = json.dumps(value, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5)
    for pointer, member in list(walk(value))[1:]:
        assert json.loads(seen(pointer, text).content) == member
    found = pointers(seen(text=text, find="tide"))
    assert bool(found) == ("tide" in text)
    assert all(pointer.endswith("/tide") or seen(pointer, text).content == '"tide"' for pointer in found)
    for _ in range(20):
        at = rng.randrange(1, len(text))
        damaged = text[:at] + rng.choice(["", '"', "]", "{", "\\u12", "[" * 3000]) + rng.choice(["", text[at:]])
        assert len(seen("/0/tide", damaged, max_chars=20).content) <= 20
        assert len(seen(text=damaged, find="tide", max_chars=200).content) <= 200
        assert damaged.startswith(seen(text=damaged, max_chars=2).content)
