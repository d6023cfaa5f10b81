"""Real Kafka, workers and PostgreSQL, killed in turn under 200 simulated sessions."""

import json
import secrets
import threading
import time
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.structs import OffsetAndMetadata

from engagecut.accounts.erasure import erase
from engagecut.store.people import person_named
from engagecut.store.seconds import read_moments
from engagecut.store.tables.base import new_id
from engagecut.streaming.kafka.producer import KafkaBus
from engagecut.streaming.kafka.spool import Message, Spool
from engagecut.streaming.kafka.topics import DEAD_LETTERS, MOMENTS, SECONDS, client_options, topic_name
from engagecut.streaming.moments import find_moments
from tests.cluster.simulated import TABLES, add_sessions, count, rows, simulated_second
from tests.support.server import Server, wait_for

pytestmark = pytest.mark.kafka


def reader(settings, topic, **options):
    consumer = KafkaConsumer(**client_options(settings), enable_auto_commit=False, **options)
    name = topic_name(settings, topic)
    consumer.assign([TopicPartition(name, number) for number in consumer.partitions_for_topic(name)])
    return closing(consumer)


def read_topic(settings, topic):
    with reader(settings, topic, auto_offset_reset="earliest", consumer_timeout_ms=1500) as consumer:
        return list(consumer)


def lag(settings):
    with (
        closing(KafkaAdminClient(**client_options(settings))) as admin,
        reader(settings, SECONDS) as consumer,
    ):
        group = f"{settings.kafka_prefix}-workers"
        committed = admin.list_group_offsets(group)[group]
        ends = consumer.end_offsets(list(consumer.assignment()))
        return sum(end - (committed[part].offset if part in committed else 0) for part, end in ends.items())


def test_no_second_is_lost_or_counted_twice(tmp_path, broker, postgres):
    shared = {"kafka": broker.address, "kafka_prefix": secrets.token_hex(4), "kafka_partitions": 4}
    shared["database_url"] = postgres.new_database()
    first, second = (Server(tmp_path / "data", ("role", "worker"), **shared) for _ in range(2))
    settings, db = first.settings, first.db
    ids = [new_id() for _ in range(200)]
    owner_id = add_sessions(db, ids)
    bus, stopping, sent = KafkaBus(settings.model_copy(update={"port": 1})), threading.Event(), []

    def run_sessions():
        while not stopping.wait(1):
            bus.publish([simulated_second(key, len(sent)) for key in ids])
            sent.append(time.time())

    def catches_up():
        now = len(sent) + 1
        wait_for(lambda: count(db, "seconds") >= now * len(ids), 120, "the store to catch up")

    sessions = threading.Thread(target=run_sessions, daemon=True)
    with first:
        sessions.start()
        bus.send(
            [
                Message(SECONDS, b"x", b"\xffnot JSON"),
                Message(SECONDS, b"x", b'{"type":"scored","version":9}'),
            ]
        )
        catches_up()
        broker.kill()
        broker.start()
        catches_up()
        first.stop(kill=True)
        first.start()
        postgres.kill()
        time.sleep(1.5)
        postgres.start()
        catches_up()
        with second:
            wait_for(lambda: members(settings) == 2)
            catches_up()
            stopping.set()
            sessions.join()
            bus.close()
            wait_for(lambda: lag(settings) == 0)

    stored = [(row.session_id, row.second, row.score) for row in rows(db, "seconds")]
    expected = {key: [simulated_second(key, n).second for n in range(len(sent))] for key in sorted(ids)}
    assert stored == [(key, s.second, s.score) for key, seconds in expected.items() for s in seconds]
    with db.connect() as connection:
        assert all(
            read_moments(connection, key) == find_moments(seconds) for key, seconds in expected.items()
        )
    assert {json.loads(record.value)["moment"]["kind"] for record in read_topic(settings, MOMENTS)} == {
        "drop",
        "absence",
    }
    dead = {record.value: dict(record.headers)["problem"] for record in read_topic(settings, DEAD_LETTERS)}
    assert dead[b"\xffnot JSON"] == b"event: json_invalid"
    assert len(dead) == 2

    with db.begin() as connection:
        person = person_named(connection, owner_id, "To be erased")
        connection.execute(
            TABLES["sessions"].update().where(TABLES["sessions"].c.id == ids[0]), {"person_id": person.id}
        )
        connection.execute(TABLES["seconds"].delete().where(TABLES["seconds"].c.session_id == ids[1]))
    erase(db, settings, "people", person.id, by=owner_id)
    with reader(settings, SECONDS, group_id=f"{settings.kafka_prefix}-workers") as consumer:
        consumer.commit({part: OffsetAndMetadata(0, "", -1) for part in consumer.assignment()})
    with first:
        wait_for(lambda: lag(settings) == 0)
    # The replay restored the seconds that had merely gone missing, and not the erased ones.
    assert {row.session_id for row in rows(db, "seconds")} == set(ids[1:])


def members(settings):
    with closing(KafkaAdminClient(**client_options(settings))) as admin:
        (group,) = admin.describe_groups([f"{settings.kafka_prefix}-workers"]).values()
        return len(group["members"])


def test_the_spool_is_bounded_and_outlives_its_process(tmp_path):
    messages = [Message(SECONDS, b"key", bytes([number])) for number in range(8)]
    with closing(Spool(tmp_path / "spool.db", most=5)) as spool:
        assert (spool.put(messages[:4]), spool.put(messages[4:])) == (0, 3)
    with closing(Spool(tmp_path / "spool.db", most=5)) as spool:
        assert list(spool.oldest(100).values()) == messages[3:]
        spool.remove_through(max(spool.oldest(2)))
        assert list(spool.oldest(100).values()) == messages[5:]
