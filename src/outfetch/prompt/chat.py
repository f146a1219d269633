"""Makes one call to an OpenAI-compatible chat endpoint, such as DeepSeek's, Ollama's or llama.cpp's."""

import json
import os
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, unquote_plus

import httpx2

from outfetch.errors import Code, FetchError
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
    413: "found the page too long. Give the model a larger context",
    429: "is rate-limited. Try again later",
}
_NO_QUOTA = "says that the account's quota or balance is used up. Top up the account, since waiting will not help"
# Providers send this as 400, 403 or 429, and only the error's code or words tell it from a rate limit.
_NO_QUOTA_SIGNS = re.compile(
    r"insufficient[ _](?:user_)?(?:quota|balance|credit)|balance is (?:insufficient|too low)|exceeded_current_quota"
    r"|billing_hard_limit|arrearage|余额不足|额度不足|欠费|exceeded your current quota(?!.*\bretry in\b)",
    re.IGNORECASE | re.DOTALL,
)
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
        self._model = settings.model
        self._extra = settings.model_extra
        self._key = _key(settings.model_key_env)
        self._client = client

    async def complete(self, system: str, user: str) -> str:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        response, body = await self._post({**self._extra, "model": self._model, "messages": messages, "stream": False})
        try:
            reply = json.loads(body)
        except (ValueError, RecursionError):
            reply = None
        # Gateways report some failures in the body of a 200.
        if not response.is_success or _at(reply, "error"):
            raise self._refusal(response, reply)
        return self._without_key(self._text(reply))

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
        said = _at(reply, "error", "message") or _at(reply, "error") or _at(reply, "message")
        signs = (_at(reply, "error", "code"), _at(reply, "error", "type"), _at(reply, "code"), said)
        if any(isinstance(sign, str) and _NO_QUOTA_SIGNS.search(sign[:_MAX_ERROR_CHARS]) for sign in signs):
            cause = _NO_QUOTA
        elif 300 <= status < 400:
            cause = "redirects, and the key is sent nowhere else. Set model_url to the final address"
        elif status >= 500:
            cause = "failed. Try again later"
        else:
            suspects = "model_extra, model" if self._extra else "model"
            cause = _CAUSES.get(status, f"rejected the request. Check {suspects} and its context size")
        details = [f"HTTP {status}"]
        wait = response.headers.get("retry-after", "")
        if wait.isascii() and wait.isdigit() and len(wait) < 8:
            details.append(f"retry after {wait} seconds")
        # A refusal of the key tends to quote part of it, which no redaction would recognise.
        if isinstance(said, str) and status != 401:
            details.append(f"it said {shorten(self._redact(said), 300)!r}")
        what, _, advice = cause.partition(". ")
        return _failure(f"{self._name} {what} ({'; '.join(details)}). {advice}")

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
            raise _failure(f"The model returned no text{reason}. Try again")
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
