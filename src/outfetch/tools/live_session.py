"""The session of a server that runs for long, which follows the settings file."""

import contextlib
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from typing import Any, Self

from outfetch.errors import UsageError
from outfetch.session import Session
from outfetch.settings.schema import Settings, config_path

log = logging.getLogger(__name__)


class LiveSession:
    """Gives each call a session with the settings as they are now. An old session closes when its last call ends."""

    def __init__(self, settings: Settings, load: Callable[[], Settings]) -> None:
        """`load` reads the settings again, as `settings` were read."""
        self.notes: list[str] = []
        """For each reply while the file is broken."""
        self._settings = settings
        self._load = load
        self._file: bytes | None = None
        self._session = Session(settings)
        self._users: Counter[Session] = Counter()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._session.aclose()

    def settings(self) -> Settings:
        """The last good settings. The file is compared whole, since two quick edits may share a time stamp."""
        try:
            file = config_path().read_bytes()
        except OSError as error:
            file = repr(error).encode()
        if file != self._file:
            self._file = file
            try:
                self._settings, self.notes = self._load(), []
            except UsageError as error:
                self.notes = [f"The last good settings are in use, since the settings file is broken. {error}"]
                log.warning("%s", self.notes[0])
        return self._settings

    @contextlib.asynccontextmanager
    async def using(self, overrides: Mapping[str, Any] | None = None) -> AsyncIterator[Session]:
        settings = replace(self.settings(), **overrides) if overrides else self.settings()
        session = old = self._session
        if settings is not old.settings and settings != old.settings:
            session = self._session = Session(settings)
        self._users[session] += 1
        try:
            if old not in self._users:
                await old.aclose()
            yield session
        finally:
            self._users -= Counter([session])
            if session is not self._session and session not in self._users:
                await session.aclose()
