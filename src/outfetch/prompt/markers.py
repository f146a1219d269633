"""Keeps the markers of chat templates out of a request, and a model's thoughts out of its answer."""

import re

# What follows the first character of a marker. A local server reads these as control tokens even inside a message.
_AFTER_ANGLE = r"""
    [|｜][^\s|｜<>] | /?\w{1,40}[|｜]>                            # ChatML, Llama 3, DeepSeek, gpt-oss, Phi, Gemma 4
  | /?(?: s | [be]o[sdpth] | sop | pad | unk | cls | sep | SYS | AI | 用户 | role | _(?:user|bot|system|start|end)
        | think(?:ing)? | thought | (?:seed|minimax):\w{1,30} | unused\d{1,5}
        | (?: start | end | begin(?:ning)? | im | [be]o[spt] | tool | arg | extra_id | reserved | special | longcat )
          _\w{1,30} )>                                          # Gemma, Llama 2, Qwen, GLM, Nemotron, Baichuan
"""
_AFTER_SQUARE = r"""
    \|\w{1,30}\|\] | e~\[                                       # EXAONE, MiniMax
  | /?(?-i: INST | SYSTEM_PROMPT | AVAILABLE_TOOLS | TOOL_[A-Z]{1,20} | ARGS | CALL_ID | THINK | [gs]?MASK | [BE]OS
        | PREFIX | MIDDLE | SUFFIX | IMG(?:_[A-Z]{1,9})? | unused\d{1,5} )\]    # Mistral, GLM
"""
_MARKERS = (("<", _AFTER_ANGLE), (r"\[", _AFTER_SQUARE), (r"\]", r"~!?b[\[\]]"), ("◁", r"/?\w{1,30}▷"))
_MARKER = re.compile("|".join(f"{first}(?={rest})" for first, rest in _MARKERS), re.VERBOSE | re.IGNORECASE)
_BROKEN = re.compile("|".join(f"{first}[ ](?={rest})" for first, rest in _MARKERS), re.VERBOSE | re.IGNORECASE)

_THOUGHTS_START = re.compile(
    r"<(?:seed:)?(?:think|thinking|thought)>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|>analysis|<\|channel>thought"
)
# Between backticks, it is only quoted.
_THOUGHTS_END = re.compile(
    r"(?:(?<=`)(?P<tick>)|(?<!`))(?:</(?:seed:)?(?:think|thinking|thought)>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final<\|message\|>|<channel\|>)(?(tick)(?!`))"
)


def with_markers_broken(text: str) -> str:
    """With a space after the first character of each marker, which makes it ordinary text to any tokenizer."""
    return _MARKER.sub(r"\g<0> ", text)


def with_markers_mended(answer: str) -> str:
    """So that an answer quotes a marker as the page has it."""
    return _BROKEN.sub(lambda broken: broken[0][0], answer)


def without_thoughts(reply: str) -> str:
    """Local reasoning models put their thoughts ahead of the answer. Some templates hold the opening tag themselves."""
    position = 0
    while True:
        start, end = _THOUGHTS_START.search(reply, position), _THOUGHTS_END.search(reply, position)
        if start and not reply[position : start.start()].strip():
            if not end:
                return ""
        elif position or not end or (start and start.start() < end.start()):
            # A pair of tags further on is what the answer is about.
            return reply[position:].strip()
        position = end.end()
