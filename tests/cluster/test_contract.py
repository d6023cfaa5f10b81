"""One contract for both buses on both databases."""

import random
import secrets
from contextlib import ExitStack, closing
from dataclasses import dataclass

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import engagecut.models.analysis
from engagecut.accounts.erasure import erase
from engagecut.records import Ended, Options, Scored, Second, Status
from engagecut.settings import Settings
from engagecut.store.database import schema
from engagecut.store.seconds import read_moments, read_seconds
from engagecut.store.sessions import end_session
from engagecut.store.tables.base import new_id
from engagecut.streaming.bus import open_bus
from engagecut.streaming.moments import find_moments
from engagecut.streaming.summary import summary_of
from tests.cluster.simulated import add_sessions, rows, simulated_second
from tests.support.media import face_clip
from tests.support.server import Server, wait_for


@dataclass
class System:
    settings: object
    db: object
    bus: object

    def session(self):
        add_sessions(self.db, [key := new_id()], model="simulated")
        return key

    def publish(self, events):
        """Returns once they have been dealt with: the one partition keeps its order."""
        self.bus.publish([*events, simulated_second(sentinel := self.session(), 0)])
        wait_for(lambda: self.stored(sentinel)[0])

    def stored(self, key):
        with self.db.connect() as connection:
            return read_seconds(connection, key), read_moments(connection, key)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((bus, database), id=f"{bus}-{database}", marks=[pytest.mark.kafka] * (bus == "kafka"))
        for bus in ("embedded", "kafka")
        for database in ("sqlite", "postgresql")
    ],
)
def system(request, tmp_path_factory):
    bus, database = request.param
    settings = {}
    if database == "postgresql":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
    if bus == "kafka":
        broker = request.getfixturevalue("broker")
        settings |= broker.secured if database == "sqlite" else {"kafka": broker.address}
        settings |= {"kafka_prefix": secrets.token_hex(4), "kafka_partitions": 1}
    worker = Server(tmp_path_factory.mktemp("system") / "data", ("role", "worker"), **settings)
    with ExitStack() as running:
        if bus == "kafka":
            running.enter_context(worker)
        publisher = open_bus(worker.settings.model_copy(update={"port": 1}), worker.db)
        yield System(worker.settings, worker.db, running.enter_context(closing(publisher)))


@pytest.fixture(scope="module")
def recorded():
    return engagecut.models.analysis.analyze_seconds(face_clip(), Settings(), Options()).seconds


def test_migrations_make_the_declared_tables(system):
    with system.db.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema()) == []


def test_a_recorded_session_reads_back_as_it_was_measured(system, recorded):
    add_sessions(system.db, [key := new_id()], model=recorded[0].model)
    system.publish([Scored(session_id=key, ended_at=1, second=second) for second in recorded])
    assert system.stored(key)[0] == recorded


def test_duplicates_order_and_batching_change_nothing(system):
    key, chance = system.session(), random.Random(1)
    events = [simulated_second(key, number) for number in range(90)]
    gaps = [
        Scored(session_id=key, ended_at=1, second=Second(second=n, status=Status.FROZEN))
        for n in range(10, 50)
    ]
    disordered = [*events, *chance.sample(events, 30), *gaps, Ended(session_id=key, ended_at=90)]
    disordered.sort(
        key=lambda event: getattr(event, "second", events[80].second).second + chance.uniform(0, 20)
    )
    for start in range(0, len(disordered), 17):
        system.publish(disordered[start : start + 17])

    seconds = [event.second for event in events]
    stored, moments = system.stored(key)
    assert [s.model_dump(exclude={"model"}) for s in stored] == [
        s.model_dump(exclude={"model"}) for s in seconds
    ]
    assert moments == find_moments(seconds)
    assert {moment.kind for moment in moments} == {"drop", "absence"}
    (summary,) = (row for row in rows(system.db, "summaries") if row.session_id == key)
    assert (summary.duration_s, summary.score) == (90, summary_of(seconds, moments).score)


def test_seconds_after_a_withdrawal_are_not_kept(system):
    key = system.session()
    with system.db.begin() as connection:
        end_session(connection, key, now=2.5)
    system.publish([simulated_second(key, number) for number in range(6)])
    assert [second.second for second in system.stored(key)[0]] == [0, 1, 2]


def test_events_again_do_not_bring_back_what_was_erased(system):
    owner_id = add_sessions(system.db, [key := new_id()])
    events = [simulated_second(key, number) for number in range(40)]
    system.publish(events)
    assert len(system.stored(key)[0]) == 40
    erase(system.db, system.settings, "sessions", key, by=owner_id)
    system.publish([*events, Ended(session_id=key, ended_at=40)])
    for table in ("seconds", "moments", "windows", "summaries"):
        assert key not in {row.session_id for row in rows(system.db, table)}
