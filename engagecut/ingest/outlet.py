"""Takes one live session's seconds to the bus, and its start and transcript to the store."""

import logging
import time

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from engagecut.ingest import metrics
from engagecut.records import Scored, Second, Status, Word
from engagecut.settings import Settings
from engagecut.store.seconds import next_second
from engagecut.store.sessions import Session, find_sessions, start_session
from engagecut.store.transcripts import append_words
from engagecut.streaming.bus import Bus

log = logging.getLogger(__name__)

_GAP, _MEASURED, _WITH_WORDS = range(3)
_LONGEST_FILL_S = 3600


class Outlet:
    def __init__(self, session: Session, model: str, settings: Settings, db: Engine, bus: Bus) -> None:
        self._session, self._model, self._settings, self._db, self._bus = session, model, settings, db, bus
        self._begun = False
        self._unstored_words: list[Word] = []
        self._links: dict[int, dict[str, float]] = {}

    def publish(self, started_at: float, second: Second, link: dict[str, float]) -> None:
        """`link` holds the connection's figures, which are stored as cues."""
        # Another node may be measuring a second that looks frozen from here.
        revision = _GAP if second.status is Status.FROZEN and not link.get("link_fps") else _MEASURED
        if self._session.options.words:
            self._links[second.second] = link
            self._links.pop(second.second - _LONGEST_FILL_S, None)
        event = self._event(started_at, second, revision, link)
        self._bus.publish([*self._begin(started_at, second.second), event])
        metrics.SECONDS.labels(second.status).inc()
        metrics.PUBLISH_DELAY.observe(time.time() - event.ended_at)

    def revise(self, started_at: float, seconds: list[Second], new_words: list[Word]) -> None:
        links = self._links  # A paused second has none, and stays as it is.
        self._bus.publish(
            [self._event(started_at, s, _WITH_WORDS, links[s.second]) for s in seconds if links.get(s.second)]
        )
        if self._session.options.keep_transcript:
            self._unstored_words += new_words
        if self._unstored_words:
            try:
                with self._db.begin() as connection:  # The lock keeps an erasure from missing the file.
                    if find_sessions(connection, [self._session.id], lock=True):
                        append_words(self._settings, self._session.id, self._unstored_words)
                self._unstored_words = []
            except (DBAPIError, OSError):
                log.warning("A transcript could not be stored, and is tried again each second.")

    def _begin(self, started_at: float, first_second: int) -> list[Scored]:
        """Returns the seconds that passed while no node held this session. It is tried until it works."""
        if self._begun:
            return []
        try:
            with self._db.begin() as connection:
                start_session(connection, self._session.id, self._model, started_at)
                stored = next_second(connection, self._session.id)
        except DBAPIError:
            return []
        self._begun = True
        missed = range(max(stored, first_second - _LONGEST_FILL_S), first_second)
        status = Status.PAUSED if self._session.paused else Status.FROZEN
        return [
            self._event(started_at, Second(second=n, status=status, model=self._model), _GAP, {})
            for n in missed
        ]

    def _event(self, started_at: float, second: Second, revision: int, link: dict[str, float]) -> Scored:
        second = second.model_copy(update={"cues": second.cues | link})
        ended_at = started_at + second.second + 1
        return Scored(session_id=self._session.id, ended_at=ended_at, revision=revision, second=second)
