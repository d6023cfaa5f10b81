"""Times every command and Python call on a usual input and on one ten times as large, under caps.

python -m benchmarks.commands prepare DATA WORK
python -m benchmarks.commands run WORK [PATTERN]    # the rows whose names match; results add up in WORK
python -m benchmarks.commands table WORK            # fails if a cost grew faster than its input
python -m benchmarks.commands help                  # fails if any --help takes over 0.3 s

It needs the programs ffmpeg, time (GNU), timeout and prlimit. It starts Kafka and PostgreSQL itself.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import psutil
import typer

from benchmarks.commands_inputs import SCALES, prepare
from benchmarks.cost import Cost, cost_of
from engagecut.cli.app import build
from tests.live.calls import Call
from tests.support.server import ENGAGECUT, Server
from tests.support.services import Kafka, Postgres

CAPS = ["prlimit", f"--data={3 * 2**30}", "timeout", "120"]
HELP_S = 0.3
ROLES = ("ingest", "worker", "editor", "dashboard")
CALL, CUT, PHOTO = "30 s of a 720p call", "30 s of 720p film", "2.4 megapixels"
MOVE, CLIPS, STORE = "5 s of 720p", "5 clips of 2 s at 720p", "20 sessions of an hour"

# The row's name, its usual input, and the rest of the command. SCALE is 1 or 10.
COMMANDS = [
    ("analyze", CALL, "call.mp4 --out out/a"),
    ("faces", CALL, "call.mp4 --out out/a.jpg"),
    ("frames", "6 s of that call", "short-call.mp4 --csv out/a.csv"),
    ("frames", "50 photos", "faces --csv out/a.csv"),
    ("suggest", CUT, "cut.mp4 --audience viewers --out out/a"),
    ("suggest", "100 viewers", "../1/cut.mp4 --audience crowd --out out/a"),
    *(
        ("export", f"that film, to {suffix}", f"project --accept all --to out/a{suffix}")
        for suffix in (".otio", ".edl", ".xml", ".fcpxml", ".mp4")
    ),
    ("grade reverse", PHOTO, "photo.jpg edited.jpg --out out/a.json"),
    ("grade apply", PHOTO, "look.json photo.jpg --out out/a.jpg"),
    ("grade apply", "4 s of 720p", "look.json shot.mp4 --out out/a.mp4"),
    ("grade context", PHOTO, "photo.jpg --background navy --out out/a.jpg"),
    ("transitions", f"{CLIPS}, to .json", "clips/* --style vlog --out out/a.json"),
    ("transitions", f"{CLIPS}, to .mp4", "clips/* --style slideshow --out out/a.mp4"),
    ("styles add", "200 shots", "mine edit.otio"),
    ("camera read", MOVE, "move.mp4"),
    ("camera score", MOVE, "move.mp4 push-in"),
    ("camera mimic", "4 s at 720p", "pan still.jpg --size 1280x720 --seconds $((4*SCALE)) --out out/a.mp4"),
    ("restyle", PHOTO, "photo.jpg --for calm --out out/a"),
    ("restyle", "a shot of that film", "project --at 14 --for warm --out out/a"),
    ("backup", STORE, "out/a.zip --data-dir data"),
    ("restore", STORE, "backup.zip --data-dir out/a"),
    ("retention", STORE, "--data-dir data"),
    ("users list", STORE, "--data-dir data"),
    ("users add", STORE, "user-$$ --data-dir data"),
    ("users link", STORE, "tester --data-dir data"),
    ("doctor", STORE, "--data-dir data"),
    ("train estimator", "300 rows", "labels.csv --out out/a.onnx"),
    ("train reverse", "500 edits", "photos --edits $((500*SCALE)) --out out/a.onnx"),
    ("train context", "30 choices", "--user tester --data-dir data --out out/a"),
    ("train transitions", "25 timelines, 100 steps", "corpus --steps 100 --out out/a.pt"),
]
# These have no input that could grow.
FIXED = [("grade apply", "look.json --out out/a.cube"), ("styles list", ""), ("camera presets", "")]
CALLS = [
    (CALL, "analyze('call.mp4')"),
    (CUT, "suggest('cut.mp4', 'viewers')"),
    ("that film, to .otio", "export('project', 'all', 'out/a.otio')"),
    (PHOTO, "reverse_grade('photo.jpg', 'edited.jpg')"),
    (PHOTO, "apply_grade('look.json', 'photo.jpg', out='out/a.jpg')"),
    (PHOTO, "context_grade('photo.jpg', background='navy')"),
    (CLIPS, "transitions(sorted(glob('clips/*')))"),
    (MOVE, "read_camera_move('move.mp4')"),
    (MOVE, "camera_score('move.mp4', 'push-in')"),
    ("4 s of 720p", "mimic_camera('push-in', 'shot.mp4', 'out/a.mp4')"),
    (PHOTO, "restyle('photo.jpg', 'calm', 'out/a')"),
    ("300 rows", "train_estimator('labels.csv', 'out/a.onnx')"),
]

app = typer.Typer()
app.command()(prepare)


def _emptied(work: Path, scale: int) -> Path:
    folder = work / str(scale)
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    return folder


def _command(line: str, scales: tuple[int, ...], work: Path) -> Iterator[Cost]:
    for scale in scales:
        folder, env = _emptied(work, scale), os.environ | {"SCALE": str(scale)}
        yield cost_of(*CAPS, "sh", "-c", f"exec '{ENGAGECUT}' {line}", cwd=folder, env=env)


def _call(expression: str, work: Path) -> Iterator[Cost]:
    script = [sys.executable, "-m", "benchmarks.commands_call", expression]
    lines = subprocess.check_output([*CAPS, *script, *(_emptied(work, scale) for scale in SCALES)])
    return (Cost(*json.loads(line)) for line in lines.splitlines())


def _until_ready(command: str, data: str, scales: tuple[int, ...], work: Path) -> Iterator[Cost]:
    for scale in scales:
        yield _start(Server(_emptied(work, scale) / data, (command,), CAPS[:2]))


def _role(name: str, work: Path) -> Iterator[Cost]:
    with tempfile.TemporaryDirectory() as scratch, Kafka(Path(scratch)) as broker, Postgres() as postgres:
        services = {"kafka": broker.address, "database_url": postgres.new_database()}
        yield _start(Server(Path(scratch, "data"), ("role", name), CAPS[:2], **services))


def _start(server: Server) -> Cost:
    began = time.perf_counter()
    with server:
        wall_s, process = time.perf_counter() - began, psutil.Process(server.process.pid)
        peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]
        return Cost(wall_s, sum(process.cpu_times()[:4]), int(peak_kb) / 1024)


def _send(work: Path) -> Iterator[Cost]:
    with Server(work / "receiver") as server:
        for scale in SCALES:
            yield from _command(f"send short-call.mp4 --to {Call(server).link}", (scale,), work)


ROWS: dict[str, Callable[[Path], Iterator[Cost]]] = {
    f"`serve`, until ready | {STORE}": partial(_until_ready, "serve", "data", SCALES),
    "`demo`, until ready | none": partial(_until_ready, "demo", "out/demo", (1,)),
    **{f"`role {name}`, until ready | none": partial(_role, name) for name in ROLES},
    "`send`, in real time | 6 s of a 720p call": _send,
    **{f"`{name}` | {usual}": partial(_command, f"{name} {rest}", SCALES) for name, usual, rest in COMMANDS},
    **{f"`{name}` | none": partial(_command, f"{name} {rest}", (1,)) for name, rest in FIXED},
    **{f"`{call.split('(')[0]}()` | {usual}": partial(_call, call) for usual, call in CALLS},
}


def _results(work: Path) -> dict[str, list[list[float]]]:
    path = work / "results.json"
    return json.loads(path.read_text()) if path.exists() else {}


@app.command()
def run(work: Path, pattern: str = typer.Argument("")) -> None:
    work = work.resolve()
    os.environ["ENGAGECUT_DATA_DIR"] = str(work / "home")
    for name in filter(re.compile(pattern).search, ROWS):
        costs = list(ROWS[name](work))
        print(name, *costs, sep=" | ", flush=True)
        (work / "results.json").write_text(json.dumps(_results(work) | {name: costs}))


@app.command()
def table(work: Path) -> None:
    print("| Work | Usual input | Clock, s | CPU, s | MB | At 10x: clock, s | CPU, s | MB |")
    print("|---" * 8 + "|")
    results, grew = _results(work), []
    for name in ROWS:
        usual, *large = (Cost(*cost) for cost in results[name])
        cells = [f"{each.wall_s:.2f} | {each.cpu_s:.1f} | {each.peak_mb:.0f}" for each in (usual, *large)]
        print(f"| {name} | {' | '.join(cells)} |" + " | | |" * (not large))
        grew += [name for each in large if each.cpu_s > 12 * usual.cpu_s or each.peak_mb > 10 * usual.peak_mb]
    assert not grew, f"These grew faster than their input: {grew}"


def _every_command(command: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    yield path
    for name, below in getattr(command, "commands", {}).items():
        yield from _every_command(below, (*path, name))


@app.command("help")
def time_help() -> None:
    paths = _every_command(typer.main.get_command(build()))
    taken = {path: median(cost_of(ENGAGECUT, *path, "--help").wall_s for _ in range(3)) for path in paths}
    slowest = max(taken, key=taken.__getitem__)
    print(f"{len(taken)} help texts: {min(taken.values())} to {taken[slowest]} s ({' '.join(slowest)})")
    assert taken[slowest] <= HELP_S


if __name__ == "__main__":
    app()
