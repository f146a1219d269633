"""Keep or drop each list of entries as one."""

from itertools import compress

from outfetch.convert.html.blocks import Block, Layout
from outfetch.convert.html.extract import boilerplate
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.entries import (
    LABEL_SIZE,
    MIN_TITLE_LINK_SHARE,
    MOST,
    EntryList,
    common_texts,
    find_lists,
)
from outfetch.convert.html.extract.file_lists import (
    drop_repeated_names,
    is_file_list,
    keep_release,
    starts_with_file_name,
)
from outfetch.convert.html.extract.list_fates import BLOCKS_UNDER_TITLE, Fate, Fates
from outfetch.convert.html.extract.lone_entries import keep_lone_entries
from outfetch.convert.html.extract.strays import keep_strays
from outfetch.convert.html.extract.subject import Subject

_CERTAIN = 0.8


def page_lists(
    keep: list[bool], closed: list[int], layout: Layout, measures: Measures, subject: Subject
) -> list[EntryList]:
    """The lists whose fate is open. Menus are not searched, nor what the model dropped beside an article."""
    shares, sizes, texts, blocks = measures.link_shares, measures.sizes, measures.texts, layout.blocks
    links = [index for index, share in enumerate(shares) if share > MIN_TITLE_LINK_SHARE]
    # A card's heading may be no link, and then has its picture or an empty link right before it.
    headings = [index for index in layout.textless if index < len(keep) and measures.levels[index] < NO_HEADING]
    if subject.is_item and not subject.is_product and any(compress(measures.prose, keep)):
        wanted = {index for index in links + headings if True in keep[index : index + 3]}
    else:
        wanted = {index for index in links if sizes[index] >= LABEL_SIZE or min(shares[index : index + 2]) < 0.9}
        wanted.update(headings)
    if subject.may_be_index and (title_at := measures.title_at) is not None:
        wanted.update([index for index in links if 0 < index - title_at <= BLOCKS_UNDER_TITLE])
    for at, index in enumerate(links):
        if not blocks[index].nodes:
            wanted.add(index)
        elif starts_with_file_name(texts[index]):
            wanted.update(links[max(at - 3, 0) : at + 4])  # Its neighbours may be folders, whose names tell nothing.
    wanted.difference_update(closed)
    return find_lists(layout, measures, wanted) if wanted else []


def settle_lists(
    keep: list[bool],
    lists: list[EntryList],
    probabilities: list[float],
    layout: Layout,
    measures: Measures,
    subject: Subject,
) -> bool:
    """Keep or drop each of `lists` in `keep`, and say whether any is what the page is there to show."""
    files = [each for each in lists if is_file_list(each)]
    starts = {each.start for each in files}
    lists = [each for each in lists if each.start not in starts]
    fates = list(map(Fates(keep, lists, probabilities, layout, measures, subject).of, lists)) if lists else []
    if not subject.is_item and Fate.CONTENT in fates:
        # Between an index's main lists, one under "More from..." is another section of it.
        first, end = fates.index(Fate.CONTENT), len(fates) - fates[::-1].index(Fate.CONTENT)
        fates[first:end] = [Fate.CONTENT if fate is Fate.DROP else fate for fate in fates[first:end]]
    for each, fate in zip(lists, fates, strict=True):
        if fate in (Fate.DROP, Fate.END):
            _drop(each, keep, measures)
        elif fate:
            _keep(each, keep, layout, measures, with_details=fate is Fate.CONTENT)
    if Fate.CONTENT in fates:
        shown = [each for each, fate in zip(lists, fates, strict=True) if fate is Fate.CONTENT]
        keep_strays(keep, shown, lists, layout, measures)
    if Fate.END in fates:
        for index in range(lists[fates.index(Fate.END)].start, len(keep)):
            # Ingredients, code and figures are an article's own, though they are no prose.
            is_data = not layout.blocks[index].nodes or (probabilities[index] > _CERTAIN and not measures.prose[index])
            keep[index] &= is_data and measures.link_shares[index] < MIN_TITLE_LINK_SHARE
    for each in files:
        _keep(each, keep, layout, measures, with_details=True)
        if not layout.blocks[each.start].nodes:
            drop_repeated_names(each.parent.element)
    if files:
        keep_release(keep, layout, measures)
    if not subject.is_item or not any(compress(measures.prose, keep)):
        keep_lone_entries(keep, layout, measures, subject)
    return bool(files) or Fate.CONTENT in fates


def _keep(each: EntryList, keep: list[bool], layout: Layout, measures: Measures, *, with_details: bool) -> None:
    texts, shares = measures.texts, measures.link_shares
    common = common_texts(each.blocks, len(each.entries), measures)
    lost = [entry for entry in each.entries if not any(keep[entry.start : entry.end])]
    for index in each.blocks if with_details else [index for entry in lost for index in range(entry.start, entry.end)]:
        keep[index] = texts[index] not in common or not _is_control(layout.blocks[index])
    for entry in each.entries:
        keep[entry.title] = True
        box = layout.blocks[entry.title].box
        if with_details and not any(shares[entry.start : entry.end]) and box.end - box.start == 1:
            box.link = entry.link
    if with_details and (heading := _heading_over(each, measures)) is not None:
        keep[heading] = True


def _is_control(block: Block) -> bool:
    """Whether a text that most entries have is a button, and not a value that they share, such as "Remote"."""
    if any(map(str.isdigit, block.text)):
        return False
    is_link = block.link_chars * 2 > len(block.text) and not block.box.link
    return (
        is_link
        or block.box.element.closest("button,label,legend,summary") is not None
        or boilerplate.is_control(block.text)
    )


def _drop(each: EntryList, keep: list[bool], measures: Measures) -> None:
    for index in each.blocks:
        keep[index] = False
    heading = _heading_over(each, measures)
    if heading is not None and heading != measures.title_at:
        keep[heading : each.start] = [False] * (each.start - heading)


def _heading_over(each: EntryList, measures: Measures) -> int | None:
    """A "More" link may stand between the two."""
    index = each.start - 1
    if index > 0 and measures.levels[index] == NO_HEADING and measures.link_shares[index] > MOST:
        index -= 1
    return index if index >= 0 and measures.levels[index] < NO_HEADING else None
