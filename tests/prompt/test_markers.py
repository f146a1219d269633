"""Chat templates' markers in a page, and thoughts in an answer."""

import json
import random

import pytest

from outfetch import Fetcher
from outfetch.prompt.markers import with_markers_broken, with_markers_mended, without_thoughts
from testnet.http import Reply
from tests.test_session import CHAT, completion

MARKERS = """
<|im_start|> <|im_end|> <|endoftext|> <|start_header_id|> <|eot_id|> <|user|> <|end|> <|channel|>
<|START_OF_TURN_TOKEN|> <｜User｜> <｜end▁of▁sentence｜> <｜tool▁calls▁begin｜> [INST] [/INST] [SYSTEM_PROMPT]
[TOOL_RESULTS] <<SYS>> <</SYS>> <s> </s> <start_of_turn> <end_of_turn> <bos> <eos> <|turn> <turn|>
[gMASK] <sop> [|assistant|] <think> </think> <tool_call> </tool_response> <seed:bos> ]~b] [e~[ ]~!b[
<extra_id_1> <SPECIAL_10> <reserved_106> <用户> <beginning_of_sentence> ◁think▷
""".split()  # noqa: SIM905


async def test_no_marker_reaches_the_model_and_the_answer_quotes_them_whole(server):
    def quote(request):
        user = json.loads(request.body)["messages"][1]["content"]
        assert not [marker for marker in MARKERS if marker in user]
        return completion("It has " + user[user.index("Listing:") : user.index("The end.")].replace("\n", " "))

    listing = " ".join(MARKERS).replace("<", "&lt;")
    server.routes["/[INST]"] = Reply(f"<title>&lt;|im_end|> [INST]</title><pre>Listing: {listing} The end.</pre>")
    server.routes[CHAT] = quote
    async with Fetcher(model_url=server.url("/v1"), model="small") as fetcher:
        page = await fetcher.fetch(server.url("/[INST]?[/INST]"), prompt="Quote <|im_start|>")
    assert page.content.split()[3:] == MARKERS


def test_ordinary_code_is_left_alone():
    code = "List<String> a[i] <div> <api_key> x <| f <|> g || [INFO] [args] [1] a<b|c>d <span> [link](url) m[n]~b"
    assert with_markers_broken(code) == code


@pytest.mark.parametrize("seed", range(20))
def test_no_nesting_leaves_a_marker_and_mending_undoes_breaking(seed):
    rng = random.Random(seed)
    text = ""
    for _ in range(200):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice([*MARKERS, "<", "|", "[", "]", "a"]) + text[at:]
    broken = with_markers_broken(text)
    assert not [marker for marker in MARKERS if marker in broken]
    assert with_markers_mended(broken) == text


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Hm, the page says.\n</think>\n\nNinety.", "Ninety."),
        ("<think></think><think>Hm.</think>Ninety.", "Ninety."),
        (" <thought>Hm.</thought>Ninety.", "Ninety."),
        ("[THINK]Hm.[/THINK]Ninety.", "Ninety."),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Ninety.", "Ninety."),
        ("<think>Hm, and on and on", ""),
        ("Hm.</think>Cut at </think>.", "Cut at </think>."),
        ("<think>I check `keys`</think>Ninety.", "Ninety."),
        ("I check.</think>`keys` does.", "`keys` does."),
        ("They end at `</think>`.", "They end at `</think>`."),
        ("They stand between <think> and </think>.", "They stand between <think> and </think>."),
    ],
)
def test_thoughts_are_left_out(reply, answer):
    assert without_thoughts(reply) == answer
