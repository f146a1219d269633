"""`outfetch allow`, on settings files as people keep them."""

import codecs
import tomllib

import pytest

from outfetch.cli.main import main

COMMENTED = """# Mine.
timeout = 20  # slow line
allow_hosts = [
  "wiki.corp",  # the wiki
  "nas.lan",
]

[[secret_headers]]
host = "example.com"
header = "X-Key"
env = "KEY"
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("OUTFETCH_CONFIG", str(tmp_path / "新 folder" / "config.toml"))
    return tmp_path / "新 folder" / "config.toml"


def save(file, data):
    file.parent.mkdir()
    file.write_bytes(data.encode() if isinstance(data, str) else data)


def allowed(file):
    settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    return next(value for key, value in settings.items() if key.lower().replace("-", "_") == "allow_hosts")


def test_it_makes_the_file_then_lists_and_removes(file, capsys):
    assert main(["allow", "localhost:8000", "http://Wiki.corp/page?x"]) == main(["allow", " LOCALHOST:8000 "]) == 0
    assert "already" in capsys.readouterr().out
    assert (main(["allow"]), capsys.readouterr().out) == (0, "localhost:8000\nwiki.corp:80\n")
    assert (main(["allow", "--remove", "Localhost:8000"]), allowed(file)) == (0, ["wiki.corp:80"])


@pytest.mark.parametrize("saved", [str.encode, lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()])
def test_comments_line_ends_and_the_rest_are_kept(file, saved):
    save(file, saved(COMMENTED))
    assert main(["allow", "localhost:8000"]) == 0
    assert file.read_bytes() == saved(COMMENTED.replace('"nas.lan",\n', '"nas.lan",\n  "localhost:8000",\n'))
    assert main(["allow", "--remove", "localhost:8000"]) == 0
    assert file.read_bytes() == saved(COMMENTED)


@pytest.mark.parametrize(
    ("text", "before"),
    [
        ('Allow-Hosts = "a.corp, b.corp"  # two', ["a.corp", "b.corp"]),
        ('allow_hosts = [" a.corp ", "b.corp, c.corp"]  # two', [" a.corp ", "b.corp", "c.corp"]),
        ("timeout = 5  # two", []),
        ('# two\rallow_hosts = ["a.corp"]\r', ["a.corp"]),
        ('# two\n[[secret_headers]]\nhost = "example.com"\nheader = "X-Key"\nenv = "KEY"', []),
    ],
)
def test_other_ways_to_write_the_file(file, text, before):
    save(file, text)
    assert (main(["allow", "[::1]:3000"]), allowed(file)) == (0, [*before, "[::1]:3000"])
    assert "# two" in file.read_text()


@pytest.mark.parametrize(
    ("text", "arguments", "said"),
    [
        ("timeout = ", ["a.corp"], "not valid TOML"),
        ("", ["169.254.169.254"], "no setting allows"),
        ("", ["0.0.0.0:8000"], "allow localhost"),
        ("", ["a.corp", 'a"b c'], "is not a host"),
        ("", ["--remove", "a.corp"], "is not in allow_hosts"),
        ("", ["--remove"], "Name the host"),
    ],
)
def test_a_mistake_changes_nothing(file, capsys, text, arguments, said):
    save(file, text)
    assert (main(["allow", *arguments]), file.read_text()) == (2, text)
    assert said in capsys.readouterr().err
