"""GitHub's REST API, as its documentation describes it."""

import json
from urllib.parse import parse_qs

from testnet.http import Reply

REPO, API = "https://github.com/ana/tides", "https://api.github.com/repos/ana/tides"
RATE_LIMIT = Reply('{"message": "API rate limit exceeded"}', 403, {"x-ratelimit-remaining": "0"}, "application/json")


def post(number, login, day, body, /, **more):
    return {
        "id": number,
        "user": login and {"login": login},
        "created_at": f"2026-03-{day:02}T10:00:00Z",
        "body": body,
    } | more


def issue(**more):
    return post(1, "ana", 4, "It *drifts*.", number=7, title="Tide is late", state="open") | more


def paged(items, *, refuse_from=None, origin="https://api.github.com"):
    def reply(request):
        query = parse_qs(request.target.partition("?")[2])
        size, page = min(int(query.get("per_page", [30])[0]), 100), int(query.get("page", [1])[0])
        if page == refuse_from:
            return RATE_LIMIT
        address = f"{origin}{request.path}?per_page={size}"
        link = f'<{address}&page=1>; rel="first", <{address}&page={page + 1}>; rel="next"'
        headers = {"link": link} if page * size < len(items) else {}
        return Reply(json.dumps(items[(page - 1) * size : page * size]), 200, headers, "application/json")

    return reply
