"""A worker's throughput into PostgreSQL beside a plain Faust agent, and the delay with 1,000 sessions.

    python -m benchmarks.cluster [throughput|delay]

The sessions are simulated. It starts Kafka and PostgreSQL itself.
"""

import json
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from sqlalchemy import text

from engagecut.ingest.meter import GRACE_S
from engagecut.store.tables.base import new_id
from engagecut.streaming.kafka.producer import KafkaBus
from tests.cluster.simulated import add_sessions, count, simulated_second
from tests.support.server import Server, wait_for
from tests.support.services import Kafka, Postgres, Service


def plain_agent(broker, database_url, prefix, folder):
    """What one would write first: an event, an INSERT. It finds no moments."""
    import faust
    import psycopg

    app = faust.App(
        "plain", broker=f"kafka://{broker}", web_enabled=False, datadir=folder, topic_disable_leader=True
    )
    database = psycopg.connect(database_url, autocommit=True)

    @app.agent(app.topic(f"{prefix}.seconds", key_type=bytes, value_serializer="json"))
    async def store(stream):
        async for event in stream:
            row = event["second"] | {"session_id": event["session_id"], "revision": event["revision"]}
            row |= {name: json.dumps(row[name]) for name in ("cues", "reasons")}
            del row["model"]
            values = ", ".join(f"%({name})s" for name in row)
            database.execute(
                f"INSERT INTO seconds ({', '.join(row)}) VALUES ({values}) ON CONFLICT DO NOTHING", row
            )

    print("is running", flush=True)
    faust.Worker(app, loglevel="error", quiet=True).execute_from_commandline()


def cpu_s(pid):
    process = psutil.Process(pid)
    return sum(sum(member.cpu_times()[:4]) for member in [process, *process.children()])


def drain_rate(name, pid, db, postgres, total):
    """Between a tenth of the backlog and its end, so that starting up does not count."""
    marks = []
    for goal in (total // 10, total):
        while (stored := count(db, "seconds")) < goal:
            assert psutil.Process(pid).status() != psutil.STATUS_ZOMBIE, f"{name} has stopped"
            time.sleep(0.25)
        marks.append(np.array([stored, time.monotonic(), cpu_s(pid), cpu_s(postgres.process.pid)]))
    events, wall_s, worker_s, database_s = marks[1] - marks[0]
    print(
        f"{name}: {events / worker_s:,.0f} events a CPU second of the worker, "
        f"{events / wall_s:,.0f} a second, {events / database_s:,.0f} a CPU second of PostgreSQL"
    )
    return np.array([events / worker_s, events / wall_s])


def throughput(folder, broker, postgres):
    ids, length_s = [new_id() for _ in range(2000)], 15
    ours = Server(
        folder / "data", ("role", "worker"), kafka=broker.address, database_url=postgres.new_database()
    )
    plain = Server(folder / "data", database_url=postgres.new_database())
    for server in (ours, plain):
        add_sessions(server.db, ids)
    with closing(KafkaBus(ours.settings.model_copy(update={"port": 1}))) as bus:
        for number in range(length_s):
            bus.publish([simulated_second(key, number) for key in ids])
    with ours:
        our_rates = drain_rate("ours", ours.process.pid, ours.db, postgres, len(ids) * length_s)
    url = plain.settings.database_url.get_secret_value()
    command = [sys.executable, "-m", "benchmarks.cluster", "plain", broker.address, url, "engagecut", folder]
    with Service(command, folder / "plain.log", "is running") as agent:
        plain_rates = drain_rate("plain", agent.process.pid, plain.db, postgres, len(ids) * length_s)
    print("ours is {:.2f}x by CPU time and {:.2f}x by the clock".format(*our_rates / plain_rates))


def delay(folder, broker, postgres):
    ids, length_s, groups = [new_id() for _ in range(1000)], 20, 50
    settings = {"kafka": broker.address, "kafka_prefix": "delay", "database_url": postgres.new_database()}
    worker = Server(folder / "data", ("role", "worker"), **settings)
    add_sessions(worker.db, ids)
    events = [
        [simulated_second(key, n) for key in ids[g::groups]]
        for n in range(length_s + 1)
        for g in range(groups)
    ]
    with worker, closing(KafkaBus(worker.settings.model_copy(update={"port": 1}))) as bus:
        bus.publish([event for group in events[:groups] for event in group])
        wait_for(lambda: count(worker.db, "seconds") == len(ids))
        published, began = {}, time.time()
        for number, group in enumerate(events[groups:]):  # Sessions' seconds end at all times of the second.
            time.sleep(max(0, began + number / groups - time.time()))
            bus.publish(group)
            published |= {(event.session_id, event.second.second): began + number / groups for event in group}
        wait_for(lambda: count(worker.db, "seconds") == len(ids) * (length_s + 1))
    committed_at = "extract(epoch FROM pg_xact_commit_timestamp(xmin))"
    committed = f"SELECT session_id, second, {committed_at} FROM seconds WHERE second > 0"
    with worker.db.connect() as connection:
        delays = [
            float(at) - published[key, number] for key, number, at in connection.execute(text(committed))
        ]
    median, p95 = (np.percentile(delays, [50, 95]) + GRACE_S) * 1000
    print(f"1,000 sessions, with ingest's wait of {GRACE_S} s: median {median:.0f} ms, p95 {p95:.0f} ms")


def main():
    if sys.argv[1:2] == ["plain"]:
        plain_agent(*sys.argv[2:])
        return
    with (
        tempfile.TemporaryDirectory() as scratch,
        Kafka(Path(scratch)) as broker,
        Postgres("-c", "track_commit_timestamp=on") as postgres,
    ):
        for part in sys.argv[1:] or ["throughput", "delay"]:
            {"throughput": throughput, "delay": delay}[part](Path(scratch), broker, postgres)


if __name__ == "__main__":
    main()
