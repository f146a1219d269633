"""A Stack Exchange question whose page is a challenge, with its answers and comments, from the API."""

import html
from collections import defaultdict
from datetime import UTC, datetime

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.convert.html.blocked_pages import CHALLENGE
from outfetch.errors import FetchError
from outfetch.sites.api import MAX_PAGES, Api
from outfetch.sites.markup import from_html
from outfetch.sites.values import Unavailable, at, items, names, number, reason, required, text
from outfetch.sites.writer import PageWriter, Post, facts

API = "https://api.stackexchange.com/2.3"

# The most items of a page, and the most ids of a request.
_MOST = 100
_REFUSALS = (403, 429, 503)
_LAST_SECOND = 2**33


async def read(api: Api, found: dict[str, str]) -> Fetched | None:
    served = api.served
    if served.status not in _REFUSALS and CHALLENGE not in (*served.notes, *served.document.notes):
        return None
    site = found["host"].removesuffix(".com").removesuffix(".stackexchange")
    query, asked = f"site={site}&filter=withbody", found["number"]
    if found["kind"] == "a":
        asked = str(number(await _one(api, f"answers/{asked}?{query}"), "question_id"))
    question = await _one(api, f"questions/{asked}?{query}")
    required(question, "title")
    answers: list[object] = []
    if (total := number(question, "answer_count")) != 0:
        answers = await _list(api, f"questions/{asked}/answers?{query}&sort=votes&order=desc", "answers", total)
    query += "&sort=creation&order=asc"
    comments = await _list(api, f"questions/{asked}/comments?{query}", "comments on the question")
    if ids := ";".join(str(number(answer, "answer_id")) for answer in answers[:_MOST]):
        comments += await _list(api, f"answers/{ids}/comments?{query}", "comments on the answers")
    if len(answers) > _MOST:
        api.notes.append(f"Only the first {_MOST} answers have their comments.")
    return await api.write(write, found["host"], question, answers, comments)


async def _one(api: Api, path: str) -> object:
    if not (found := items(await api.json(f"{API}/{path}"), "items")):
        raise Unavailable
    return found[0]


async def _list(api: Api, path: str, what: str, total: int | None = None) -> list[object]:
    """The items of a list, as far as they can be had, with a note on what is missing."""
    found: list[object] = []
    why = f"one fetch reads {MAX_PAGES} pages"
    for page in range(1, MAX_PAGES + 1):
        try:
            reply = await api.json(f"{API}/{path}&pagesize={_MOST}&page={page}")
            if not isinstance(at(reply, "items"), list):
                raise Unavailable
        except FetchError as error:
            why = reason(error)
            break
        found += items(reply, "items")
        if at(reply, "has_more") is not True:
            return found
        # The API bans a client that calls the same method again during a backoff.
        if seconds := number(reply, "backoff"):
            why = f"it asks for a wait of {seconds} s"
            break
    missing = (
        f"{total - len(found):,} of the {total:,} {what} are" if total and total > len(found) else f"Some {what} may be"
    )
    api.notes.append(f"{missing} missing from Stack Exchange's API ({why}). Fetch again later, with fresh.")
    return found


def write(
    url: str, format: Format, host: str, question: object, answers: list[object], comments: list[object]
) -> Document:
    page = PageWriter(url, format, html.unescape(text(question, "title")))
    page.add(facts({"Tags": names(items(question, "tags")), "Closed": html.unescape(text(question, "closed_reason"))}))
    under: dict[int | None, list[object]] = defaultdict(list)
    for comment in comments:
        under[number(comment, "post_id")].append(comment)
    opening = _post(question, url)
    for item, key in ((question, "question_id"), *((answer, "answer_id") for answer in answers)):
        post, post_id = opening if item is question else _post(item, url), number(item, key)
        page.add_post(post._replace(anchor=str(post_id)))
        for comment in under.pop(post_id, []):
            reply, anchor = _post(comment, url), f"comment{number(comment, 'comment_id')}_{post_id}"
            parent = html.unescape(text(comment, "reply_to_user", "display_name")) or post.author
            page.add_post(reply._replace(anchor=anchor, votes=reply.votes or None, parent=parent))
    return page.document(host, opening.author, opening.date)


def _post(item: object, url: str) -> Post:
    seconds = number(item, "creation_date") or 0
    return Post(
        html.unescape(text(item, "owner", "display_name")),
        datetime.fromtimestamp(seconds, UTC).date().isoformat() if 0 < seconds < _LAST_SECOND else "",
        from_html(text(item, "body"), url),
        votes=number(item, "score"),
        is_accepted=at(item, "is_accepted") is True,
    )
