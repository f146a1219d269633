"""`outfetch dsh install`, `uninstall` and `status`."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from outfetch.cli.main import main
from outfetch.dsh.install import install
from outfetch.dsh.patches import read_patches
from outfetch.dsh.profile import BUNDLE_SOURCE, Profile
from outfetch.version import VERSION
from testnet import ROOT, harness
from testnet.harness import add_bundle

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and POSIX modes")


@pytest.fixture
def dsh(home, capsys):
    def run(action, *flags, profile="sdk"):
        status = main(["dsh", action, "--profile", profile, *flags])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def profile(home):
    """The folder of an sdk profile that has started once."""
    profile = Profile.open("sdk")
    profile.folder.mkdir(parents=True)
    profile.save()
    return profile.folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_the_whole_bundle(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {Path(name).name for name in wheel.namelist() if name.startswith("outfetch/dsh/bundle/")}
        package = json.loads(wheel.read("outfetch/dsh/bundle/package.json"))
    assert shipped == {path.name for path in (ROOT / "src/outfetch/dsh/bundle").iterdir()}
    assert shipped >= {"index.js", "cordis.patch.yml"}
    assert package["version"] == VERSION
    assert not any("ependencies" in key for key in package)


@pytest.mark.sealed
@pytest.mark.parametrize("version", harness.VERSIONS)
@pytest.mark.parametrize("name", ["web", "sdk", "headless", "acp"])
def test_our_picture_of_a_shipped_profile_is_the_real_one(home, tmp_path, version, name):
    ours = Profile.open(name)
    (tmp_path / "rows.yml").write_text(harness.dsh(version, home, "--profile", name, "--dump-config").stdout)
    real = {row["id"]: row for row in read_patches(tmp_path / "rows.yml")}
    assert Profile.open(name).bundles == ours.bundles
    assert real["web"]["config"]["fetchProvider"] == "http"
    assert real["tool-web"] == ours.rows()["tool-web"].fields


def test_install_is_idempotent_and_uninstall_restores_every_byte(dsh, home, profile):
    manifest = {**json.loads((profile / "package.json").read_text()), "description": "我的"}
    text = json.dumps(manifest, indent="\t", ensure_ascii=False) + "\n"
    (profile / "package.json").write_text(text, "utf-8", newline="\r\n")
    (profile / "cordis.patch.yml").write_text("# mine\n- {id: outfetch, config: {verify: off}}\n")
    before = contents(home)
    status, said = dsh("install")
    assert (status, "Restart" in said, f"answers, with outfetch {VERSION}" in said) == (0, True, True)
    times = {path: path.stat().st_mtime_ns for path in contents(home)}
    assert "Already installed" in dsh("install")[1]
    assert {path: path.stat().st_mtime_ns for path in contents(home)} == times
    assert "Restart" in dsh("uninstall")[1]
    assert contents(home) == before
    assert dsh("uninstall") == (0, "Not installed in the profile sdk, so nothing was changed.\n")


@pytest.mark.parametrize(
    ("name", "words"),
    [("desktop", "Start the desktop app"), ("wep", "Choose one of"), ("../x", "not a"), ("sdk-minimal", "no web")],
)
def test_a_profile_that_cannot_take_it_says_what_to_do(dsh, home, name, words):
    status, said = dsh("install", profile=name)
    assert (bool(status), words in said, home.exists()) == (True, True, False)


def test_status_and_uninstall_create_nothing(dsh, home):
    assert (dsh("status")[0], dsh("uninstall")[0], home.exists()) == (1, 0, False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", b"{"),
        ("package.json", b'{"dsh": {"profile": {"bundles": "all"}}}'),
        ("package.json", "{}".encode("utf-16")),
        ("cordis.patch.yml", b"- id: a\n  config: {key: sk-secret\n"),
        ("cordis.patch.yml", b"- {key: sk-secret, key: sk-secret}"),
        ("cordis.patch.yml", b"id: outfetch"),
    ],
)
def test_a_broken_file_is_named_and_left_alone(dsh, home, profile, name, content):
    (profile / name).write_bytes(content)
    before = contents(home)
    status, said = dsh("install")
    assert (status, name in said, "sk-secret" in said, contents(home)) == (2, True, False, before)


@pytest.mark.parametrize(
    ("source", "patch"),
    [
        ("", [{"id": "web-fetch-http", "disabled": True}]),
        ("", [{"id": "web", "config": {"fetchProvider": "theirs"}}]),
        ("ctx.web.registerFetchProvider({ id: 'http' })", None),
        ('ctx.tools.register({ name: "system_proxy_status" })', None),
    ],
)
def test_a_clashing_plugin_is_named_and_nothing_changes(dsh, home, profile, source, patch):
    add_bundle(home, "other-plugin", source, patch)
    before = contents(home)
    status, said = dsh("install")
    assert (status, "remove other-plugin" in said, contents(home)) == (1, True, before)


def test_other_plugins_do_not_clash(dsh, home, profile):
    add_bundle(home, "search-and-fetch", "ctx.web.registerFetchProvider({ id: 'theirs' })")
    add_bundle(home, "switched-off", "", [{"id": "web-fetch-http", "disabled": True}])
    (profile / "cordis.patch.yml").write_text("- {id: switched-off, disabled: true}")
    assert dsh("install")[0] == 0


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("cordis.patch.yml", "- {id: web-fetch-http, disabled: false}", "stock provider would serve"),
        ("../../cordis.patch.yml", "- {id: web, config: {fetchProvider: theirs}}", "selects the fetch provider"),
        ("cordis.patch.yml", "- {id: outfetch, disabled: true}", "no provider serves"),
        ("cordis.patch.yml", "- {id: outfetch, config: {timeoutMs: soon}}", "timeoutMs"),
        (
            "cordis.patch.yml",
            "- {id: outfetch, config: {python: /gone/python}}",
            f"{Path('/gone/python')} does not answer",
        ),
        ("cordis.patch.yml", "- {id: dsh-Outfetch, config: {}}", "Write `id: outfetch`"),
        ("cordis.patch.yml", "- {id: outfetch, name: old-plugin, config: {}}", "skips the patch"),
        ("cordis.patch.yml", "- {id: outfetch, block_hosts: [a.com]}", "block_hosts outside its config"),
        ("node_modules/dsh-outfetch/python.txt", "/gone/python", "/gone/python does not answer"),
        ("node_modules/dsh-outfetch/index.js", "", "changed or missing (index.js)"),
        ("node_modules/dsh-outfetch/package.json", "", "stock provider serves"),
        ("../../dsh-system-proxy.json", "{", "dsh-system-proxy.json"),
    ],
)
def test_status_finds_what_would_go_wrong(dsh, profile, name, content, words):
    assert dsh("install")[0] == 0
    (profile / name).write_text(content)
    status, said = dsh("status")
    assert (status, words in said) == (1, True), said


def test_status_shows_drift_and_install_repairs_it(dsh, profile):
    dsh("install")
    (profile / "cordis.patch.yml").write_text("- id: outfetch\n  config:\n    timeoutMs: !!js 1000 * 5\n")
    package = profile / "node_modules/dsh-outfetch/package.json"
    package.write_text(package.read_text().replace(VERSION, "0.2.0"))
    (package.parent / "old.js").touch()
    status, said = dsh("status")
    assert (status, f"version 0.2.0, while this outfetch is {VERSION}" in said) == (0, True)
    package.write_text(package.read_text().replace("0.2.0", "0.1.0"))
    status, said = dsh("status")
    assert (status, "too old for this outfetch. Run `outfetch dsh install" in said) == (1, True)
    status, said = dsh("install")
    assert (status, "while" in said or "Problem" in said, (package.parent / "old.js").exists()) == (0, False, False)
    assert [path.name for path in (profile / "node_modules").iterdir()] == ["dsh-outfetch"]


@pytest.mark.parametrize(
    "text",
    [
        "# mine\n[]\n",
        "- id: tool-web\r\n  config: {fetch: false, searchTimeoutMs: !!js 6 * 1000}  # 我的\r\n",
        "---\n  - id: other\n    config:\n      text: |\n        []\n",
        '[{"id": "other", "disabled": true}]',
    ],
)
def test_enable_tool_adds_one_line_and_uninstall_takes_it_away(dsh, home, text):
    profile = Profile.open("web")
    profile.folder.mkdir(parents=True)
    profile.patch_path.write_bytes(text.encode())
    assert "--enable-tool" in dsh("install", profile="web")[1]
    assert "web_fetch: on" in dsh("install", "--enable-tool", profile="web")[1]
    assert "Already" in dsh("install", "--enable-tool", profile="web")[1]
    row = Profile.open("web").rows()["tool-web"]
    assert (row.fields["disabled"], row.config["search"], row.config["fetch"]) == (False, False, True)
    assert str(row.config["searchTimeoutMs"]) == ("6 * 1000" if "!!js" in text else "60000")
    dsh("uninstall", profile="web")
    left = profile.patch_path.read_bytes().decode()
    assert left == text or (text.startswith("[") and left == '- {"id": "other", "disabled": true}\n')


SETTINGS_PAGE = """\
- id: web
  name: "@deepseek-ai/dsh-web"
  config:
    searchProvider: deepseek-search-api
    fetchProvider: deepseek-fetch-api
