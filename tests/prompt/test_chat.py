"""The request to the model's endpoint, and what is made of its refusals."""

import json
import re

import pytest

from outfetch import Fetcher, FetchError
from testnet.http import Reply

CHAT = "/v1/chat/completions"
BECAUSE = {"choices": [{"message": {"content": "Because."}}]}


async def ask(server, reply, status=200, **settings):
    server.routes[CHAT] = Reply(json.dumps(reply), status, content_type="application/json")
    async with Fetcher(model_url=server.url("/v1"), model="cheap", **settings) as fetcher:
        return await fetcher.fetch(server.url(), prompt="Why?")


async def test_extra_fields_join_the_request_and_replace_none_of_its_own(server):
    extra = {"thinking": {"type": "disabled"}, "stream": True, "model": "dear", "messages": []}
    page = await ask(server, BECAUSE, model_extra=extra)
    sent = json.loads(server.requests[-1].body)
    assert (page.content, len(sent.pop("messages"))) == ("Because.", 2)
    assert sent == {"thinking": {"type": "disabled"}, "stream": False, "model": "cheap", "max_tokens": 4096}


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


@pytest.mark.parametrize(
    "reply",
    [
        [{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}],
        {"code": "Client specified an invalid argument", "error": "Incorrect API key provided: xa***yz."},
    ],
)
async def test_a_bad_key_is_named_under_any_status(server, reply):
    with pytest.raises(FetchError, match=r"refused the key.*model_key_env") as caught:
        await ask(server, reply, 400)
    assert not re.search(r"context|yz", caught.value.message)
    assert len(server.requests) == 2


@pytest.mark.parametrize("reply", [[{"error": {"message": "No such region."}}], {"detail": "No such region."}])
async def test_an_error_of_any_shape_is_quoted_and_not_blamed_on_the_context(server, reply):
    with pytest.raises(FetchError, match="No such region") as caught:
        await ask(server, reply, 400)
    assert "context" not in caught.value.message


@pytest.mark.parametrize(
    ("said", "limits"),
    [
        (
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
            ["max_completion_tokens"],
        ),
        ("Range of max_tokens should be [1, 2000]", []),
    ],
)
async def test_a_limit_that_the_server_refuses_is_renamed_or_left_out(server, said, limits):
    def complete(request):
        if "max_tokens" in json.loads(request.body):
            return Reply(json.dumps({"error": {"message": said}}), 400)
        return Reply(json.dumps(BECAUSE))

    server.routes[CHAT] = complete
    async with Fetcher(model_url=server.url("/v1"), model="cheap") as fetcher:
        assert (await fetcher.fetch(server.url(), prompt="Why?")).content == "Because."
    assert [name for name in json.loads(server.requests[-1].body) if "tokens" in name] == limits


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
async def test_the_users_own_limit_is_the_only_one(server, name):
    await ask(server, BECAUSE, model_extra={name: 9000})
    sent = json.loads(server.requests[-1].body)
    assert {key: value for key, value in sent.items() if "tokens" in key} == {name: 9000}
