"""A GitHub issue whose API refused: the first and last comments, from the data that its page embeds for its scripts."""

import contextlib
import re

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.errors import FetchError
from outfetch.sites import github
from outfetch.sites.api import Api
from outfetch.sites.markup import from_html, from_markdown
from outfetch.sites.values import at, day, is_not_found, items, names, number, parse_json, reason, required, text
from outfetch.sites.writer import PageWriter, Post, facts

_MARK = b"react-app.embeddedData"
_DATA = re.compile(re.escape(_MARK) + rb"[^<>]*+>(.*?)(?:</script|\Z)", re.DOTALL)
_ADVICE = f"Try again later, or {github.ASK_FOR_TOKEN}."


async def read(api: Api, found: dict[str, str]) -> Fetched | None:
    served = api.served
    refusal = f"GitHub's API gave nothing ({reason(api.failure)})" if api.failure else "GitHub's API gave nothing"
    if served.status == 200 and _MARK in served.response.body:
        with contextlib.suppress(FetchError):
            return await api.write(write, served.response.body, refusal)
    if served.status == 200:
        note = f"{refusal}, so this is the page as served, which may leave out comments. {_ADVICE}"
    elif served.status == 404:
        note = f"If the repository is private, {github.ASK_FOR_TOKEN}."
        note = note if is_not_found(api.failure) else f"{refusal}. {note}"
    else:
        return None
    return served._replace(notes=(*served.notes, note))


def write(url: str, format: Format, html: bytes, refusal: str) -> Document:
    issue: dict[str, object] = {}
    for script in _DATA.findall(html):
        for query in items(parse_json(script), "payload", "preloadedQueries"):
            part = at(query, "result", "data", "repository", "issue")
            issue = (part if isinstance(part, dict) else {}) | issue
    page = PageWriter(url, format, required(issue, "title"))
    state, why = text(issue, "state").lower(), text(issue, "stateReason").lower().replace("_", " ")
    page.add(
        facts(
            {
                "Issue": f"#{number(issue, 'number')}" if number(issue, "number") else "",
                "State": f"{state} ({why})" if why else state,
                "Labels": names(items(issue, "labels", "edges"), "node", "name"),
            }
        )
    )
    page.add_post(opening := _post(issue, "issue-", url))
    # In a short thread the two ends overlap.
    edges = [*items(issue, "frontTimelineItems", "edges"), *items(issue, "backTimelineItems", "edges")]
    nodes = [at(edge, "node") for edge in edges]
    timeline = {text(node, "id") or number(node, "databaseId") or -place: node for place, node in enumerate(nodes)}
    for node in timeline.values():
        if text(node, "__typename") == "IssueComment":
            page.add_post(_post(node, "issuecomment-", url))
    total = number(issue, "frontTimelineItems", "totalCount")
    if total is not None and total > len(timeline):
        page.notes.append(
            f"{refusal}, and the page holds only {len(timeline):,} of the thread's {total:,} comments and events: "
            f"{total - len(timeline):,} are missing. {_ADVICE}"
        )
    elif total is None and at(issue, "frontTimelineItems", "pageInfo", "hasNextPage") is not False:
        page.notes.append(f"{refusal}, and the page may hold only some of the comments. {_ADVICE}")
    return page.document(github.SITE, opening.author, opening.date)


def _post(node: object, anchor: str, url: str) -> Post:
    body = from_markdown(text(node, "body"), url, breaks=True) or from_html(text(node, "bodyHTML"), url)
    if at(node, "isHidden") is True:
        body = "(This comment is hidden.)"
    author = text(node, "author", "login") or "ghost"
    return Post(author, day(text(node, "createdAt")), body, f"{anchor}{number(node, 'databaseId')}")