"""


@pytest.mark.parametrize("flags", [[], ["--enable-tool"]])
@pytest.mark.parametrize(
    "text",
    [
        SETTINGS_PAGE,
        SETTINGS_PAGE.replace("fetch-api", "fetch-api  # 我的 ").replace("\n", "\r\n"),
        "- {id: web, config: {fetchProvider: 'deepseek-fetch-api', searchProvider: deepseek-search-api}}\n",
        '- id: web\n  config: {\n   "fetchProvider": "deepseek-fetch-api",\n   searchProvider: deepseek-search-api}\n',
    ],
)
def test_install_replaces_the_settings_pages_fetch_provider_and_uninstall_restores_it(dsh, home, text, flags):
    profile = Profile.open("web")
    profile.folder.mkdir(parents=True)
    profile.patch_path.write_bytes(text.encode())
    status, said = dsh("install", *flags, profile="web")
    assert (status, "in place of deepseek-fetch-api" in said, "Problem" in said) == (0, True, False)
    assert profile.rows()["web"].config == {"searchProvider": "deepseek-search-api", "fetchProvider": "http"}
    assert "Already" in dsh("install", *flags, profile="web")[1]
    dsh("uninstall", profile="web")
    assert profile.patch_path.read_bytes() == text.encode()


def test_a_provider_chosen_after_the_install_is_reported_and_outlives_uninstall(dsh, profile):
    path = profile / "cordis.patch.yml"
    dsh("install")
    path.write_text(SETTINGS_PAGE)
    status, said = dsh("status")
    assert (status, "deepseek-fetch-api in the row web. Run `outfetch dsh install" in said) == (1, True)
    assert dsh("install")[0] == 0
    path.write_text(path.read_text().replace("fetchProvider: http", "fetchProvider: http-too"))
    dsh("uninstall")
    assert path.read_text() == SETTINGS_PAGE.replace("deepseek-fetch-api", "http-too")


@pytest.mark.parametrize(
    ("name", "provider"),
    [("../../cordis.patch.yml", "deepseek-fetch-api"), ("cordis.patch.yml", "deepseek-fetch-api-2")],
)
def test_install_leaves_a_provider_that_the_settings_page_did_not_write(dsh, home, profile, name, provider):
    (profile / name).write_text(SETTINGS_PAGE.replace("deepseek-fetch-api", provider))
    before = contents(home)
    status, said = dsh("install")
    assert (status, "Take that out of the file" in said, contents(home)) == (1, True, before)


def test_enable_tool_does_not_fight_the_homes_patch(dsh, home, profile):
    (home / "cordis.patch.yml").write_text("- {id: tool-web, disabled: true}")
    before = contents(home)
    status, said = dsh("install", "--enable-tool")
    assert (status, str(home / "cordis.patch.yml") in said, contents(home)) == (1, True, before)


@posix
def test_links_are_respected(dsh, profile, tmp_path):
    kept = shutil.copytree(BUNDLE_SOURCE, tmp_path / "linked")
    (profile / "node_modules").mkdir()
    (profile / "node_modules/dsh-outfetch").symlink_to(kept)
    manifest = (profile / "package.json").rename(tmp_path / "dotfiles.json")
    manifest.chmod(0o600)
    (profile / "package.json").symlink_to(manifest)
    before = contents(kept)
    assert dsh("install")[0] == 0
    assert (contents(kept), "dsh-outfetch" in manifest.read_text()) == (before, True)
    assert manifest.stat().st_mode & 0o777 == 0o600


def test_a_write_that_fails_leaves_the_manifest_whole(dsh, profile, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = (profile / "package.json").read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    status, said = dsh("install")
    assert (status, "No space left" in said, (profile / "package.json").read_bytes()) == (1, True, before)
    assert sorted(path.name for path in profile.iterdir()) == ["node_modules", "package.json"]


KILLED_AT_STEP = """
import os, sys
from outfetch.dsh.install import install
from outfetch.dsh.profile import Profile

