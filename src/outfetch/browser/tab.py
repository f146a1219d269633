"""One page in a browser context of its own, with the sessions of its frames and workers."""

from importlib.resources import files

from outfetch.browser.devtools import Connection, Json, Session
from outfetch.browser.errors import BrowserError
from outfetch.browser.interception import Traffic
from outfetch.browser.process import MAX_PROCESS_BYTES, WINDOW_HEIGHT, WINDOW_WIDTH

_PRELUDE = (files(__package__) / "prelude.js").read_text(encoding="utf-8")
_CRASHED = f"it crashed the browser's tab, or used more than {MAX_PROCESS_BYTES // 2**30} GB of memory."
# A service worker could answer for the page, without the headers that confine a document.
_ATTACHED_TARGETS = [{"type": "iframe"}, {"type": "worker"}]


class Tab:
    """One page in the browser: opens, navigates and closes it, and attaches to its frames and workers."""

    page: Session

    def __init__(self, connection: Connection, traffic: Traffic) -> None:
        self.connection = connection
        self.traffic = traffic
        self.frame_sessions: list[Session] = []
        """One for each frame that runs in another process than its parent."""
        self.lost_frames = 0
        """How many of those crashed or hung."""
        self.height = WINDOW_HEIGHT
        self._context: str | None = None
        self._top_frame = ""
        self._sessions: dict[str, Session] = {}

    async def open(self) -> None:
        browser = self.connection.browser
        self._context = context = (await browser.call("Target.createBrowserContext"))["browserContextId"]
        await browser.call("Browser.setDownloadBehavior", behavior="deny", browserContextId=context)
        target = await browser.call("Target.createTarget", url="about:blank", browserContextId=context)
        self._top_frame = target["targetId"]
        attached = await browser.call("Target.attachToTarget", targetId=self._top_frame, flatten=True)
        self.page = self._attach(attached["sessionId"], has_document=True)
        # The page opens in a new process, which starts with the prelude only if the blank page's process has taken it
        # by then. That process answers in order, so any answer from it will do.
        await self.page.call("Page.getFrameTree")

    async def navigate(self, url: str) -> None:
        if (await self.page.call("Page.navigate", url=url)).get("errorText"):
            raise BrowserError("the browser would not open it.")

    async def resize(self, height: int) -> None:
        """Lays the page out for a window of this height. What the browser paints stays as small as it was."""
        self.height = height
        size = {"width": WINDOW_WIDTH, "height": height, "deviceScaleFactor": 1, "mobile": False}
        await self.page.call("Emulation.setDeviceMetricsOverride", dontSetVisibleSize=True, **size)

    async def close(self) -> None:
        for session in self._sessions.values():
            session.close(BrowserError("its tab was closed."))
        if self._context:
            await self.connection.browser.call("Target.disposeBrowserContext", browserContextId=self._context)

    def give_up(self, session: Session, reason: str) -> None:
        """Stops waiting for a page or a frame."""
        session.close(BrowserError(reason))
        if session in self.frame_sessions:
            self.frame_sessions.remove(session)
            self.lost_frames += 1

    def _attach(self, session_id: str, *, has_document: bool) -> Session:
        """Sets up a new frame or worker. It stays paused until the last command, and the browser runs them in order."""
        self._sessions[session_id] = session = self.connection.attach(session_id, self._on_event)
        if has_document:
            session.send("Fetch.enable")
            session.send("Page.enable")
            session.send("Page.addScriptToEvaluateOnNewDocument", source=_PRELUDE, runImmediately=True)
        options = {"waitForDebuggerOnStart": True, "flatten": True, "filter": _ATTACHED_TARGETS}
        session.send("Target.setAutoAttach", autoAttach=True, **options)
        session.send("Runtime.runIfWaitingForDebugger")
        return session

    def _on_event(self, session: Session, event: str, params: Json) -> None:
        match event:
            case "Fetch.requestPaused":
                self.traffic.handle(session, params, self._top_frame)
                if self.traffic.is_flood:
                    self.give_up(self.page, "it sent a flood of requests.")
            case "Target.attachedToTarget":
                is_frame = params["targetInfo"]["type"] == "iframe"
                child = self._attach(params["sessionId"], has_document=is_frame)
                if is_frame:
                    self.frame_sessions.append(child)
            case "Target.detachedFromTarget" if gone := self._sessions.pop(params["sessionId"], None):
                gone.close(BrowserError("its frame was removed."))
                if gone in self.frame_sessions:
                    self.frame_sessions.remove(gone)
            case "Page.javascriptDialogOpening":
                session.send("Page.handleJavaScriptDialog", accept=False)
            case "Inspector.targetCrashed":
                self.give_up(session, _CRASHED)
            case "Inspector.detached" if session is self.page:
                self.give_up(session, "it closed its own tab.")
