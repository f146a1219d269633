"""A model with a small context, scripted after the errors and the silent cuts of real servers."""

import json
import re

import pytest

from outfetch import Fetcher, FetchError
from outfetch.prompt.tokens import context_if_cut, stated_counts
from testnet.http import Reply
from tests.test_session import CHAT, FACT, article, as_json

CONTEXT = 4096
QUESTION = "What is the lighthouse keeper paid?"


def error(message, status=400, **more):
    return as_json({"error": {"message": message, **more}}, status)


def llama_cpp(read, limit):
    if read >= CONTEXT:
        return error("the request exceeds the available context size", n_prompt_tokens=read, n_ctx=CONTEXT)
    return read


def vllm(read, limit):
    if read + limit > CONTEXT:
        said = (
            f"'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum context length is "
            f"{CONTEXT} tokens and your request has {read} input tokens"
        )
        return as_json({"object": "error", "message": said}, 400)
    return read


def no_figures(read, limit):
    if read + limit > CONTEXT:
        return error("Bad request.", code="context_length_exceeded")
    return read


def gateway(read, limit):
    if read > CONTEXT:
        return Reply("<h1>Request Entity Too Large</h1>", 413)
    return read


def old_ollama(read, limit):
    return min(read, CONTEXT)


def ollama(read, limit):
    return read if read <= CONTEXT else CONTEXT // 2 + 2


def serve(server, behaviour, bytes_per_token=4):
    """The model answers only if it read all that it was sent. `behaviour` gives a refusal, or the tokens read."""

    def complete(request):
        body = json.loads(request.body)
        text = "".join(message["content"] for message in body["messages"])
        tokens = int(len(text.encode()) / bytes_per_token)
        read = behaviour(tokens, body["max_tokens"])
        if isinstance(read, Reply):
            return read
        answer = "Ninety crowns." if read == tokens and FACT in text else "Ten."
        return as_json({"choices": [{"message": {"content": answer}}], "usage": {"prompt_tokens": read}})

    server.routes[CHAT] = complete
    return Fetcher(model_url=server.url("/v1"), model="small", cache_seconds=60)


def asked(server):
    return [json.loads(each.body)["messages"][1]["content"] for each in server.requests if each.method == "POST"]


@pytest.mark.parametrize("sections", [20, 400])
@pytest.mark.parametrize("behaviour", [llama_cpp, vllm, no_figures, gateway, old_ollama, ollama])
async def test_less_is_sent_once_and_holds_the_answer(server, behaviour, sections):
    server.routes["/"] = article(sections)
    async with serve(server, behaviour) as fetcher:
        page = await fetcher.fetch(server.url(), prompt=QUESTION)
    assert (page.content, len(asked(server))) == ("Ninety crowns.", 2)
    assert [note[:34] for note in page.notes] == ["The page is too long for the model"]


async def test_the_servers_count_corrects_the_estimate(server):
    server.routes["/"] = article(20)
    async with serve(server, llama_cpp, bytes_per_token=1.5) as fetcher:
        assert (await fetcher.fetch(server.url(), prompt=QUESTION)).content == "Ninety crowns."


@pytest.mark.parametrize("behaviour", [llama_cpp, vllm, ollama])
async def test_the_next_prompt_fits_at_once(server, behaviour):
    server.routes["/"] = article(40)
    async with serve(server, behaviour) as fetcher:
        pages = [await fetcher.fetch(server.url(), prompt=QUESTION) for _ in range(2)]
    assert (pages[1].content, len(asked(server))) == ("Ninety crowns.", 3)


async def test_a_short_page_stays_whole_when_only_the_answer_had_no_room(server):
    server.routes["/"] = article(3)
    async with serve(server, vllm) as fetcher:
        page = await fetcher.fetch(server.url(), prompt=QUESTION)
    assert (page.content, page.notes) == ("Ninety crowns.", [])


@pytest.mark.parametrize(("fragment", "find"), [("#s18", None), ("", "lighthouse")])
async def test_with_a_fragment_or_find_only_that_is_sent(server, fragment, find):
    server.routes["/"] = article(20)
    async with serve(server, llama_cpp) as fetcher:
        page = await fetcher.fetch(server.url() + fragment, prompt="多少钱？", find=find)
    (user,) = asked(server)
    assert (page.content, set(re.findall(r"Section (\d+)", user))) == ("Ninety crowns.", {"18"})
    assert "was sent only" in page.notes[0]


@pytest.mark.parametrize(("fragment", "find"), [("#nowhere", None), ("", "zeppelin")])
async def test_a_fragment_or_find_that_leads_nowhere_is_ignored_with_a_note(server, fragment, find):
    server.routes["/"] = article(3)
    async with serve(server, llama_cpp) as fetcher:
        page = await fetcher.fetch(server.url() + fragment, prompt=QUESTION, find=find)
    assert page.content == "Ninety crowns."
    assert "was ignored" in page.notes[0]


async def test_a_second_refusal_is_the_error(server):
    server.routes["/"] = article(20)
    async with serve(server, lambda read, limit: llama_cpp(9999, limit)) as fetcher:
        with pytest.raises(FetchError, match=r"too long.*larger context.*use find"):
            await fetcher.fetch(server.url(), prompt=QUESTION)
    assert len(asked(server)) == 2


async def test_a_second_cut_is_said(server):
    server.routes["/"] = article(20)
    cuts = [CONTEXT, 600]
    async with serve(server, lambda read, limit: cuts.pop(0)) as fetcher:
        assert "read only part" in (await fetcher.fetch(server.url(), prompt=QUESTION)).notes[-1]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The clerk reads the ledger. " * 900, 5400),
        ("港口办公室有一本船只登记簿。" * 900, 6000),
        ("Người thư ký đọc sổ cái. " * 900, 6300),
        ("किराया दस रुपये है। " * 900, 4500),
        (f"|{'-' * 200}|{' ' * 200}|\n" * 200, 1400),
        ("The clerk reads the ledger. " * 900, 1),
    ],
    ids=["English", "Chinese", "Vietnamese", "Hindi", "rules", "placeholder"],
)
def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(text, tokens):
    assert context_if_cut(tokens, text) is None


@pytest.mark.parametrize(
    ("said", "counts"),
    [
        ("request (9000 tokens) exceeds the available context size (4096 tokens)", (4096, 9000)),
        (
            "maximum context length is 4096 tokens. However, you requested 9500 tokens (9000 in the messages",
            (4096, 9000),
        ),
        ("maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.", (8192, 9000)),
        ("Trying to keep the first 9000 tokens. The model is loaded with context length of only 4096", (4096, 9000)),
        ("prompt is too long: 9000 tokens > 8000 maximum", (8000, 9000)),
        ("Range of input length should be [1, 6000]", (6000, 0)),
        ("Prompt 超长 (request id: 20261230)", (0, 0)),
    ],
)
def test_the_counts_in_an_error_are_read(said, counts):
    assert stated_counts(said) == counts
