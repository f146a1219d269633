"""Writes commands for each shell, quoted so that no value can run as code."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


class UnquotableError(ValueError):
    """A value cannot be quoted for this shell. The message names the character, and never the value."""


@dataclass(frozen=True, slots=True)
class Shell:
    """One shell's syntax for setting variables and for running a command's output."""

    name: str
    quote: Callable[[str], str]
    assignment: Callable[[str, str], str]
    separator: str
    evaluation: str
    """Runs what the command at {} prints."""
    unquotable: str = ""

    def set_variables(self, variables: Mapping[str, str]) -> str:
        return self.separator.join(self.assignment(name, self._checked(value)) for name, value in variables.items())

    def evaluate(self, command: Sequence[str]) -> str:
        words = (word if re.fullmatch(r"-*[A-Za-z][A-Za-z-]*", word) else self._word(word) for word in command)
        return self.evaluation.format(" ".join(words))

    def _word(self, word: str) -> str:
        # In cmd, the command stands between backticks, which have no escape.
        return self.quote(self._checked(word, "`" if self.name == "cmd" else ""))

    def _checked(self, value: str, also_unquotable: str = "") -> str:
        for character in value:
            if not character.isprintable() or character in self.unquotable + also_unquotable:
                raise UnquotableError(f"{self.name} cannot safely quote the character {character!a}")
        return value


def _bash(value: str) -> str:
    return "'" + value.replace("'", "'\\''") + "'"


def _fish(value: str) -> str:
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _powershell(value: str) -> str:
    # PowerShell takes curly single quotes for straight ones.
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", value) + "'"


SHELLS = {
    shell.name: shell
    for shell in (
        Shell("bash", _bash, lambda name, value: f"export {name}={_bash(value)}", "; ", 'eval "$({})"'),
        Shell("fish", _fish, lambda name, value: f"set -gx {name} {_fish(value)}", "; ", "{} | source"),
        Shell(
            "powershell",
            _powershell,
            lambda name, value: f"$env:{name} = {_powershell(value)}",
            "; ",
            "& {} | Invoke-Expression",
        ),
        # cmd expands %name% and !name! even between quotes, and escapes them differently at a prompt and in a script.
        Shell(
            "cmd",
            lambda value: f'"{value}"',
            lambda name, value: f'set "{name}={value}"',
            "\n",
            'for /f "usebackq delims=" %i in (`call {}`) do @%i',
            unquotable='"%!',
        ),
    )
}
ALIASES = {"sh": "bash", "zsh": "bash", "pwsh": "powershell"}
