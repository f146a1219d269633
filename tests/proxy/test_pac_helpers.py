import json
import random
import re

import pytest

from outfetch.proxy.pac.worker import Engine

ANSWERS = {
    "": ["fd00::5", "192.168.1.20"],
    "both.example.com": ["2001:db8::7", "10.1.2.3"],
    "six.example.com": ["2001:db8::7"],
    "none.example.com": [],
}
# Here it is Friday 25 December 2026, 22:30:15. In GMT it is Saturday the 26th, 03:30:15.
CLOCK = """Date = class {
  getFullYear() { return 2026 } getMonth() { return 11 } getDate() { return 25 } getDay() { return 5 }
  getHours() { return 22 } getMinutes() { return 30 } getSeconds() { return 15 }
  getUTCFullYear() { return 2026 } getUTCMonth() { return 11 } getUTCDate() { return 26 } getUTCDay() { return 6 }
  getUTCHours() { return 3 } getUTCMinutes() { return 30 } getUTCSeconds() { return 15 }
};"""


def evaluate(expression, prelude=CLOCK):
    engine = Engine(f"{prelude} function FindProxyForURL() {{ return JSON.stringify({expression}) }}", 64_000_000)
    return json.loads(json.loads(engine.reply({"url": "", "host": "", "answers": ANSWERS}))["result"])


@pytest.mark.parametrize(
    ("function", "true_for", "false_for"),
    [
        ("isPlainHostName", ["'www'"], ["'www.example.com'", "'::1'"]),
        ("dnsDomainIs", ["'www.example.com', '.example.com'"], ["'www', '.example.com'", "'a.com', '.a.com'"]),
        ("localHostOrDomainIs", ["'www', 'www.a.com'", "'www.a.com', 'www.a.com'"], ["'ww', 'www.a.com'"]),
        ("isResolvable", ["'BOTH.example.com'", "'10.0.0.1'"], ["'none.example.com'", "'no such'", "''"]),
        ("isValidIpAddress", ["'10.0.0.255'"], ["'10.0.0.256'", "'10.0.1'", "'::1'", "'both.example.com'", "null"]),
        ("isResolvableEx", ["'six.example.com'", "'::1'"], ["'none.example.com'"]),
        (
            "isInNet",
            [
                "'both.example.com', '10.0.0.0', '255.0.0.0'",
                "'192.168.255.255', '192.168.0.0', '255.255.0.0'",
                "'8.8.8.8', '0.0.0.0', '0.0.0.0'",
            ],
            [
                "'192.169.0.0', '192.168.0.0', '255.255.0.0'",
                "'none.example.com', '0.0.0.0', '0.0.0.0'",
                "null, '0.0.0.0', '0.0.0.0'",
                "undefined, '0.0.0.0', '0.0.0.0'",
                "'10.0.0.1', '10.0.0.0', '8'",
            ],
        ),
        (
            "isInNetEx",
            [
                "'six.example.com', '2001:db8::/32'",
                "'10.1.2.3', '11.0.0.0/8;10.1.2.2/31'",
                "'::ffff:10.0.0.1', '::ffff:a00:0/120'",
                "myIpAddressEx(), 'fd00::/8'",
            ],
            ["'2001:db9::', '2001:db8::/32'", "'10.1.2.3', '::/0'", "'10.1.2.3', '10.0.0.0/33'", "'::1', '::1'"],
        ),
        (
            "shExpMatch",
            ["'http://a/b/c', '*/b/*'", "'ab', 'a?'", "'a.org', '(*.com|*.org)'", "'a7', 'a[0-9]'", "'', '*'"],
            ["'aXcom', 'a.com'", "'aba', 'ab*ba'", "'A', 'a'", "'abc', 'a?'"],
        ),
        (
            "weekdayRange",
            ["'FRI'", "'MON', 'FRI'", "'THU', 'MON'", "'SAT', 'GMT'", "'sat', 'sun', 'GMT'"],
            ["'SAT'", "'SAT', 'THU'", "'MON', 'FRI', 'GMT'", "'XYZ'", ""],
        ),
        (
            "timeRange",
            ["22", "9, 22", "21, 6", "3, 'GMT'", "22, 0, 22, 30", "22, 30, 15, 22, 30, 16"],
            ["3", "9, 17", "22, 31, 22, 29", "22, 30, 0, 22, 30, 14", "1, 2, 3", ""],
        ),
        (
            "dateRange",
            [
                "25",
                "26, 'GMT'",
                "'DEC'",
                "2026",
                "25, 'DEC'",
                "25, 'DEC', 2026",
                "20, 5",
                "'NOV', 'FEB'",
                "24, 'DEC', 2, 'JAN'",
                "'OCT', 2026, 'MAR', 2027",
                "1, 'JUN', 2026, 25, 'DEC', 2026",
            ],
            [
                "26",
                "1, 24",
                "'JAN', 'NOV'",
                "2027, 2026",
                "26, 'DEC', 24, 'DEC'",
                "1, 'JUN', 2026, 24, 'DEC', 2026",
                "",
            ],
        ),
    ],
)
def test_predicates(function, true_for, false_for):
    assert [given for given in true_for + false_for if evaluate(f"{function}({given})") is not False] == true_for


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("dnsResolve('both.example.com')", "10.1.2.3"),
        ("dnsResolve('six.example.com')", None),
        ("dnsResolveEx('both.example.com')", "2001:db8::7;10.1.2.3"),
        ("dnsResolveEx('none.example.com')", ""),
        ("myIpAddress()", "192.168.1.20"),
        ("myIpAddressEx()", "fd00::5;192.168.1.20"),
        ("dnsDomainLevels('www.example.com')", 2),
        ("convert_addr('104.16.41.2')", 0x68102902),
        ("sortIpAddressList('10.2.3.9;2001:db8::10;9.9.9.9;2001:db8::9')", "2001:db8::9;2001:db8::10;9.9.9.9;10.2.3.9"),
        ("getClientVersion()", "1.0"),
    ],
)
def test_values(expression, value):
    assert evaluate(expression) == value


def test_the_real_clock_is_read():
    assert evaluate("[dateRange(2020, 9999), dateRange(1999), timeRange(0, 23)]", prelude="") == [True, False, True]


def test_globs_agree_with_regular_expressions():
    rng = random.Random(4)
    cases = [["".join(rng.choices(letters, k=rng.randrange(6))) for letters in ("ab.", "ab.**")] for _ in range(3000)]
    expected = [int(bool(re.fullmatch(glob.replace(".", r"\.").replace("*", ".*"), text))) for text, glob in cases]
    assert evaluate(f"{json.dumps(cases)}.map(([text, glob]) => +shExpMatch(text, glob))") == expected
