"""The live sessions that this node holds: admits connections, and follows what the store says of each."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from engagecut.ingest import hooks, metrics
from engagecut.ingest.framing import framing_hint
from engagecut.ingest.meter import Meter
from engagecut.ingest.peer import Busy, Peer
from engagecut.models.estimator import Models
from engagecut.records import Ended, Way
from engagecut.settings import Settings
from engagecut.store.sessions import Session, find_sessions, hand_over, silent_since
from engagecut.streaming.bus import Bus

log = logging.getLogger(__name__)

WATCH_EVERY_S = 0.5
END_AFTER_S = {Way.LINK: 30 * 60, Way.TAB: 30 * 60, Way.SCREENING: 10 * 60}
_SWEEP_EVERY_S = 30
_FEW = 3
"""So few streams are not what makes a machine slow."""


@dataclass
class _Live:
    meter: Meter
    peer: Peer


class Hub:
    def __init__(self, settings: Settings, db: Engine, bus: Bus, models: Models) -> None:
        self._settings, self._db, self._bus, self._models = settings, db, bus, models
        self._live: dict[str, _Live] = {}
        self._admitting = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        metrics.STREAMS.set_function(lambda: len(self._live))

    async def __aenter__(self) -> "Hub":
        if self._settings.port_range is not None:
            hooks.use_ports(self._settings.port_range)
        self._loops = [asyncio.create_task(self._watch()), asyncio.create_task(self._keep_pages_told())]
        return self

    async def __aexit__(self, *_: object) -> None:
        for loop in self._loops:
            loop.cancel()
        for session_id in list(self._live):
            self.release(session_id)
        await asyncio.gather(*self._tasks)

    async def connect(self, session: Session, offer: str) -> tuple[str, str]:
        """Returns the connection's id and the answer. It takes over from the session's earlier connection."""
        async with self._admitting:
            if session.id not in self._live and self._is_full():
                metrics.REFUSED.inc()
                raise Busy("The server is measuring as many people as it can. Try again in a moment.")
            peer = Peer()
            try:
                answer = await peer.answer(offer, self._settings)
                await asyncio.to_thread(self._hand_over, session.id, peer.id)
                if (earlier := self._live.get(session.id)) and earlier.meter.alive:
                    self._spawn(earlier.peer.close("replaced"))
                    meter = earlier.meter
                else:
                    self.release(session.id)
                    meter = await asyncio.to_thread(
                        Meter, session, self._models, self._settings, self._db, self._bus, "m=video" in offer
                    )
            except BaseException:
                self._spawn(peer.close())
                raise
            meter.expect_media()
            peer.feed(meter)
            self._live[session.id] = _Live(meter, peer)
            return peer.id, answer

    async def disconnect(self, session: Session, end: bool) -> None:
        """Through the store too, since another node may be the one that holds the connection."""
        self.release(session.id)
        await (self.end(session.id) if end else asyncio.to_thread(self._hand_over, session.id, None))

    def _is_full(self) -> bool:
        """Whatever the limit says, one more stream on a node that is behind would spoil all the others."""
        behind = sum(live.meter.behind for live in self._live.values())
        return len(self._live) >= self._settings.max_streams or behind > max(_FEW, len(self._live) // 2)

    def _holds(self, session_id: str, connection_id: str) -> bool:
        return session_id in self._live and self._live[session_id].peer.id == connection_id

    def release(self, session_id: str, last_state: str | None = None) -> None:
        """Stops measuring at once. The session itself stays as the store has it."""
        if live := self._live.pop(session_id, None):
            live.meter.stop()
            self._spawn(live.peer.close(last_state))
            self._spawn(asyncio.to_thread(live.meter.join))

    async def end(self, session_id: str) -> None:
        self.release(session_id, "ended")
        await asyncio.to_thread(self._bus.publish, [Ended(session_id=session_id, ended_at=time.time())])

    async def _keep_pages_told(self) -> None:
        """Apart from the store, since a page that hears nothing reconnects, and that needs the database."""
        while True:
            await asyncio.sleep(WATCH_EVERY_S)
            for key, live in list(self._live.items()):
                if live.meter.alive:
                    live.meter.packet_loss = await live.peer.packet_loss()
                    live.peer.tell(_status(live.meter))
                elif self._holds(key, live.peer.id):
                    self.release(key)

    async def _watch(self) -> None:
        # After a restart or a sleep, pages get time to reconnect before silence counts against them.
        sweep_at, away = time.time() + 2 * _SWEEP_EVERY_S, False
        while True:
            await asyncio.sleep(WATCH_EVERY_S)
            try:
                await self._follow_store()
                if (overdue_s := time.time() - sweep_at) > 0:
                    sweep_at = time.time() + _SWEEP_EVERY_S
                    if overdue_s < _SWEEP_EVERY_S:
                        await asyncio.to_thread(self._end_abandoned)
                away = False
            except DBAPIError:
                if not away:
                    log.warning("The database is away. Measuring goes on.")
                away = True
            except Exception:
                log.exception("Could not check the live sessions.")

    async def _follow_store(self) -> None:
        held = {key: live.peer for key, live in self._live.items()}
        sessions = await asyncio.to_thread(self._find, list(held)) if held else {}
        for key, peer in held.items():
            if not self._holds(key, peer.id) or self._admitting.locked():
                continue
            meter, session = self._live[key].meter, sessions.get(key)
            if session is None or session.ended_at is not None:
                await self.end(key)
            elif session.connection_id != peer.id:
                self.release(key, "replaced")
            else:
                meter.paused = session.paused

    def _find(self, ids: list[str]) -> dict[str, Session]:
        with self._db.connect() as connection:
            return find_sessions(connection, ids)

    def _hand_over(self, session_id: str, connection_id: str | None) -> None:
        with self._db.begin() as connection:
            hand_over(connection, session_id, connection_id)

    def _end_abandoned(self) -> None:
        now = time.time()
        with self._db.connect() as connection:
            ids = [
                key
                for way, after_s in END_AFTER_S.items()
                for key in silent_since(connection, way, now - after_s)
            ]
        self._bus.publish([Ended(session_id=key, ended_at=now) for key in ids if key not in self._live])

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _status(meter: Meter) -> dict[str, Any]:
    """What the sender's page shows. Scores stay with the session's owner."""
    faces, followed = meter.faces
    return {
        "state": "paused" if meter.paused else "choosing" if meter.needs_pick else "measuring",
        "faces": [face.model_dump() for face in faces],
        "followed": followed and followed.model_dump(),
        "hint": framing_hint(faces, followed),
    }
