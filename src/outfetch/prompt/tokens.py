"""Judges a request's length with no tokenizer, and learns the size of a model's context from what its server says."""

import re
from typing import NamedTuple

from outfetch.prompt.model import ANSWER_TOKENS, TooLong

# The context that is assumed of a model that refuses a length and states no limit.
_LEAST_CONTEXT, _LIKELY_CONTEXT = 2048, 4096
# A smaller count is a placeholder, or leaves out a cached prefix.
_LEAST_CUT_TOKENS = 500
# The chat template's own tokens, and the error of an estimate.
_MARGIN = 0.93

_CJK = "\u2e80-\ud7ff\uff00-\uffef"
_TOKEN = re.compile(r"[A-Za-z]{1,6}|[\x80-\u052f]{1,2}|\s{2,8}|\S")
_WORD = re.compile(rf"[^\s!-/:-@\[-`{{-~\u2000-\u2bff{_CJK}]+|[{_CJK}]{{1,3}}")

_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window|limit)|n_ctx|(?:prompt|input|request|message)s? (?:is |are )?too (?:long|large)"
    r"|(?:prompt|input) (?:length|token count|exceeds)|token limit|too many (?:input )?tokens|max_model_len"
    r"|maximum (?:model|sequence) length|reduce the length|`inputs` (?:tokens|must)|超长|过长|上下文长度|最大长度",
    re.IGNORECASE,
)
_CONTEXT_TOKENS = re.compile(
    r"(?:n_ctx|context (?:length|size|window|limit)|(?:prompt|model) length|limit|allowed|must be <=|should be \[1,)"
    r"[ :=(\"]*(?:(?:is|of|only) )*(\d{3,8})\b|> (\d{3,8}) maximum",
    re.IGNORECASE,
)
_PROMPT_TOKENS = re.compile(
    r"(?:n_prompt_tokens|n_keep|resulted in|too long|(?:request|input|token count) (?=\()|keep the first)"
    r"[ :=(\"]*(\d{2,8})\b"
    r"|\b(\d{2,8}) (?:(?:tokens )?(?:in|from) (?:the|your) (?:input|messages|prompt)|`?inputs?`? tok)",
    re.IGNORECASE,
)


class Context(NamedTuple):
    """A model's context, which holds the request and the answer."""

    tokens: int
    scale: float = 1.0
    """The model's tokens for each one that `estimate` counts."""

    @property
    def answer_tokens(self) -> int:
        return min(self.tokens // 4, ANSWER_TOKENS)

    @property
    def request_tokens(self) -> float:
        """As `estimate` counts them."""
        return (self.tokens - self.answer_tokens) * _MARGIN / self.scale


def estimate(text: str) -> int:
    """A little more than most tokenizers make of `text`."""
    return len(_TOKEN.findall(text))


def is_too_long(said: str) -> bool:
    """Whether a server's error is about the request's length. Servers share no code for that."""
    return _TOO_LONG.search(said) is not None


def stated_counts(said: str) -> tuple[int, int]:
    """The tokens of the context and of the request, as a server's error gives them, or 0."""
    context, prompt = _CONTEXT_TOKENS.search(said), _PROMPT_TOKENS.search(said)
    return int(context[1] or context[2]) if context else 0, int(prompt[1] or prompt[2]) if prompt else 0


def context_after(refusal: TooLong, request: str) -> Context:
    """The context to fit a second request to."""
    estimated = estimate(request)
    tokens = refusal.context_tokens or min(max(estimated * 2 // 3, _LEAST_CONTEXT), _LIKELY_CONTEXT)
    if refusal.prompt_tokens:
        return Context(tokens, min(max(refusal.prompt_tokens / estimated, 0.8), 4))
    return _overflowed(tokens, estimated)


def context_if_cut(prompt_tokens: int, request: str) -> Context | None:
    """The context, if the server read less than it was sent.

    Ollama cuts a request to its context, and lately to two or three tokens over half of it. Other sizes than powers of
    two are rare, and show only when the server counts fewer tokens than the request has words.
    """
    if prompt_tokens < _LEAST_CUT_TOKENS:
        return None
    estimated = estimate(request)
    power = 1 << (prompt_tokens + 1).bit_length() - 1
    if prompt_tokens - power <= 3 and prompt_tokens < estimated:
        return _overflowed(2 * power if prompt_tokens - power >= 2 else power, estimated)
    return _overflowed(prompt_tokens, estimated) if prompt_tokens < 0.9 * len(_WORD.findall(request)) else None


def _overflowed(tokens: int, estimated: int) -> Context:
    """A request that seemed to fit did not, so the estimate was low, unless the room for the answer was to blame."""
    return Context(tokens, min(max(tokens / estimated, 1), 2))
