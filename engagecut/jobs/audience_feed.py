"""With Kafka, an editor learns from the audience topic which screenings need new suggestions."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from kafka import KafkaConsumer
from kafka.errors import KafkaError
from pydantic import ValidationError
from sqlalchemy import Engine, select
from sqlalchemy.exc import DBAPIError

from engagecut.jobs.kinds.screening_refresh import EVERY_S, request_refresh
from engagecut.settings import Settings
from engagecut.store.tables.screenings import screenings
from engagecut.streaming.kafka.topics import AUDIENCE, AudienceGrew, client_options, topic_name

log = logging.getLogger(__name__)


@contextmanager
def following_audiences(settings: Settings, db: Engine) -> Iterator[None]:
    stopping = threading.Event()
    thread = threading.Thread(target=_follow, args=(settings, db, stopping), name="audiences", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(2)


def _follow(settings: Settings, db: Engine, stopping: threading.Event) -> None:
    options = client_options(settings) | {
        "group_id": f"{settings.kafka_prefix}-editors",
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "max_poll_records": 100_000,
        "metadata_max_age_ms": 5000,  # The topic may not exist yet.
    }
    while not stopping.is_set():
        try:
            with closing(KafkaConsumer(topic_name(settings, AUDIENCE), **options)) as consumer:
                while not stopping.is_set():
                    if batches := consumer.poll(500):
                        stopping.wait(1)  # A worker publishes just before it commits.
                        _refresh(db, {record.value for batch in batches.values() for record in batch})
                        consumer.commit()
                        stopping.wait(EVERY_S - 1)
        except (KafkaError, OSError, DBAPIError) as error:
            log.warning("Audience updates wait (%s).", type(error).__name__)
            stopping.wait(5)


def _refresh(db: Engine, values: set[bytes]) -> None:
    ids = []
    for value in values:
        with suppress(ValidationError):
            ids.append(AudienceGrew.model_validate_json(value or b"").screening_id)
    with db.begin() as connection:
        for screening_id, owner_id in connection.execute(
            select(*screenings.c["id", "owner_id"]).where(screenings.c.id.in_(ids))
        ):
            request_refresh(connection, owner_id, screening_id)
