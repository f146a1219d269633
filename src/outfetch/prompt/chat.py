"""Makes one call to an OpenAI-compatible chat endpoint, such as DeepSeek's, Ollama's or llama.cpp's."""

import json
import os
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, unquote_plus

import httpx2

from outfetch.errors import Code, FetchError
from outfetch.prompt.model import ANSWER_TOKENS, Completion, TooLong
from outfetch.prompt.tokens import is_too_long, stated_counts
from outfetch.settings.schema import Settings
from outfetch.text import shorten

MAX_REPLY_BYTES = 2_000_000
_PATH = "/chat/completions"
_WITHOUT_MODEL = "use find instead of prompt, which needs no model"

_CAUSES = {
    401: "refused the key. Check that model_key_env names the variable that holds a valid key",
    402: "wants payment. Top up the account",
    403: "denied access. Check that the key in model_key_env may use this model",
    404: "knows no such model or path. Check model, and that model_url is the base URL, which often ends in /v1",
    413: "found the request too long. Shorten the prompt, give the model a larger context",
    429: "is rate-limited. Try again later",
}
_NO_QUOTA = "says that the account's quota or balance is used up. Top up the account, since waiting will not help"
# Providers send this as 400, 403 or 429, and only the error's code or words tell it from a rate limit.
_NO_QUOTA_SIGNS = re.compile(
    r"insufficient[ _](?:user_)?(?:quota|balance|credit)|balance is (?:insufficient|too low)|exceeded_current_quota"
    r"|billing_hard_limit|arrearage|余额不足|额度不足|欠费|exceeded your current quota(?!.*\bretry in\b)",
    re.IGNORECASE | re.DOTALL,
)
# Google and xAI answer a bad key with a 400.
_BAD_KEY_SIGNS = re.compile(
    r"(?:invalid|incorrect|valid|missing|wrong)[ _-](?:x-)?(?:api[ _-]?key|authentication|auth key)"
    r"|api[ _-]?key[ _](?:is )?(?:not valid|invalid|expired)|authentication_error|unauthenticated|令牌无效|无效的令牌",
    re.IGNORECASE,
)
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_MAX_ERROR_CHARS = 2000
_SHORTEST_SECRET = 6


