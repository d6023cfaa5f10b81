"""The bus is "publish". By default that is a direct call into the store."""

import logging
import threading
from collections import deque
from collections.abc import Sequence
from typing import Protocol

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from engagecut.errors import require_extra
from engagecut.records import Event
from engagecut.settings import Settings
from engagecut.streaming.sink import apply

log = logging.getLogger(__name__)

MAX_WAITING = 50_000
_BATCH = 2_000


class Bus(Protocol):
    def publish(self, events: Sequence[Event]) -> None:
        """May block briefly, so never call it on the event loop. It does not raise for an outage."""

    def close(self) -> None: ...


class EmbeddedBus:
    """While the store refuses writes, as on a full disk, events wait in memory for the next call."""

    def __init__(self, db: Engine) -> None:
        self._db = db
        self._waiting: deque[Event] = deque(maxlen=MAX_WAITING)
        self._lock = threading.Lock()
        self._failing = False

    def publish(self, events: Sequence[Event]) -> None:
        self._waiting.extend(events)
        with self._lock:  # Whoever holds it writes for everyone who is waiting.
            while batch := [self._waiting.popleft() for _ in range(min(len(self._waiting), _BATCH))]:
                try:
                    with self._db.begin() as connection:
                        apply(connection, batch)
                except OperationalError as error:
                    if not self._failing:
                        log.error("Scores cannot be stored, and wait in memory: %s", error.orig)
                    self._failing = True
                    self._waiting.extendleft(reversed(batch))
                    return
                self._failing = False

    def close(self) -> None:
        self.publish([])
        if self._waiting:
            log.error("The server stops with %d seconds that could not be stored.", len(self._waiting))


def open_bus(settings: Settings, db: Engine) -> Bus:
    if settings.kafka is None:
        return EmbeddedBus(db)
    require_extra("cluster", "kafka", "Kafka")
    from engagecut.streaming.kafka.producer import KafkaBus

    logging.getLogger("kafka").setLevel(logging.CRITICAL)  # It logs every retry, and we report the outage.
    return KafkaBus(settings)
