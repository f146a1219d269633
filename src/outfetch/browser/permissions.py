"""Which requests of a rendered page may use `allow_hosts` or carry a secret header.

A request has the rights of whatever asked for it: the document in its frame, the document that started a navigation,
or the response that redirected. A response never has a right that its request lacked, so a public page, frame or
redirect cannot gain one. Where the asker is not known, as in a blank frame, the request has none.
"""

from typing import NamedTuple

from outfetch.browser.interception import Request
from outfetch.guard.decisions import Assurance, Clearance


class Rights(NamedTuple):
    """What a document's requests may use: `allow_hosts`, a secret header, or by default neither."""

    origin: str = ""
    """The origin for which `allowed` and `secret` hold."""
    allowed: bool = False
    """It came through `allow_hosts`, and may ask its own origin in the same way."""
    private: bool = False
    """Its host was also seen to be private. Such a page may ask every host in `allow_hosts`."""
    secret: bool = False

    def may_use_allow_hosts(self, origin: str) -> bool:
        return self.private or (self.allowed and origin == self.origin)

    def may_send_secret(self, origin: str) -> bool:
        return self.secret and origin == self.origin

    def shared_with(self, other: "Rights") -> "Rights":
        """The rights that both have."""
        private = self.private and other.private
        if self.origin != other.origin:
            return Rights(private=private)
        return Rights(self.origin, self.allowed and other.allowed, private, self.secret and other.secret)


def rights_of_response(clearance: Clearance, *, is_private: bool, secret: bool) -> Rights:
    allowed = clearance.assurance is Assurance.ALLOWED
    return Rights(clearance.url.origin, allowed, allowed and is_private, secret)


class FramePermissions:
    """Tracks the rights of one page's documents and redirects.

    A frame keeps only the rights that all its documents share, since the old one may still run after the next has been
    sent. So does an origin, since its documents can script one another.
    """

    def __init__(self) -> None:
        self._redirects: dict[str, Rights] = {}
        self._frames: dict[str, Rights] = {}
        self._origins: dict[str, Rights] = {}

    def rights_of(self, request: Request) -> Rights:
        if request.redirected_from:
            return self._redirects.get(request.redirected_from, Rights())
        if request.is_document:
            # A page can leave the Referer of a navigation out, but cannot forge it.
            origin = "/".join(request.headers.get("referer", "").split("/")[:3])
            return self._origins.get(origin, Rights())
        return self._frames.get(request.frame, Rights())

    def record(self, request: Request, rights: Rights, *, is_redirect: bool) -> None:
        """`rights` are those of the response to `request`."""
        if is_redirect:
            self._redirects[request.id] = rights
        elif request.is_document:
            for known, key in ((self._frames, request.frame), (self._origins, rights.origin)):
                known[key] = rights.shared_with(known.get(key, rights))
