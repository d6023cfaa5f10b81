"""Times `suggest` beside PySceneDetect's default detection, and a refresh with a large audience.

python -m benchmarks.audience_speed suggest FOLDER [--minutes 10]
python -m benchmarks.audience_speed refresh FOLDER [--viewers 1000] [--minutes 60]

Inputs are made in FOLDER on the first run (with the ffmpeg program), and `--prepare` stops there.
"""

import argparse
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from benchmarks.cost import cost_of, ffmpeg
from engagecut.accounts.users import create_user, list_users
from engagecut.editors.screening.cut import prepare_cut
from engagecut.editors.screening.decisions import read_review
from engagecut.editors.screening.imports import add_viewer
from engagecut.editors.screening.layout import source_of
from engagecut.editors.screening.overview import overview
from engagecut.editors.screening.refresh import refresh
from engagecut.jobs.kinds.screening_refresh import request_refresh
from engagecut.jobs.queue import owned_job
from engagecut.jobs.runner import Runner
from engagecut.progress import silent
from engagecut.records import Way
from engagecut.settings import Settings
from engagecut.store.database import open_database
from engagecut.store.screenings import change_screening, create_screening, list_screenings
from engagecut.store.sessions import create_session
from engagecut.store.viewings import PART_S, write_part
from engagecut.streaming.audience.simulate import simulate_scores, straight_through
from tests.audience.made import write_viewers
from tests.support.media import edited_clip, film_clip


def looped(path, seconds, *encoding):
    """Ten seconds of edited street footage with a film's sound, encoded once and repeated."""
    piece = path.with_name("piece.mp4")
    if not piece.exists():
        sources = ("-i", edited_clip(), "-stream_loop", 1, "-i", film_clip(), "-map", "0:v", "-map", "1:a")
        ffmpeg(*sources, "-t", 10, "-ac", 2, "-preset", "veryfast", *encoding, piece)
    if not path.exists():
        ffmpeg("-stream_loop", -1, "-i", piece, "-t", seconds, "-c", "copy", path)
    return path


def changes(seconds):
    """A dip or a peak each minute."""
    return [(at, at + 8, 0.1 if at % 180 == 150 else -0.15) for at in range(30, seconds - 8, 60)]


def time_suggest(folder, seconds, viewers, only_prepare):
    video = looped(folder / f"cut-{seconds}.mp4", seconds, "-vf", "scale=1920:1080,setsar=1", "-b:v", "8M")
    audience = folder / f"viewers-{seconds}"
    write_viewers(audience, simulate_scores(viewers, seconds, changes(seconds)))
    if not only_prepare:
        programs = Path(sys.executable).parent
        theirs = cost_of(programs / "scenedetect", "-q", "-i", video, "detect-adaptive")
        ours = cost_of(
            programs / "engagecut", "suggest", video, "--audience", audience, "--out", folder / "out"
        )
        floor = ffmpeg("-skip_loop_filter", "all", "-i", video, "-f", "null", "-")
        print(f"scenedetect: {theirs}\nsuggest: {ours}\nffmpeg, only decoding: {floor}")
        print(
            f"{theirs.wall_s / ours.wall_s:.2f}x by the clock, {theirs.cpu_s / ours.cpu_s:.2f}x by CPU time"
        )


def fill(db, settings, seconds, viewers):
    """The earlier viewers get only their packed seconds, which is all that a refresh reads."""
    with db.begin() as connection:
        owner_id = create_user(connection, "benchmark").id
        screening = create_screening(connection, owner_id, "Benchmark", "cut.mp4", simulated=True)
    source = source_of(settings, screening)
    source.parent.mkdir(parents=True)
    looped(source, seconds, "-vf", "scale=160:90,setsar=1")
    playable, duration_s = prepare_cut(settings, screening, silent)
    with db.begin() as connection:
        change_screening(connection, screening.id, playable=playable, duration_s=duration_s)
        for number, scores in enumerate(simulate_scores(viewers, seconds, changes(seconds))):
            session = create_session(
                connection, owner_id, Way.SCREENING, screening_id=screening.id, ended_at=0
            )
            played = straight_through(scores).played
            played["media_second"] += number % 10 / 10  # Live seconds never line up with the video's.
            for start in range(0, seconds, PART_S):
                write_part(connection, session.id, start // PART_S, played[start : start + PART_S].tobytes())
    refresh(db, settings, screening.id)


def time_refresh(folder, seconds, viewers, only_prepare):
    settings = Settings(data_dir=folder / f"data-{viewers}-{seconds}")
    db = open_database(settings)
    with db.connect() as connection:
        empty = not list_users(connection)
    if empty:
        fill(db, settings, seconds, viewers)
    with db.connect() as connection:
        (screening,) = list_screenings(connection, list_users(connection)[0].id)

    def as_a_job():
        with db.begin() as connection:
            job_id = request_refresh(connection, screening.owner_id, screening.id)
        while True:
            with db.connect() as connection:
                if not (job := owned_job(connection, screening.owner_id, job_id)).active:
                    assert job.state == "done", job.error
                    return
            time.sleep(0.02)

    def curve():
        with db.connect() as connection:
            overview(connection, screening)

    works = {
        "refresh": lambda: refresh(db, settings, screening.id),
        "as a job": as_a_job,
        "the page's curve": curve,
    }

    def after_a_viewer(work):
        with db.begin() as connection:
            add_viewer(
                connection, settings, screening, "New", straight_through(simulate_scores(1, seconds)[0])
            )
        time.sleep(6 * (work is as_a_job))  # Refreshes are 10 s apart, so the runner has a process waiting.
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    for name, work in () if only_prepare else works.items():
        with Runner(settings) if work is as_a_job else nullcontext():
            print(f"{name}: {np.median([after_a_viewer(work) for _ in range(3)]):.2f} s, the median of 3")
    with db.connect() as connection:
        print(f"{len(read_review(connection, screening.id))} suggestions")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["suggest", "refresh"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=int)
    parser.add_argument("--viewers", type=int)
    parser.add_argument("--prepare", action="store_true")
    given = parser.parse_args()
    run, minutes, count = {"suggest": (time_suggest, 10, 100), "refresh": (time_refresh, 60, 1000)}[
        given.work
    ]
    given.folder.mkdir(parents=True, exist_ok=True)
    run(given.folder, 60 * (given.minutes or minutes), given.viewers or count, given.prepare)
