import pytest

from outfetch import UsageError
from outfetch.settings.schema import Settings

CLEAN = 'verify = "strict"\ntimeout = 5\nallow_hosts = ["wiki.corp", "10.0.0.0/8"]\nfake_ip = false\n'


@pytest.fixture
def saved(tmp_path, monkeypatch):
    def load(content, **overrides):
        path = tmp_path / "config.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        monkeypatch.setenv("OUTFETCH_CONFIG", str(path))
        return Settings.load(overrides)

    return load


def test_precedence(saved, monkeypatch):
    monkeypatch.setenv("OUTFETCH_TIMEOUT", "2")
    monkeypatch.setenv("OUTFETCH_MAX_BYTES", "2")
    saved("timeout = 3\nmax_bytes = 3\nmax_redirects = 3")
    settings = Settings.load({"timeout": 1, "max_bytes": None}, {"max_redirects": 4, "max_pdf_bytes": 4})
    assert (settings.timeout, settings.max_bytes, settings.max_redirects, settings.max_pdf_bytes) == (1, 2, 3, 4)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "  \r\n"),
        CLEAN.replace("verify", "Verify").replace("strict", " STRICT ").replace("allow_hosts", "allow-hosts"),
        CLEAN.replace('["wiki.corp", "10.0.0.0/8"]', '"wiki.corp， 10.0.0.0/8,"').replace("5", '"5"'),
    ],
)
def test_files_as_people_save_them(saved, content):
    assert saved(content) == saved(CLEAN) != saved("")


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("# 设置\n".encode("gbk"), "UTF-8"),
        ("verify = “strict”", "line 1"),
        ('ca_file = "C:\\Users\\ca.pem"', "single quotes"),
        ("timout = 5", "Did you mean timeout"),
        ("[outfetch]\ntimeout = 5", "no sections"),
        ("timeout = 5\nTimeout = 6", "twice"),
    ],
)
def test_bad_files_name_the_cause(saved, content, named):
    with pytest.raises(UsageError, match=named) as caught:
        saved(content)
    assert "config.toml" in str(caught.value)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("timeout", value) for value in (0, -1, "nan", "inf", "5s", True, [])),
        *(("max_bytes", value) for value in (0, 1.5, "5MB")),
        *(("fake_ip_ranges", value) for value in ("x", "0.0.0.0/0", "127.0.0.0/16", "fe80::/64", "192.0.2.0/24")),
        *(("allow_hosts", value) for value in ("*", "http://a.com", "a.com:0", "a b", "10.1", [1], "10.0.0.0/33")),
        *(("doh_urls", value) for value in ("8.8.8.8", "tls://dns.example.com", "https://me:hunter2@example.com")),
        ("fake_ip", "maybe"),
        ("verify", "yes"),
        ("probe_domain", "10.0.0.1"),
        ("user_agent", "a\r\nX-Evil: 1"),
        ("ca_file", "missing.pem"),
        ("proxy", "ftp://me:hunter2@example.com"),
        ("model_key_env", "sk-hunter2"),
    ],
)
def test_a_bad_value_names_its_key_and_no_secret(key, value):
    with pytest.raises(UsageError, match=key) as caught:
        Settings.load({key: value})
    assert "hunter2" not in str(caught.value)


def test_the_environment(monkeypatch):
    monkeypatch.setenv("OUTFETCH_FAKE_IP_RANGES", "198.18.0.1/16, fd27::/64")
    monkeypatch.setenv("OUTFETCH_TIMEOUT", "")
    settings = Settings.load()
    assert (list(map(str, settings.fake_ip_ranges)), settings.timeout) == (["198.18.0.0/16", "fd27::/64"], 30)
    monkeypatch.setenv("OUTFETCH_VERIFI", "off")
    with pytest.raises(UsageError, match="OUTFETCH_VERIFI"):
        Settings.load()


def test_a_named_file_must_exist(monkeypatch, tmp_path):
    monkeypatch.setenv("OUTFETCH_CONFIG", str(tmp_path / "missing.toml"))
    with pytest.raises(UsageError, match=r"missing\.toml"):
        Settings.load()


def test_nothing_is_read_from_the_working_directory(monkeypatch, tmp_path):
    monkeypatch.delenv("OUTFETCH_CONFIG")
    elsewhere = Settings.load()
    for name in ("config.toml", "outfetch.toml", ".env"):
        (tmp_path / name).write_text('OUTFETCH_VERIFY="off"')
    monkeypatch.chdir(tmp_path)
    assert Settings.load() == elsewhere


def test_repr_shows_no_password():
    assert "hunter2" not in repr(Settings.load({"proxy": "http://me:hunter2@127.0.0.1:1"}))