class ChatEndpoint:
    """Asks the configured model one question, and keeps its key out of every error."""

    def __init__(self, settings: Settings, client: Callable[[], httpx2.AsyncClient]) -> None:
        if not settings.model_url or not settings.model:
            missing = [name for name in ("model_url", "model") if not getattr(settings, name)]
            variables = " and ".join(f"OUTFETCH_{name.upper()}" for name in missing)
            raise _failure(
                f"prompt needs a model, and none is configured. Set {' and '.join(missing)} ({variables}) "
                "for an OpenAI-compatible endpoint"
            )
        base = httpx2.URL(settings.model_url)
        path, mark, parameters = base.raw_path.decode().partition("?")
        self._url = base.copy_with(raw_path=(path.rstrip("/").removesuffix(_PATH) + _PATH + mark + parameters).encode())
        self._name = f"The model endpoint at {base.netloc.decode()}"
        # A gateway may take its key in the query, and quote the request in an error.
        self._query_parts = _secret_parts(parameters)
        self.name = f"{settings.model} at {base.netloc.decode()}"
        self._model = settings.model
        self._extra = settings.model_extra
        self._key = _key(settings.model_key_env)
        self._client = client
        self._limit_name: str | None = next((name for name in _LIMIT_NAMES if name in self._extra), "max_tokens")

    async def complete(self, system: str, user: str, max_tokens: int | None) -> Completion:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        request = {**self._extra, "model": self._model, "messages": messages, "stream": False}
        if name := self._limit_name:
            limit = request.setdefault(name, ANSWER_TOKENS)
            if max_tokens and isinstance(limit, int):
                request[name] = min(limit, max_tokens)
        response, body = await self._post(request)
        try:
            reply = json.loads(body)
        except (ValueError, RecursionError):
            reply = None if response.is_success or b"<" in body[:20] else {"message": body.decode(errors="replace")}
        # Google wraps its errors in a list.
        reply = _at(reply, 0) if isinstance(reply, list) else reply
        # Gateways report some failures in the body of a 200.
        if response.is_success and not _at(reply, "error"):
            read = _at(reply, "usage", "prompt_tokens")
            return Completion(self._without_key(self._text(reply)), read if isinstance(read, int) else 0)
        refusal, signs = self._refusal(response, reply), _error_text(reply)[1]
        is_our_limit = name == "max_tokens" and name not in self._extra and name in signs
        if is_our_limit and response.status_code in (400, 422) and not isinstance(refusal, TooLong):
            # OpenAI's reasoning models know the limit by its other name, and some models allow only a lower one.
            self._limit_name = "max_completion_tokens" if "max_completion_tokens" in signs else None
            return await self.complete(system, user, max_tokens)
        raise refusal

    async def _post(self, request: dict[str, object]) -> tuple[httpx2.Response, bytearray]:
        headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        body = bytearray()
        try:
            async with self._client().stream(
                "POST", self._url, json=request, headers=headers, follow_redirects=False
            ) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        break
        except (FetchError, httpx2.HTTPError) as error:
            cause = self._redact(str(error)).rstrip(".") or type(error).__name__
            raise _failure(f"{self._name} did not answer: {cause}. Check model_url") from None
        if len(body) > MAX_REPLY_BYTES:
            raise _failure(f"{self._name} sent over {MAX_REPLY_BYTES} bytes, too much for an answer. Check model_url")
        return response, body

    def _refusal(self, response: httpx2.Response, reply: object) -> FetchError:
        status = response.status_code
        said, signs = _error_text(reply)
        if _NO_QUOTA_SIGNS.search(signs):
            cause = _NO_QUOTA
        elif status == 401 or _BAD_KEY_SIGNS.search(signs):
            # A refusal of the key tends to quote part of it, which no redaction would recognise.
            cause, said = _CAUSES[401], None
        elif is_too_long(signs) and (status != 429 or "too large" in signs):
            cause = _CAUSES[413]
        elif 300 <= status < 400:
            cause = "redirects, and the key is sent nowhere else. Set model_url to the final address"
        elif status >= 500:
            cause = "failed. Try again later"
        else:
            suspects = "model_extra and model" if self._extra else "model"
            cause = _CAUSES.get(status, f"rejected the request. Check {suspects}")
        details = [f"HTTP {status}"]
        wait = response.headers.get("retry-after", "")
        if wait.isascii() and wait.isdigit() and len(wait) < 8:
            details.append(f"retry after {wait} seconds")
        if said:
            details.append(f"it said {shorten(self._redact(said), 300)!r}")
        what, _, advice = cause.partition(". ")
        failure = _failure(f"{self._name} {what} ({'; '.join(details)}). {advice}")
        return TooLong(failure.message, *stated_counts(signs)) if cause == _CAUSES[413] else failure

    def _text(self, reply: object) -> str:
        message, finish = _at(reply, "choices", 0, "message"), _at(reply, "choices", 0, "finish_reason")
        if not isinstance(message, dict):
            raise _failure(
                f"{self._name} did not send a chat completion. Check that model_url is an OpenAI-compatible base URL, "
                "which often ends in /v1"
            )
        if message.get("tool_calls") or message.get("function_call") or finish in ("tool_calls", "function_call"):
            raise _failure("The model asked for a tool instead of answering, and it is given none. Reword the prompt")
        content = message.get("content")
        if isinstance(content, list):
            parts = [_at(part, "text") for part in content if _at(part, "type") == "text"]
            content = "".join(part for part in parts if isinstance(part, str))
        if not isinstance(content, str) or not content.strip():
            reason = f" (finish_reason {shorten(self._redact(finish), 40)!r})" if isinstance(finish, str) else ""
            advice = "Turn its thinking off or raise max_tokens, in model_extra" if finish == "length" else "Try again"
            raise _failure(f"The model returned no text{reason}. {advice}")
        if finish in ("length", "content_filter", "insufficient_system_resource"):
            return f"{content.rstrip()}\n\n[The model stopped before the end of its answer: {finish}.]"
        return content

    def _redact(self, text: str) -> str:
        text = self._without_key(text)
        for part in self._query_parts:
            text = text.replace(part, "***")
        return text

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _secret_parts(query: str) -> list[str]:
    """A query and its values, as sent and decoded, longest first. Short ones would be found in ordinary words."""
    values = [query, *(pair.split("=", 1)[-1] for pair in query.split("&"))]
    spellings = {spelling for value in values for spelling in (value, unquote(value), unquote_plus(value))}
    return sorted((each for each in spellings if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)


def _key(variable: str | None) -> str:
    if not variable:
        return ""
    key = os.environ.get(variable, "").strip()
    # A name that is not in capitals may be the key itself, pasted into the wrong setting.
    named = f"{variable}, which model_key_env names," if variable.isupper() else "that model_key_env names"
    if not key:
        raise _failure(f"The variable {named} is empty or not set. Set it to the model's key")
    if not (key.isascii() and key.isprintable()):
        raise _failure(f"The variable {named} holds characters that no key has. Copy the key again")
    return key


def _error_text(reply: object) -> tuple[str | None, str]:
    """An error's message, and that with its codes and counts."""
    places = (("error", "message"), ("error",), ("message",), ("detail",), ("detail", 0, "msg"), ("msg",))
    said = next((text for place in places if isinstance(text := _at(reply, *place), str)), None)
    error = _at(reply, "error") if isinstance(_at(reply, "error"), dict) else reply
    names = ("n_ctx", "n_prompt_tokens", "code", "type", "status", "param")
    fields = [f"{name}: {value}"[:100] for name in names if isinstance(value := _at(error, name), str | int)]
    return said, "; ".join([*fields, (said or "")[:_MAX_ERROR_CHARS]])


def _at(value: Any, *path: str | int) -> object:
    """The item at `path` in parsed JSON of any shape, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _failure(message: str) -> FetchError:
    return FetchError(Code.PROVIDER_ERROR, f"{message}, or {_WITHOUT_MODEL}.")
