"""Holds live streams for a long time beside a render and open dashboards, and sees that nothing grows.

    python -m benchmarks.soak CLIP SPEECH [--film FILM] [--streams N] [--dashboards 5] [--minutes 30]

CLIP shows a face and SPEECH is a recording. FILM is graded and rendered as a job, again whenever that ends.
A dashboard is a websocket client that asks for what a browser asks for, and draws nothing.
"""

import argparse
import shutil
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.live import note_delays
from benchmarks.live_senders import encode, sending
from engagecut.editors.contract import Suggestion
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.screening.layout import SOURCE, source_of
from engagecut.jobs.queue import owned_job, submit
from engagecut.media.probe import probe
from engagecut.settings import Settings
from engagecut.store.screenings import create_screening
from tests.clinic.page_socket import open_socket, page_messages, refresh
from tests.live.calls import Call
from tests.support.server import Server

GRADE = Recipe.of({"contrast": 0.2, "saturation": 0.2})


def keep_open(server, query, taken, done):
    """Notes how long each of the page's own refreshes takes."""
    with open_socket(server.url, server.cookies()) as socket:
        page = page_messages(socket, "live", **query)
        every_s = next(message.auto_rerun.interval for message in page if message.HasField("auto_rerun"))
        while not done.wait(every_s - time.monotonic() % every_s):
            began = time.monotonic()
            elements = {m.delta.new_element.WhichOneof("type") for m in refresh(socket, page, **query)}
            taken.append(time.monotonic() - began)
            assert "metric" in elements and "exception" not in elements, elements


def keep_rendering(server, film, done):
    """Returns the jobs, each as it was last seen."""
    owner, jobs = server.user(), []
    with server.db.begin() as connection:
        screening = create_screening(connection, owner, "Soak", f"{SOURCE}/{film.name}")
    source_of(server.settings, screening).parent.mkdir(parents=True)
    shutil.copy(film, source_of(server.settings, screening))
    whole = {"start_frame": 0, "end_frame": probe(film).require_video().frames, "edit": GRADE.data()}
    grade = Suggestion(id="1", rank=1, kind="grade", cause="", action="", fit=0, evidence={}, **whole)
    params = {"suffix": ".mp4", "edits": [grade.model_dump(mode="json")], "media_path": ""}
    while not done.wait(0.5):
        with server.db.begin() as connection:
            if jobs and jobs[-1].active:
                jobs[-1] = owned_job(connection, owner, jobs[-1].id)
            else:
                job_id = submit(connection, owner, "screening_export", params, screening_id=screening.id)
                jobs.append(owned_job(connection, owner, job_id))
    return jobs


def watch(server, calls, taken, minutes):
    """Prints each sample as it is taken, so that a fault shows before the run is over."""
    process, began, samples, delays = psutil.Process(server.process.pid), time.monotonic(), [], []
    process.cpu_percent()
    print("minute      MB threads sockets   files   CPU %   store    page  (p95 in ms), and new seconds")
    read, count = dict.fromkeys(calls, 0), max(3, round(minutes))
    for _ in range(count):
        delays.append([])
        before = len(taken)
        note_delays(delays[-1], server, calls, minutes * 60 / count)
        statuses = Counter()
        for call in calls:
            new = call.seconds(read[call])
            read[call] += len(new)
            statuses.update(second.status.value for second in new)
        counts = process.num_threads(), len(process.net_connections("all")), process.num_fds()
        samples.append(((time.monotonic() - began) / 60, process.memory_info().rss / 1e6, *counts))
        p95_ms = [np.percentile(each or np.nan, 95) * 1000 for each in (delays[-1], taken[before:])]
        figures = *samples[-1][1:], process.cpu_percent(), *p95_ms
        print(f"{samples[-1][0]:6.1f}", *(f"{x:7.0f}" for x in figures), "", dict(statuses), flush=True)
    return np.array(samples), np.concatenate(delays)


def soak(flags, folder):
    encoded, taken, done = encode(flags.clip, flags.speech, "join page"), [], threading.Event()
    with Server(folder / "data", max_streams=flags.streams) as server, ThreadPoolExecutor(32) as pool:
        calls = [Call(server) for _ in range(flags.streams)]
        with sending([call.link for call in calls], encoded, apart_s=2) as admitted:
            calls = [call for call in calls if call.link in admitted]
            queries = [{}, *({"session": call.id} for call in calls)][: flags.dashboards]
            pages = [pool.submit(keep_open, server, query, taken, done) for query in queries]
            renders = flags.film and pool.submit(keep_rendering, server, flags.film, done)
            try:
                samples, delays = watch(server, calls, taken, flags.minutes)
            finally:
                done.set()
            ended_at = time.time()
            time.sleep(2)
        due = [int(ended_at - call.session().started_at) for call in calls]
        seconds = [s for call, end in zip(calls, due, strict=True) for s in call.seconds() if s.second < end]

    late = samples[len(samples) // 3 :]
    print(f"{len(calls)} streams: {sum(due):,} seconds were due, and {sum(due) - len(seconds)} are missing")
    print(dict(Counter(second.status.value for second in seconds)))
    print(f"{np.mean([second.sampled_fps for second in seconds]):.1f} pictures a second looked at")
    print(f"to the store: p95 {np.percentile(delays, 95) * 1000:.0f} ms, at most {delays.max():.1f} s")
    print(f"after the first third, memory grows by {np.polyfit(*late.T[:2], 1)[0]:.2f} MB a minute")
    for page in pages:
        page.result()
    if pages:
        median_s, p95_s = np.percentile(taken, [50, 95])
        print(f"{len(taken):,} refreshes of {len(pages)} pages: median {median_s:.2f} s, p95 {p95_s:.2f} s")
    if renders:
        jobs = renders.result()
        outcomes = dict(Counter(job.error or job.state for job in jobs))
        print(f"renders: {outcomes}, the last at {jobs[-1].done:.0%}")
    print("the server's log after its start:", server.log.strip().splitlines()[3:] or "empty")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clip")
    parser.add_argument("speech")
    parser.add_argument("--film", type=Path)
    parser.add_argument("--streams", type=int, default=Settings().max_streams)
    parser.add_argument("--dashboards", type=int, default=5)
    parser.add_argument("--minutes", type=float, default=30)
    with tempfile.TemporaryDirectory() as scratch:
        soak(parser.parse_args(), Path(scratch))
