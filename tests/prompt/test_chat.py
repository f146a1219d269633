"""The request to the model's endpoint, and what is made of its refusals."""

import json

import pytest

from outfetch import Fetcher, FetchError
from testnet.http import Reply

CHAT = "/v1/chat/completions"


async def ask(server, reply, status=200, **settings):
    server.routes[CHAT] = Reply(json.dumps(reply), status, content_type="application/json")
    async with Fetcher(model_url=server.url("/v1"), model="cheap", **settings) as fetcher:
        return await fetcher.fetch(server.url(), prompt="Why?")


async def test_extra_fields_join_the_request_and_replace_none_of_its_own(server):
    extra = {"thinking": {"type": "disabled"}, "stream": True, "model": "dear", "messages": []}
    page = await ask(server, {"choices": [{"message": {"content": "Because."}}]}, model_extra=extra)
    sent = json.loads(server.requests[-1].body)
    assert (page.content, len(sent.pop("messages"))) == ("Because.", 2)
    assert sent == {"thinking": {"type": "disabled"}, "stream": False, "model": "cheap"}


async def test_a_rejected_request_points_at_the_extra_fields(server):
    with pytest.raises(FetchError, match="Check model_extra"):
        await ask(server, {"error": {"message": "Unknown parameter"}}, 400, model_extra={"thinking": 1})


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (429, {"code": "insufficient_quota", "message": "See your plan."}),
        (429, {"type": "exceeded_current_quota_error", "message": "Suspended."}),
        (429, {"message": "You exceeded your current quota, please check your plan."}),
        (429, {"code": "1113", "message": "余额不足或无可用资源包"}),
        (429, "Insufficient balance"),
        (403, {"code": "insufficient_user_quota"}),
        (400, {"code": "Arrearage", "message": "Access denied."}),
    ],
)
async def test_an_empty_quota_is_named(server, status, error):
    with pytest.raises(FetchError, match=r"quota or balance is used up.*Top up") as caught:
        await ask(server, {"error": error}, status)
    assert "Try again" not in caught.value.message


@pytest.mark.parametrize("message", ["Rate limit reached.", "You exceeded your current quota.\nPlease retry in 9s."])
async def test_a_rate_limit_is_not_taken_for_an_empty_quota(server, message):
    with pytest.raises(FetchError, match=r"(?s)rate-limited.*Try again later"):
        await ask(server, {"error": {"code": 429, "message": message}}, 429)
