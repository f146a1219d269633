"""What runs in the PAC sandbox's child process: `start` takes the script, and `answer` each question after it."""

import json
from pathlib import Path
from typing import Any

# The parser recurses on each "else if", and generated scripts chain thousands.
STACK_BYTES = 32 * 1024 * 1024


class Engine:
    """Holds the script in QuickJS, and calls its FindProxyForURL."""

    def __init__(self, source: str, memory_bytes: int) -> None:
        self._source = source
        self._memory_bytes = memory_bytes
        self._host: Any = None
        self._answers_at_load: dict[str, list[str]] = {}

    def reply(self, question: dict[str, Any]) -> str:
        answers = question["answers"]
        # What a script looked up while it loaded lives on in its variables, and is stale on another network.
        for name, answer in self._answers_at_load.items():
            if name not in answers:
                return json.dumps({"need": name})
            if answers[name] != answer:
                self._host = None
        try:
            if self._host is None and (missing := self._load(answers)) is not None:
                return json.dumps({"need": missing})
            return str(self._host("find", json.dumps(question)))
        except Exception as error:  # quickjs raises many types, even for a script's own faults.
            self._host = None
            return json.dumps({"error": " ".join(str(error).split("\n")[:2])[:300]})

    def _load(self, answers: dict[str, list[str]]) -> str | None:
        """Returns the name that must be looked up before the script can load."""
        import quickjs

        context = quickjs.Context()
        context.set_memory_limit(self._memory_bytes)
        context.set_max_stack_size(STACK_BYTES)
        host = context.eval(Path(__file__).with_name("helpers.js").read_text(encoding="utf-8"))
        host("begin", json.dumps({"answers": answers}))
        try:
            context.eval(self._source)
        except quickjs.JSException:
            if host("missing", "{}") is None:
                raise
        missing: str | None = host("missing", "{}")
        if missing is None:
            self._host = host
            self._answers_at_load = {name: answers[name] for name in json.loads(host("loaded", "{}"))}
        return missing


_engine: Engine


def start(source: str, memory_bytes: int) -> None:
    global _engine
    import quickjs  # noqa: F401  Now, so that it takes none of the script's time, and not in the parent.

    _engine = Engine(source, memory_bytes)


def answer(question: dict[str, Any]) -> str:
    """One reply, in JSON."""
    return _engine.reply(question)