@pytest.mark.parametrize("name", ["SERVICE_HOST", "PORT", "PORT_8080_TCP_ADDR", "PROXY_PORT", "VERSION"])
def test_another_programs_variable_is_only_a_warning(monkeypatch, cli, name):
    monkeypatch.setenv(f"OUTFETCH_{name}", "tcp://10.0.0.1:8080")
    done = cli("proxy", "status")
    assert (done.returncode, done.stderr.count(f"OUTFETCH_{name}")) == (0, 1)


@pytest.mark.parametrize("name", ["BLOCK_HOST", "BLOCKED_HOSTS", "BLOCKLIST", "DENY_HOSTS", "ONLY", "CONFG"])
def test_a_near_miss_of_a_key_is_an_error(monkeypatch, name):
    monkeypatch.setenv(f"OUTFETCH_{name}", "example.com")
    with pytest.raises(UsageError, match=f"OUTFETCH_{name}"):
        Settings.load()


def test_a_file_under_an_unknown_users_home_is_a_settings_error(monkeypatch):
    monkeypatch.setenv("OUTFETCH_CONFIG", "~nosuchuser/x")
    with pytest.raises(UsageError, match="Cannot read the settings file"):
        Settings.load()


def test_a_broken_file_does_not_keep_the_plugin_installed(home, cli, monkeypatch, tmp_path):
    assert cli("dsh", "install", "--profile", "sdk").returncode == 0
    (tmp_path / "config.toml").write_text("from_a_later_release = 1")
    monkeypatch.setenv("OUTFETCH_CONFIG", str(tmp_path / "config.toml"))
    assert cli("dsh", "uninstall", "--profile", "sdk").stdout.startswith("Removed")


@pytest.mark.parametrize(
    ("given", "count"),
    [
        ({}, 2),
        ({"verify": "auto"}, 2),
        ({"verify": "strict"}, 0),
        ({"doh_urls": "https://dns.example.com/q"}, 0),
        ({"fallback_doh_urls": ""}, 0),
        ({"verify": "strict", "fallback_doh_urls": "https://dns.example.com/q"}, 1),
    ],
)
def test_a_user_who_chose_who_is_asked_gets_no_near_resolvers(monkeypatch, given, count):
    for name in ("OUTFETCH_DOH_URLS", "OUTFETCH_FALLBACK_DOH_URLS"):
        monkeypatch.delenv(name, raising=False)
    assert len(Settings.load(given).fallback_doh_urls) == count


@pytest.mark.parametrize(
    ("key", "given", "parsed"),
    [
        ("doh_urls", "https://dns.example.com/dns-query{?dns}", ("https://dns.example.com/dns-query",)),
        *(("forwarder_api", given, "http://127.0.0.1:9090") for given in (":9090", "127.0.0.1:9090/")),
        *(("forwarder_api", given, "/run/m.sock") for given in ("/run/m.sock", "unix:///run/m.sock")),
        ("forwarder_api", r"\\.\pipe\verge-mihomo", r"\\.\pipe\verge-mihomo"),
        *(("render", given, "always") for given in (True, "Always", "true")),
        *(("render", given, "off") for given in (False, "OFF")),
        ("model_extra", '{"thinking": {"type": "disabled"}}', {"thinking": {"type": "disabled"}}),
        (
            "secret_headers",
            '[{"Host": " Wiki.example.com:8443", "header": "X-Key", "env": "KEY"}]',
            (("https://wiki.example.com:8443", "X-Key", "KEY"),),
        ),
    ],
)
def test_values_as_people_write_them(key, given, parsed):
    assert getattr(Settings.load({key: given}), key) == parsed


@pytest.mark.parametrize(
    "change",
    [
        {"value": "hunter2"},
        {"env": "Bearer hunter2"},
        {"header": "Authorization: hunter2"},
        {"header": "Host"},
        {"host": "http://wiki.example.com"},
        {"host": "*.example.com"},
        {"host": "me:hunter2@wiki.example.com"},
    ],
)
def test_a_bad_secret_header_is_refused_without_being_shown(change):
    with pytest.raises(UsageError, match="secret_headers") as caught:
        Settings.load({"secret_headers": [{"host": "wiki.example.com", "header": "X-Key", "env": "KEY", **change}]})
    assert "hunter2" not in str(caught.value)


def test_a_settings_folder_that_cannot_be_searched_is_an_error(monkeypatch):
    def denied(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.delenv("OUTFETCH_CONFIG")
    monkeypatch.setattr("pathlib.Path.exists", denied)
    with pytest.raises(UsageError, match=r"Cannot read the settings file .*Permission denied"):
        Settings.load()
