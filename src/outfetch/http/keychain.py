"""Reads which certificates macOS trusts, by the trust settings of Apple's SecTrustSettings.h.

It never evaluates a chain, which is the step in which macOS downloads.
"""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import POINTER, byref, c_bool, c_char_p, c_int32, c_long, c_uint32, c_void_p

_SECURITY = "/System/Library/Frameworks/Security.framework/Security"
_CORE_FOUNDATION = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"
# Each function's result, then its arguments.
_SECURITY_FUNCTIONS = {
    "SecTrustSettingsCopyCertificates": (c_int32, c_uint32, POINTER(c_void_p)),
    "SecTrustSettingsCopyTrustSettings": (c_int32, c_void_p, c_uint32, POINTER(c_void_p)),
    "SecCertificateCopyData": (c_void_p, c_void_p),
    "SecPolicyCopyProperties": (c_void_p, c_void_p),
}
_CORE_FUNCTIONS = {
    "CFArrayGetCount": (c_long, c_void_p),
    "CFArrayGetValueAtIndex": (c_void_p, c_void_p, c_long),
    "CFDataGetBytePtr": (c_void_p, c_void_p),
    "CFDataGetLength": (c_long, c_void_p),
    "CFDictionaryGetValue": (c_void_p, c_void_p, c_void_p),
    "CFEqual": (c_bool, c_void_p, c_void_p),
    "CFNumberGetValue": (c_bool, c_void_p, c_long, POINTER(c_int32)),
    "CFRelease": (None, c_void_p),
    "CFStringCreateWithCString": (c_void_p, c_void_p, c_char_p, c_uint32),
}
_USER, _ADMIN, _SYSTEM = range(3)
_TRUST_ROOT, _TRUST_AS_ROOT, _DENY = 1, 2, 3
_SINT32 = 3
_UTF8 = 0x08000100


class Keychain:
    """Reads trust settings from macOS's Security framework, through ctypes."""

    def __init__(self, security: str = _SECURITY, core_foundation: str = _CORE_FOUNDATION) -> None:
        self._security, self._core = ctypes.CDLL(security), ctypes.CDLL(core_foundation)
        for library, functions in ((self._security, _SECURITY_FUNCTIONS), (self._core, _CORE_FUNCTIONS)):
            for name, (result, *arguments) in functions.items():
                function = getattr(library, name)
                function.restype, function.argtypes = result, arguments
        self._releases = ExitStack()

    def verdicts(self) -> dict[bytes, bool]:
        """Each certificate that has a setting for TLS, and whether it is trusted."""
        found = {}
        with self._releases:
            for domain in (_SYSTEM, _ADMIN, _USER):  # Each overrides the one before.
                for certificate in self._copied("SecTrustSettingsCopyCertificates", domain) or ():
                    trusted = True if domain == _SYSTEM else self._verdict(certificate, domain)
                    data = self._owned(self._security.SecCertificateCopyData(certificate))
                    if data and trusted is not None:
                        der = ctypes.string_at(self._core.CFDataGetBytePtr(data), self._core.CFDataGetLength(data))
                        found[der] = trusted
        return found

    def _verdict(self, certificate: int, domain: int) -> bool | None:
        settings = self._copied("SecTrustSettingsCopyTrustSettings", certificate, domain)
        if settings == []:  # An empty array means "always trust".
            return True
        results = (result for result in self._results(settings or []) if result in (_TRUST_ROOT, _TRUST_AS_ROOT, _DENY))
        return next((result != _DENY for result in results), None)

    def _results(self, settings: list[int]) -> Iterator[int]:
        """What the settings say of TLS as a whole. One for a single host or program says nothing of that."""
        for each in settings:
            if self._value(each, "kSecTrustSettingsPolicyString") or self._value(each, "kSecTrustSettingsApplication"):
                continue
            if (policy := self._value(each, "kSecTrustSettingsPolicy")) and not self._is_tls(policy):
                continue
            result = c_int32(_TRUST_ROOT)
            if number := self._value(each, "kSecTrustSettingsResult"):
                self._core.CFNumberGetValue(number, _SINT32, byref(result))
            yield result.value

    def _is_tls(self, policy: int) -> bool:
        properties = self._owned(self._security.SecPolicyCopyProperties(policy))
        oid = properties and self._core.CFDictionaryGetValue(
            properties, c_void_p.in_dll(self._security, "kSecPolicyOid")
        )
        return bool(oid and self._core.CFEqual(oid, c_void_p.in_dll(self._security, "kSecPolicyAppleSSL")))

    def _value(self, dictionary: int, key: str) -> int | None:
        name = self._owned(self._core.CFStringCreateWithCString(None, key.encode(), _UTF8))
        value: int | None = self._core.CFDictionaryGetValue(dictionary, name)
        return value

    def _copied(self, function: str, *arguments: int) -> list[int] | None:
        """The items of the array that `function` returns through its last argument; None if it has none to give."""
        array = c_void_p()
        if getattr(self._security, function)(*arguments, byref(array)) != 0 or not self._owned(array.value):
            return None
        return [self._core.CFArrayGetValueAtIndex(array, index) for index in range(self._core.CFArrayGetCount(array))]

    def _owned(self, reference: int | None) -> int | None:
        if reference:
            self._releases.callback(self._core.CFRelease, reference)
        return reference