steps = iter(range(int(sys.argv[1])))
def hook(event, _):
    if event in ("os.rename", "shutil.rmtree") and next(steps, None) is None:
        os._exit(9)
sys.addaudithook(hook)
install(Profile.open("sdk"), enable_tool=False)
"""


def test_an_upgrade_killed_at_any_step_mixes_no_plugins_and_can_be_run_again(profile):
    folder = profile / "node_modules/dsh-outfetch"
    install(Profile.open("sdk"), enable_tool=False)
    new = contents(folder)
    for step in range(10):
        for name in ("index.js", "old.js"):
            (folder / name).write_text("old")
        old = contents(folder)
        status = subprocess.call([sys.executable, "-c", KILLED_AT_STEP, str(step)])
        assert not folder.exists() or contents(folder) in (old, new)
        install(Profile.open("sdk"), enable_tool=False)
        assert contents(folder) == new
        if status != 9:
            break
    assert (status, step > 0, contents(folder)) == (0, True, new)


@posix
def test_root_leaves_every_file_to_the_user(dsh, home):
    profile = Profile.open("web")
    profile.folder.mkdir(parents=True)
    profile.patch_path.write_text("[]\n")
    profile.patch_path.chmod(0o600)
    try:
        os.chown(profile.folder, 1234, 1234)
        os.chown(profile.patch_path, 1234, 99)
    except OSError:
        pytest.skip("only root can give a file to another user")
    assert dsh("install", "--enable-tool", profile="web")[0] == 0
    patch = profile.patch_path.stat()
    assert ("tool-web" in profile.patch_path.read_text(), patch.st_gid, patch.st_mode & 0o777) == (True, 99, 0o600)
    assert {path.stat().st_uid for path in profile.folder.rglob("*")} == {1234}
