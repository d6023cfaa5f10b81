"""Time of `frames` and `analyze` beside stock MediaPipe, what their short cuts cost, and memory.

python -m benchmarks.face_speed [prepare | clips | command | memory | streams]
"""

import io
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from benchmarks.face_inputs import SOURCES, WORK, call_clip, stock
from engagecut.media.probe import probe
from engagecut.media.reader import Reader
from engagecut.models.analysis import analyze
from engagecut.models.estimator import Estimator, Models
from engagecut.models.face.finder import load_networks
from engagecut.models.frames import COLUMNS, follow_frames, frame_rows
from engagecut.records import Options
from engagecut.settings import Settings
from engagecut.sheets import write_rows
from tests.support.server import ENGAGECUT

SETTINGS = Settings(pack="full")
CLIP_S, COMMAND_S, MEMORY_S = 15, 60, (180, 1800)


def cpu_s(work, *arguments, **options):
    """Then the seconds by the clock, and the result."""
    started_s, began_s = time.process_time(), time.monotonic()
    result = work(*arguments, **options)
    return time.process_time() - started_s, time.monotonic() - began_s, result


def frames_csv(clip):
    write_rows(COLUMNS, frame_rows([clip], SETTINGS), io.StringIO())


def landmark_errors(clip, theirs):
    """The mean distance to stock's landmarks on each frame, as a share of the outer eye corners' distance."""
    followed = follow_frames(load_networks(SETTINGS), Reader(probe(clip), tracks=()))
    ours = np.array(
        [each.face.points[:, :2] if each.face else np.full((478, 2), np.nan) for each in followed]
    )
    ours, theirs = ours[: len(theirs)], theirs[: len(ours)]
    eye_distance = np.linalg.norm(theirs[:, 33] - theirs[:, 263], axis=1)
    return np.linalg.norm(ours - theirs, axis=2).mean(axis=1) / eye_distance


def clips():
    """Without start-up, for both."""
    for warm_up in (frames_csv, lambda clip: analyze(clip, pack="full")):
        warm_up(call_clip("talking", 1))
    print(
        "clip | stock, ms a frame | frames | landmarks off: mean, p95 | analyze | attention off: mean, most"
    )
    for name in SOURCES:
        clip = call_clip(name, CLIP_S)
        peer = stock(clip)
        frames_s, frames_clock_s, _ = cpu_s(frames_csv, clip)
        analyze_s, analyze_clock_s, sampled = cpu_s(analyze, clip, pack="full")
        errors = landmark_errors(clip, peer["points"])
        apart = (sampled.attention - analyze(clip, pack="full", fps=1000).attention).abs()
        each_ms = 1000 / len(peer["points"])
        print(
            f"{name} | {peer['loop_s'] * each_ms:.1f}",
            f"{frames_s * each_ms:.1f} ({peer['loop_s'] / frames_s:.1f}x)",
            f"{np.nanmean(errors):.2%}, {np.nanpercentile(errors, 95):.2%} ({np.isnan(errors).sum()} missed)",
            f"{analyze_s * each_ms:.2f} ({peer['loop_s'] / analyze_s:.1f}x)",
            f"{apart.mean():.3f}, {apart.max():.3f}",
            f"by the clock {peer['clock_s'] / frames_clock_s:.1f}x, {peer['clock_s'] / analyze_clock_s:.1f}x",
            sep=" | ",
        )


def run(*arguments):
    """A command's CPU seconds, wall seconds and peak megabytes."""
    started_s = time.monotonic()
    process = subprocess.Popen(
        [ENGAGECUT, *arguments, "--pack=full"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, time.monotonic() - started_s, usage.ru_maxrss / 1024


def command():
    """Whole processes, with start-up and the report."""
    for length_s in (1, COMMAND_S):
        clip = call_clip("talking", length_s)
        peer = stock(clip)
        peer_s, peer_wall_s = peer["total_s"], peer["total_clock_s"]
        for name, output in (("frames", f"--csv={WORK}/frames.csv"), ("analyze", f"--out={WORK}/out")):
            spent_s, wall_s, peak_mb = run(name, clip, output)
            print(
                f"{name}, {length_s} s: {spent_s:.1f} s CPU against {peer_s:.1f} ({peer_s / spent_s:.1f}x), "
                f"{wall_s:.1f} s by the clock against {peer_wall_s:.1f} ({peer_wall_s / wall_s:.1f}x), "
                f"{peak_mb:.0f} MB"
            )


def memory():
    for length_s in MEMORY_S:
        *_, peak_mb = run("analyze", call_clip("listening", length_s, 360), f"--out={WORK}/out")
        print(f"analyze, {length_s // 60} min of 360p: {peak_mb:.0f} MB")


def streams():
    """What each further live estimator holds, and whether two threads infer at once."""
    models = Models(SETTINGS, threads=2)
    pictures = list(Reader(probe(call_clip("talking", 3, 360)), tracks=()))[::2]

    def watch(_):
        estimator = Estimator(models, Options())
        for picture in pictures:
            estimator.see(picture)
        return estimator

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(watch, range(4)))
        before = psutil.Process().memory_info().rss
        spent_s, clock_s, kept = cpu_s(lambda: list(pool.map(watch, range(20))))
    cores = spent_s / clock_s
    each_mb = (psutil.Process().memory_info().rss - before) / len(kept) / 2**20
    print(f"{each_mb:.1f} MB a stream; two threads kept {cores:.1f} cores busy")


def prepare():
    for name in SOURCES:
        call_clip(name, CLIP_S)


if __name__ == "__main__":
    for step in sys.argv[1:] or (
        "memory",
        "command",
        "clips",
        "streams",
    ):  # A child's peak memory starts at ours.
        {"prepare": prepare, "clips": clips, "command": command, "memory": memory, "streams": streams}[step]()
