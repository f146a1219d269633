"""The manual's examples run, and what it names exists."""

import os
import re
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest

from outfetch.errors import Code
from outfetch.settings.schema import SUMMARIES, Settings
from testnet import ROOT
from testnet.programs import need

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}


def blocks(language, *pages):
    return [block for page in pages or PAGES for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page])]


def commands():
    lines = {line.partition("  #")[0].strip() for block in blocks("sh") for line in block.splitlines()}
    return sorted(line for line in lines if line.startswith("outfetch ") and "--prompt" not in line)


@pytest.fixture
def shell(net, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    (tmp_path / "saved.html").write_text("<p>A saved page</p>")
    return lambda *command: subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("command", commands())
def test_commands(shell, command):
    done = shell(need("sh"), "-c", command)
    assert (done.returncode, bool(done.stdout or done.stderr)) == (0, True), done.stderr


@pytest.mark.parametrize("code", sorted(set(blocks("python"))), ids=lambda code: code.strip().splitlines()[-1].strip())
def test_python(shell, code):
    if "import " not in code:
        body = textwrap.indent(code, "    ")
        code = f"import asyncio, outfetch\nasync def main(url):\n{body}\nasyncio.run(main('example.com'))"
    done = shell(sys.executable, "-c", code)
    assert (done.returncode, done.stderr, bool(done.stdout)) == (0, "", True)


def test_the_readmes_doctor_output_is_real(net, shell):
    with net.mihomo():
        printed = re.sub(r"198\.18\.0\.\d+ is", "PLACEHOLDER is", shell("outfetch", "doctor").stdout)
    for page in ("README.md", "README.zh.md"):
        (shown,) = blocks("console", page)
        for part in shown.split("…\n")[1:]:
            assert re.sub(r"198\.18\.0\.\d+ is", "PLACEHOLDER is", part) in printed


def test_settings_examples_load():
    for block in blocks("toml"):
        assert Settings.load(tomllib.loads(block)) != Settings.load()


def test_every_setting_and_code_is_explained():
    assert [key for key in SUMMARIES if f"`{key}`" not in PAGES["docs/settings.md"]] == []
    assert [code for code in Code if code not in PAGES["docs/troubleshooting.md"]] == []


def test_the_quoted_messages_exist():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py"))
    quoted = re.findall(r"(?m)^\| `([^`]+ [^`]+)` \|", PAGES["docs/troubleshooting.md"])
    assert quoted
    assert [message for message in quoted if message not in source] == []


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*\]\([^`\n]*`", "", PAGES[page])
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / path if path else ROOT / page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_readmes_are_in_step():
    def outline(page):
        figures = re.findall(r"\d+(?:\.\d+)?(?=[×%])|0\.\d+", re.sub(r"(?s)```.*?```", "", PAGES[page]))
        return sorted(figures), re.findall(r"(?m)^#+(?= )|docs/[\w-]+\.md", PAGES[page])

    assert outline("README.md") == outline("README.zh.md")
