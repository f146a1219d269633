"""Answers prompts with the host's own model service."""

import os
from collections.abc import Awaitable, Callable, Mapping

from outfetch.dsh.config import Row
from outfetch.errors import Code, FetchError
from outfetch.prompt.model import ANSWER_TOKENS, Completion, Model, TooLong
from outfetch.prompt.tokens import is_too_long, stated_counts
from outfetch.text import shorten

Ask = Callable[[Mapping[str, object]], Awaitable[object]]
"""Sends the host a question, and returns its answer."""

_QUICK = {"reasoningEffort": "off", "maxTokens": ANSWER_TOKENS}
_OR_FIND = "or use find instead of prompt, which needs no model."


def choose_model(row: Row, offer: object, ask: Ask) -> Model | None:
    """The model for a prompt, where None is the settings' own endpoint. `offer` holds the host's routes."""
    settings, offer = row.settings, offer if isinstance(offer, dict) else {}
    caller, alias = _route(offer.get("caller")), _route(offer.get("alias"))
    named = _route({"provider": row.given.get("provider"), "model": settings.model})
    if "provider" in named or (row.given.get("model") and not row.given.get("model_url")):
        route = named
    elif alias and not row.given.get("model_url"):
        route = {**caller, **alias}
    elif settings.model_url:
        # The child starts with no secret. This one comes with the call, since the user named it.
        if settings.model_key_env and isinstance(key := offer.get("key"), str) and key.strip().isprintable():
            os.environ[settings.model_key_env] = key
        return None
    else:
        route = named
    if "model" not in route:
        raise _failure(f"prompt needs a model, and none is configured. Set model in outfetch's row, {_OR_FIND}")
    route = {**caller, **route}
    if "provider" not in route:
        raise _failure(
            f"The model {route['model']} has no provider, and no calling agent lends one. "
            f"Set provider in outfetch's row, {_OR_FIND}"
        )
    return _HostModel(route, ask)


class _HostModel:
    """One of the host's routes."""

    def __init__(self, route: dict[str, str], ask: Ask) -> None:
        self.name = f"{route['model']} of {route['provider']}"
        self._route = route
        self._ask = ask

    async def complete(self, system: str, user: str, max_tokens: int | None) -> Completion:
        route = {**self._route, **({"maxTokens": max_tokens} if max_tokens else {})}
        # Thinking is slow, and on by default. Where it has no switch, the host refuses before it makes a request.
        for attempt in [route] if "reasoningEffort" in route else [{**_QUICK, **route}, route]:
            answer = await self._ask({"route": attempt, "system": system, "user": user})
            if not _refuses_effort(answer):
                break
        return Completion(_text(answer, self._route["model"]), _prompt_tokens(answer))


def _route(given: object) -> dict[str, str]:
    fields = given if isinstance(given, dict) else {}
    return {key: str(fields[key]) for key in ("provider", "model", "reasoningEffort") if fields.get(key)}


def _refuses_effort(answer: object) -> bool:
    match answer:
        case {"finish": {"failure": {"code": "UNSUPPORTED_REASONING_EFFORT"}}}:
            return True
    return False


def _prompt_tokens(answer: object) -> int:
    match answer:
        case {"usage": dict(usage)}:
            # The host counts cached tokens apart.
            counts = (usage.get(name) for name in ("inputTokens", "cacheReadTokens", "cacheWriteTokens"))
            return sum(count for count in counts if isinstance(count, int))
    return 0


def _text(answer: object, model: str) -> str:
    match answer:
        case {"finish": {"kind": "stop"}, "text": str(text)}:
            return text
        case {"finish": {"kind": "max-tokens"}, "text": str(text)} if text.strip():
            return f"{text}\n\n[The model's answer stops here, at its length limit.]"
        case {"finish": {"kind": "tool-calls"}}:
            cause = "asked for a tool instead of answering"
        case {"finish": {"failure": {"message": str(message), **rest}}}:
            cause = shorten(f"failed ({rest.get('code') or 'error'}): {message}", 300).rstrip(".")
            said = f"{rest.get('code')}: {message[:2000]}"
            if is_too_long(said) and rest.get("code") != "RATE_LIMIT":
                advice = f"Shorten the prompt, give the model a larger context, {_OR_FIND}"
                raise TooLong(f"The model {model} {cause}. {advice}", *stated_counts(said))
        case _:
            cause = "stopped before it gave any text"
    raise _failure(f"The model {model} {cause}. Try again, {_OR_FIND}")


def _failure(message: str) -> FetchError:
    return FetchError(Code.PROVIDER_ERROR, message)
