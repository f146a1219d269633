import asyncio
import json
import sys

import pytest

from outfetch.errors import FetchError
from outfetch.proxy.bypass import Bypass
from outfetch.proxy.config import Detected
from outfetch.proxy.status import describe, proxy_status
from outfetch.settings.schema import Settings, config_path
from outfetch.urls.proxy import Proxy

pytestmark = pytest.mark.usefixtures("system")
UNSET = {"httpProxy": None, "httpsProxy": None, "pacUrl": None}


def status(**settings):
    return asyncio.run(proxy_status(Settings.load(settings)))


def described(**settings):
    return "\n".join(asyncio.run(describe(Settings.load(settings))))


def test_no_proxy(system):
    system.detected = Detected("scutil", bypass=Bypass("*.local"))
    assert status() == {
        "platform": sys.platform,
        "source": "none",
        "viaEnv": False,
        **UNSET,
        "noProxy": "localhost,127.0.0.1,.local",
        "detected": UNSET,
        "override": UNSET,
        "allowExportEnv": True,
        "configPath": str(config_path()),
    }
    assert described() == "Source: none (no proxy is set)\nhttp URLs: direct\nhttps URLs: direct"


def test_an_override_lies_over_the_environment(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5h://ann:hunter2@env:81")
    monkeypatch.setenv("NO_PROXY", "example.org")
    settings = {"proxy_https": "bob:hunter2@own:82", "allow_export": False}
    env, own = "socks5h://ann:***@env:81", "http://bob:***@own:82"
    expected = {
        "source": "env",
        "viaEnv": True,
        "httpProxy": env,
        "httpsProxy": own,
        "noProxy": "example.org",
        "detected": {**UNSET, "httpProxy": env, "httpsProxy": env},
        "override": {**UNSET, "httpsProxy": own},
        "allowExportEnv": False,
    }
    assert {key: status(**settings)[key] for key in expected} == expected
    assert "hunter2" not in json.dumps(status(**settings)) + described(**settings)


def test_none_hides_what_was_detected(system):
    system.detected = Detected("registry", Proxy("http", "a", 81), pac_url="http://ann:hunter2@pac/a.pac")
    assert status()["pacUrl"] == "http://ann:***@pac/a.pac"
    assert "as the PAC script http://ann:***@pac/a.pac decides" in described()
    shown = status(proxy="none")
    assert {key: shown[key] for key in UNSET} == UNSET
    assert (shown["detected"]["httpProxy"], shown["override"]["httpProxy"]) == ("http://a:81", "none")


def test_a_broken_variable_is_named_unless_it_is_overridden(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "http://ann:hunter2")
    with pytest.raises(FetchError, match=r"(?i)ALL_PROXY"):
        status()
    assert "ALL_PROXY" in described().upper() and "hunter2" not in described()
    assert status(proxy="a:81")["httpProxy"] == "http://a:81"


def test_a_failing_tool_is_reported(system):
    system.detected = Detected(problem="gsettings is not installed")
    assert status()["source"] == "none"
    assert "gsettings is not installed" in described()


def test_wpad_is_reported_with_the_setting_to_use(system):
    system.detected = Detected("registry", wpad=True)
    assert 'pac_url = "http://wpad/wpad.dat"' in described()
    assert "WPAD" not in described(pac_url="http://wpad/wpad.dat")
