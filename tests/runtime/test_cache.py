import tracemalloc

import pytest

from outfetch.convert.document import Document, Heading, weight
from outfetch.runtime.cache import MAX_ENTRIES, Cache


@pytest.mark.parametrize(("later", "kept"), [(1009, "page"), (1010, None), (900, None)])
def test_a_value_lasts_its_seconds_and_not_past_a_clock_set_back(later, kept):
    times = [1000]
    cache = Cache(10, clock=lambda: times[-1])
    cache.put("a", "page", 1)
    assert cache.get("a") == "page"
    times.append(later)
    assert cache.get("a") == kept


def test_a_value_can_have_its_own_seconds_and_be_dropped():
    times = [0]
    cache = Cache(clock=lambda: times[-1])
    for key, seconds in {"short": 1, "long": 9, "dropped": 9}.items():
        cache.put(key, key, seconds=seconds)
    times.append(5)
    cache.drop("dropped")
    cache.drop("never put")
    assert [cache.get(key) for key in ("short", "long", "dropped")] == [None, "long", None]
    cache.clear()
    assert cache.get("long") is None


def test_the_least_recently_used_goes_first():
    cache = Cache(60, 300)
    for key in "abc":
        cache.put(key, key, 100)
    cache.get("a")
    cache.put("d", "d", 100)
    assert [cache.get(key) for key in "abcd"] == ["a", None, "c", "d"]


def test_small_values_are_bounded_in_number():
    cache = Cache(60)
    for key in range(MAX_ENTRIES + 2):
        cache.put(key, "page", 1)
    assert [key for key in range(MAX_ENTRIES + 2) if not cache.get(key)] == [0, 1]


def test_replacing_a_value_frees_its_room():
    cache = Cache(60, max_entries=2)
    cache.put("other", "kept", 0)
    for version in range(5):
        cache.put("a", version, 0)
    assert (cache.get("other"), cache.get("a")) == ("kept", 4)


def test_a_value_too_large_evicts_only_its_own_old_version():
    cache = Cache(60, 100_000)
    cache.put("a", "old", 1)
    cache.put("b", "kept", 1)
    cache.put("a", "huge", 100_001)
    assert (cache.get("a"), cache.get("b")) == (None, "kept")


def test_zero_seconds_keeps_nothing():
    cache = Cache(0)
    cache.put("a", "page", 1)
    assert cache.get("a") is None


@pytest.mark.parametrize(("character", "sections"), [("x", 0), ("潮", 0), ("😀", 0), ("x", 5000)])
def test_weight_is_close_to_the_memory_really_held(character, sections):
    tracemalloc.start()
    try:
        document = Document(
            character * 200_000,
            headings=tuple(Heading(2, f"Section {n}", n * 40) for n in range(sections)),
            anchors={f"section-{n}": n * 40 for n in range(sections)},
        )
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert weight(document) == pytest.approx(held, rel=0.1)
