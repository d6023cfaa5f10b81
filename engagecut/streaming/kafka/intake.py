"""What a worker does with a batch of messages. It knows nothing of Faust."""

from collections.abc import Sequence

from prometheus_client import Counter
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Engine
from sqlalchemy.exc import DataError, IntegrityError

from engagecut.records import Event, Record
from engagecut.streaming.kafka.producer import KafkaBus
from engagecut.streaming.kafka.spool import Message
from engagecut.streaming.kafka.topics import AUDIENCE, DEAD_LETTERS, MOMENTS, AudienceGrew, MomentEnded
from engagecut.streaming.sink import apply

MAX_EVENT_BYTES = 64 * 1024

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_STORED = Counter("engagecut_events_stored", "Events that this worker has stored")
_DEAD = Counter("engagecut_dead_letters", "Events that could not be read or stored")


def take_in(db: Engine, bus: KafkaBus, values: Sequence[bytes | None]) -> None:
    """When it returns, their offsets may be committed. It raises while the database is away."""
    events, dead = [], []
    for value in values:
        try:
            events.append(_EVENT.validate_json((value or b"")[:MAX_EVENT_BYTES]))
        except ValidationError as error:
            fault = error.errors()[0]
            dead.append(
                _dead_letter(value, f"{'.'.join(map(str, fault['loc'])) or 'event'}: {fault['type']}")
            )
    dead += _store(db, bus, events)
    bus.send(dead)
    _STORED.inc(len(values) - len(dead))
    _DEAD.inc(len(dead))


def _store(db: Engine, bus: KafkaBus, events: list[Event]) -> list[Message]:
    """Halves a batch that fails for its content, until the event at fault stands alone."""
    try:
        with db.begin() as connection:
            changes = apply(connection, events)
            # Before the commit, so that a crash repeats these and cannot lose them.
            bus.send(
                [
                    _message(MOMENTS, key, MomentEnded(session_id=key, moment=moment))
                    for key, moment in changes.moments
                ]
                + [_message(AUDIENCE, key, AudienceGrew(screening_id=key)) for key in changes.screening_ids]
            )
    except (DataError, IntegrityError, ArithmeticError, ValueError) as error:
        if len(events) == 1:
            return [_dead_letter(events[0].model_dump_json().encode(), type(error).__name__)]
        return _store(db, bus, events[: len(events) // 2]) + _store(db, bus, events[len(events) // 2 :])
    return []


def _message(topic: str, key: str, record: Record) -> Message:
    return Message(topic, key.encode(), record.model_dump_json().encode())


def _dead_letter(value: bytes | None, problem: str) -> Message:
    return Message(DEAD_LETTERS, None, value and value[:MAX_EVENT_BYTES], problem[:200])
