"""A GitHub issue or pull request, with its comments, reviews and review comments."""

import contextlib

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.errors import FetchError
from outfetch.sites import github
from outfetch.sites.api import Api
from outfetch.sites.markup import from_markdown
from outfetch.sites.values import at, day, is_not_found, items, names, number, required, table, text
from outfetch.sites.writer import PageWriter, Post, facts, inline, listing

_VERDICTS = {
    "APPROVED": "Approved these changes.",
    "CHANGES_REQUESTED": "Requested changes.",
    "DISMISSED": "This review was dismissed.",
}
_REACTIONS = {"+1": "👍", "-1": "👎", "heart": "❤️", "hooray": "🎉", "rocket": "🚀", "confused": "😕"}
# A review comment's hunk ends at the line that it is about, and the page shows this many lines of it.
_HUNK_LINES = 4


async def read(api: Api, found: dict[str, str]) -> Fetched:
    issue_path, pull_path = (f"{found['repository']}/{kind}/{found['number']}" for kind in ("issues", "pulls"))
    issue, is_pull = await _opening(api, issue_path, pull_path, found["kind"] == "pull")
    required(issue, "title")
    # With none of the comments, the page itself is better: it has the first of them.
    comments = await github.get_list(api, f"{issue_path}/comments", "comments", number(issue, "comments"), needed=True)
    reviews: list[object] = []
    remarks: list[object] = []
    if is_pull:
        reviews = await github.get_list(api, f"{pull_path}/reviews", "reviews")
        total = number(issue, "review_comments")
        remarks = await github.get_list(api, f"{pull_path}/comments", "review comments", total)
    changes = f"https://github.com/{found['repository']}/pull/{found['number']}/files" if is_pull else ""
    return await api.write(write, issue, comments, reviews, remarks, changes)


async def _opening(api: Api, issue_path: str, pull_path: str, is_pull: bool) -> tuple[object, bool]:
    """The thread, and whether it is a pull request. The URL of either kind may name the other."""
    if is_pull:
        try:
            return await github.get(api, pull_path), True
        except FetchError as error:
            if not is_not_found(error):
                raise
    issue = await github.get(api, issue_path)
    if at(issue, "pull_request") is None:
        return issue, False
    with contextlib.suppress(FetchError):
        issue |= table(await github.get(api, pull_path))
    return issue, True


def write(
    url: str,
    format: Format,
    issue: object,
    comments: list[object],
    reviews: list[object],
    remarks: list[object],
    changes: str,
) -> Document:
    """`remarks` are the review comments, and `changes` is the URL of a pull request's diff."""
    page = PageWriter(url, format, text(issue, "title"))
    page.add(facts(_facts(issue, changes)))
    opening = _post(issue, "issue-", url)
    page.add_post(opening)
    timeline = [(_time(each), _post(each, "issuecomment-", url)) for each in comments]
    for review in reviews:
        verdict = _VERDICTS.get(text(review, "state"), "")
        # A review with no words of its own only holds review comments, and a pending one is not yet public.
        if (verdict or text(review, "body")) and text(review, "state") != "PENDING":
            timeline.append((_time(review), _post(review, "pullrequestreview-", url, verdict)))
    by_id = {number(each, "id"): each for each in remarks if number(each, "id")}
    for remark in remarks:
        first = by_id.get(number(remark, "in_reply_to_id"))
        post = _post(remark, "discussion_r", url, "" if first else _place(remark))
        # A reply stays with the comment that it answers.
        when = f"{_time(first or remark)} {number(first or remark, 'id')}"
        timeline.append((when, post._replace(parent=_author(first)) if first else post))
    for _, post in sorted(timeline, key=lambda entry: entry[0]):
        page.add_post(post)
    return page.document(github.SITE, opening.author, opening.date)


def _facts(issue: object, changes: str) -> dict[str, str]:
    merged = text(issue, "merged_at") or text(issue, "pull_request", "merged_at")
    state = "merged" if merged or at(issue, "merged") is True else text(issue, "state")
    if state != "open" and (ended := day(merged or text(issue, "closed_at"))):
        state += f" on {ended}"
    why = "draft" if at(issue, "draft") is True else text(issue, "state_reason").replace("_", " ")
    head, base = (text(issue, end, "label") or text(issue, end, "ref") for end in ("head", "base"))
    files, added, deleted = (number(issue, key) for key in ("changed_files", "additions", "deletions"))
    size = f"{files} {'file' if files == 1 else 'files'}, +{added} -{deleted}, at "
    return {
        "Pull request" if changes else "Issue": f"#{number(issue, 'number')}" if number(issue, "number") else "",
        "State": f"{state} ({why})" if why else state,
        "Branch": f"{head} into {base}" if head and base else "",
        "Changes": changes if None in (files, added, deleted) else size + changes,
        "Labels": names(items(issue, "labels"), "name"),
        "Assignees": names(items(issue, "assignees"), "login"),
        "Milestone": text(issue, "milestone", "title"),
    }


def _post(item: object, anchor: str, url: str, lead: str = "") -> Post:
    counts = ", ".join(
        f"{sign} {count}" for key, sign in _REACTIONS.items() if (count := number(item, "reactions", key))
    )
    parts = (lead, from_markdown(text(item, "body"), url, breaks=True), counts and f"Reactions: {counts}")
    return Post(_author(item), day(_time(item)), "\n\n".join(filter(None, parts)), f"{anchor}{number(item, 'id')}")


def _place(remark: object) -> str:
    """The file and the lines that a review comment is about."""
    line = number(remark, "line") or number(remark, "original_line")
    where = inline(text(remark, "path")) + (f", line {line}" if line else "")
    if line and not number(remark, "line"):
        where += " (outdated)"
    hunk = listing("\n".join(text(remark, "diff_hunk").split("\n")[-_HUNK_LINES:]), "diff")
    return "\n\n".join(filter(None, (where and f"On {where}:", hunk)))


def _author(item: object) -> str:
    return text(item, "user", "login") or "ghost"  # GitHub's name for a deleted account.


def _time(item: object) -> str:
    return text(item, "created_at") or text(item, "submitted_at")
