"""The Faust app: a thin shell that hands batches to `intake`, and acknowledges them once they are stored."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import faust
from kafka.errors import KafkaError
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from engagecut.settings import Settings
from engagecut.streaming.kafka.intake import take_in
from engagecut.streaming.kafka.producer import KafkaBus
from engagecut.streaming.kafka.topics import SECONDS, ensure_topics, tls_context, topic_name

log = logging.getLogger(__name__)

MAX_BATCH = 2000
GATHER_S = 0.05


def faust_app(settings: Settings) -> faust.App:
    credentials = tls = tls_context(settings)
    if settings.kafka_username and settings.kafka_password:
        password = settings.kafka_password.get_secret_value()
        credentials = faust.SASLCredentials(
            username=settings.kafka_username,
            password=password,
            mechanism=settings.kafka_sasl,
            ssl_context=tls,
        )
    return faust.App(
        f"{settings.kafka_prefix}-workers",
        broker=[f"kafka://{server.strip()}" for server in (settings.kafka or "").split(",")],
        broker_credentials=credentials,
        broker_session_timeout=10,
        broker_heartbeat_interval=1,
        broker_commit_interval=1,
        broker_max_poll_records=MAX_BATCH,
        datadir=settings.data_dir / "faust",
        key_serializer="raw",
        value_serializer="raw",
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        loop=asyncio.get_running_loop(),
    )


@asynccontextmanager
async def working(settings: Settings, db: Engine, bus: KafkaBus) -> AsyncIterator[None]:
    """Runs a worker on this loop for the length of the block. If it fails, the process stops."""
    app = faust_app(settings)
    waiting: asyncio.Queue[Any] = asyncio.Queue(2 * MAX_BATCH)

    # Faust's own `take` acknowledges a batch even when storing it has failed.
    @app.agent(app.topic(topic_name(settings, SECONDS)))
    async def gather(stream: Any) -> None:
        async for event in stream.noack().events():
            await waiting.put(event)

    async def run() -> None:
        await _broker_is_there(settings)
        await app.start()
        await app.wait_until_stopped()

    tasks = [asyncio.create_task(run()), asyncio.create_task(_store_forever(waiting, db, bus))]
    for task in tasks:
        task.add_done_callback(_stop_process)
    try:
        yield
    finally:
        for task in tasks:
            task.remove_done_callback(_stop_process)
        await asyncio.wait([asyncio.create_task(app.stop())], timeout=10)
        for task in tasks:
            task.cancel()


async def _store_forever(waiting: asyncio.Queue[Any], db: Engine, bus: KafkaBus) -> None:
    while True:
        batch = [await waiting.get()]
        if waiting.qsize() < MAX_BATCH:
            await asyncio.sleep(GATHER_S)
        batch += [waiting.get_nowait() for _ in range(min(waiting.qsize(), MAX_BATCH - 1))]
        warned = False
        while True:
            try:
                await asyncio.to_thread(take_in, db, bus, [event.message.value for event in batch])
                break
            except DBAPIError:
                if not warned:
                    log.warning("The database is away. Seconds wait in Kafka.")
                warned = True
                await asyncio.sleep(0.5)
        for event in batch:
            event.ack()


async def _broker_is_there(settings: Settings) -> None:
    while True:
        try:
            return await asyncio.to_thread(ensure_topics, settings)
        except (KafkaError, OSError):
            await asyncio.sleep(1)  # The bus logs it.


def _stop_process(task: asyncio.Task[None]) -> None:
    """A worker that looks healthy and stores nothing is worse than one that its supervisor restarts."""
    log.error("The worker has failed, and stops.", exc_info=None if task.cancelled() else task.exception())
    os.kill(os.getpid(), signal.SIGTERM)
