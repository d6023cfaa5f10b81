"""Publishes to Kafka. Every message goes through the spool, and leaves it when all replicas have it."""

import logging
import socket
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError
from prometheus_client import Counter, Gauge

from engagecut.records import Event
from engagecut.settings import Settings
from engagecut.streaming.kafka.spool import Message, Spool
from engagecut.streaming.kafka.topics import SECONDS, client_options, ensure_topics, topic_name

log = logging.getLogger(__name__)

_BATCH = 2000
_GATHER_S = 0.02
_TIMEOUT_S = 10

_REACHABLE = Gauge("engagecut_broker_reachable", "Whether the last attempt to publish worked")
_LOST = Counter("engagecut_spool_lost", "Messages that the spool had no room for")


class KafkaBus:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        name = f"{socket.gethostname()}-{settings.port}.db"  # Nodes may share the data folder.
        self._spool = Spool(settings.data_dir / "spool" / name, settings.spool_seconds)
        self._waiting, self._closing = threading.Event(), threading.Event()
        self._reachable = self._roomy = True
        self._sender = threading.Thread(target=self._send_forever, name="kafka", daemon=True)
        self._sender.start()

    def publish(self, events: Sequence[Event]) -> None:
        self.send([Message(SECONDS, e.session_id.encode(), e.model_dump_json().encode()) for e in events])

    def send(self, messages: Sequence[Message]) -> None:
        if not messages:
            return
        try:
            lost = self._spool.put(messages)
        except sqlite3.OperationalError:
            lost = len(messages)
        if lost and self._roomy:
            log.error("The spool or its disk is full, so seconds are being lost.")
        self._roomy = not lost
        _LOST.inc(lost)
        self._waiting.set()

    def close(self) -> None:
        """Sends what it can. The rest waits on disk for the next start."""
        self._closing.set()
        self._waiting.set()
        self._sender.join(_TIMEOUT_S)
        if not self._sender.is_alive():
            self._spool.close()

    def _send_forever(self) -> None:
        while True:
            try:
                ensure_topics(self._settings)
                with closing(self._producer()) as producer:
                    self._drain(producer)
                return
            except (KafkaError, OSError, sqlite3.OperationalError) as error:
                if self._reachable:
                    log.warning("Kafka is away (%s). Seconds wait on disk.", error)
                self._reachable = False
                _REACHABLE.set(0)
            if self._closing.wait(1):
                return

    def _producer(self) -> KafkaProducer:
        return KafkaProducer(
            **client_options(self._settings),
            enable_idempotence=True,
            acks="all",
            linger_ms=_GATHER_S * 1000,  # A flush ends it.
            batch_size=256 * 1024,
            max_block_ms=_TIMEOUT_S * 1000,
            request_timeout_ms=_TIMEOUT_S * 500,
            delivery_timeout_ms=_TIMEOUT_S * 1000,
            metrics_enabled=False,
        )

    def _drain(self, producer: KafkaProducer) -> None:
        while True:
            self._reachable = True
            _REACHABLE.set(1)
            self._waiting.clear()
            closing_now = self._closing.is_set()
            if batch := self._spool.oldest(_BATCH):
                receipts = [self._send(producer, message) for message in batch.values()]
                producer.flush()
                for receipt in receipts:
                    receipt.get()
                self._spool.remove_through(max(batch))
            elif closing_now:
                return
            else:
                self._waiting.wait()
            if len(batch) < _BATCH:
                self._closing.wait(_GATHER_S)

    def _send(self, producer: KafkaProducer, message: Message) -> Any:
        headers = [("problem", message.problem.encode())] if message.problem else None
        return producer.send(topic_name(self._settings, message.topic), message.value, message.key, headers)
