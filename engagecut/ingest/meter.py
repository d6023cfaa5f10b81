"""Measures one live session on a thread of its own, and publishes each second as it ends."""

import logging
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Engine

from engagecut.errors import EngagecutError
from engagecut.ingest import metrics
from engagecut.ingest.outlet import Outlet
from engagecut.ingest.playback import Playback
from engagecut.media.picture import Picture
from engagecut.media.sound import Sound
from engagecut.models.estimator import Estimator, Models
from engagecut.records import Box, Second, Side, Status, Way
from engagecut.settings import Settings
from engagecut.store.sessions import Session
from engagecut.streaming.bus import Bus

log = logging.getLogger(__name__)

GRACE_S = 0.12
"""How long after its end a second waits for media that is still on its way."""
HOLD_S = 45
"""How long a silent session keeps its place, and with it the person's resting pose."""
MAX_WAITING_PICTURES = 3
MAX_WAITING = 100


class Meter:
    """Its public methods are for any thread, and none of them waits."""

    def __init__(
        self, session: Session, models: Models, settings: Settings, db: Engine, bus: Bus, video: bool
    ) -> None:
        self.session, self.paused = session, session.paused
        self.packet_loss: float | None = None
        self.faces: tuple[list[Box], Box | None] = ([], None)
        # The one face in a shared tab may be the clinician's own, so nothing counts before they have chosen.
        self.needs_pick = session.way is Way.TAB and video
        self._started_at = session.started_at
        self._media_at = time.time()
        self._second = max(0, int(self._media_at - session.started_at)) if session.started_at else 0
        self._estimator = Estimator(
            models, session.options, self._second, must_pick=session.way is Way.TAB, video=video
        )
        if session.model not in (None, self._estimator.model):
            raise EngagecutError(
                "This session began with other models than the server now has. Start a new one."
            )
        self._turn = models.turn
        self._playback = Playback() if session.way is Way.SCREENING else None
        self._outlet = Outlet(session, self._estimator.model, settings, db, bus)
        self._work: queue.Queue[tuple[float, Callable[[], None]]] = queue.Queue(MAX_WAITING)
        self._picture_slots = threading.Semaphore(MAX_WAITING_PICTURES)
        self._arrived: Counter[int] = Counter()
        self._dropped: Counter[int] = Counter()
        self._counts_from = 0
        self._strained_s = 0
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name="meter", daemon=True)
        self._thread.start()

    @property
    def hears(self) -> bool:
        return self._playback is None and self.session.options.voice

    @property
    def alive(self) -> bool:
        """False once it has failed, or has been silent or behind for too long, as after a machine's sleep."""
        return self._thread.is_alive() and time.time() - min(self._media_at, self._due_at()) < HOLD_S

    @property
    def behind(self) -> bool:
        """Whether it has been short of time for longer than a search for the face takes."""
        return self._strained_s >= 3

    def expect_media(self) -> None:
        self._media_at = time.time()

    def arrival_s(self) -> float:
        """The session time of media that arrives now. The first to arrive begins second 0."""
        now = time.time()
        if not self._stopped:
            self._media_at = now
        self._started_at = self._started_at or now
        return now - self._started_at

    def see(self, picture: Picture) -> None:
        if self.paused or picture.time_s < self._second:
            return
        self._arrived[int(picture.time_s)] += 1
        if not self._estimator.wants(picture.time_s):
            return
        if not self._picture_slots.acquire(blocking=False):
            self.shed(picture.time_s)
        elif not self._queue(partial(self._look, picture)):
            self._picture_slots.release()
            self.shed(picture.time_s)

    def shed(self, time_s: float) -> None:
        self._dropped[max(int(time_s), self._second)] += 1
        metrics.SHED.inc()

    def hear(self, sound: Sound, side: Side) -> None:
        if not (self.paused or self.needs_pick):
            self._queue(partial(self._estimator.hear, sound, side))

    def receive(self, message: dict[str, Any]) -> None:
        """A message from the sender's page: the face to follow, or a viewer's playback state."""
        if "follow" in message:
            try:
                self._queue(partial(self._follow, Box.model_validate(message["follow"])))
            except ValidationError:
                return
        elif self._playback:
            time_s = time.time() - self._started_at if self._started_at else 0.0
            self._queue(partial(self._playback.receive, message, time_s))

    def stop(self) -> None:
        self._stopped = True
        self._queue(lambda: None)

    def join(self) -> None:
        """Waits until the last seconds are published."""
        self._thread.join()

    def _queue(self, step: Callable[[], None]) -> bool:
        try:
            self._work.put_nowait((time.time(), step))
        except queue.Full:
            return False
        return True

    def _follow(self, box: Box) -> None:
        self._estimator.follow(box)
        self.needs_pick, self._counts_from = False, self._second + 1

    def _look(self, picture: Picture) -> None:
        with self._turn:
            self._picture_slots.release()
            self._estimator.see(picture)
        self.faces = (self._estimator.faces, None if self.needs_pick else self._estimator.followed)

    def _run(self) -> None:
        try:
            while not self._stopped:
                try:
                    queued_at, step = self._work.get(timeout=max(0.0, self._due_at() - time.time()))
                except queue.Empty:
                    queued_at, step = time.time(), lambda: None
                if not self.alive:
                    break
                while self._due_at() <= queued_at:
                    self._close_second()
                step()
            while self.alive and self._due_at() - GRACE_S <= self._media_at + 0.5:
                self._close_second()  # One that was more than half over still counts.
            self._revise(self._estimator.finish())
        except Exception:
            # The hub then closes the connection, and the page's reconnection gets a fresh estimator.
            log.exception("Measuring a session failed, and starts again.")

    def _due_at(self) -> float:
        return (self._started_at or time.time()) + self._second + 1 + GRACE_S

    def _close_second(self) -> None:
        assert self._started_at is not None
        number, self._second = self._second, self._second + 1
        dropped = self._dropped.pop(number, 0)
        with self._turn:
            second = self._estimator.close(number, dropped)
        self._strained_s = self._strained_s + 1 if dropped > (second.sampled_fps or 0) / 3 else 0
        link = {"link_fps": float(self._arrived.pop(number, 0))}
        if self.packet_loss is not None:
            link["link_loss"] = round(self.packet_loss, 3)
        if self.paused or self.needs_pick or number < self._counts_from:
            second, link = Second(second=number, status=Status.PAUSED, model=second.model), {}
        if self._playback:
            second = self._playback.place(second)
        self._outlet.publish(self._started_at, second, link)
        self._revise(self._estimator.revised())

    def _revise(self, seconds: list[Second]) -> None:
        if self.session.options.words and self._started_at:
            self._outlet.revise(self._started_at, seconds, self._estimator.new_words())
