"""What `prompt` needs of a model, whether an endpoint or a host serves it."""

from typing import NamedTuple, Protocol

from outfetch.errors import Code, FetchError

# Enough for a model that thinks first, and an end to one that repeats itself.
ANSWER_TOKENS = 4096


class Completion(NamedTuple):
    text: str
    prompt_tokens: int = 0
    """How many tokens the server says that it read, or 0."""


class TooLong(FetchError):
    """The model refused a request for its length. A count that it did not state is 0."""

    def __init__(self, message: str, context_tokens: int = 0, prompt_tokens: int = 0) -> None:
        super().__init__(Code.PROVIDER_ERROR, message)
        self.context_tokens = context_tokens
        self.prompt_tokens = prompt_tokens


class Model(Protocol):
    name: str
    """Tells this model from the others of a session."""

    async def complete(self, system: str, user: str, max_tokens: int | None) -> Completion:
        """`max_tokens` is given if a small context leaves the answer less room than usual. Raises FetchError."""
