"""What a program or a call costs. Programs run under GNU time, since a child inherits its parent's peak."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from engagecut.media.encode import X264

FFMPEG = ["ffmpeg", "-v", "error", "-nostdin", "-y"]
ENCODER = ["-c:v", "libx264", "-pix_fmt", "yuv420p"]
"""Our own encoder's settings, for ffmpeg."""
ENCODER += [part for name, value in X264.items() for part in (f"-{name}", value)]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s, {self.cpu_s:.1f} s of CPU, {self.peak_mb:.0f} MB"


def cost_of(*command: object, **options: Any) -> Cost:
    """`options` are `subprocess.run`'s."""
    with tempfile.NamedTemporaryFile() as figures:
        timer = ["time", "-f", "%e %U %S %M", "-o", figures.name]
        done = subprocess.run([*timer, *map(str, command)], capture_output=True, text=True, **options)
        assert done.returncode == 0, f"{command} ended with {done.returncode}: {done.stderr[-2000:]}"
        wall_s, user_s, system_s, peak_kb = map(float, Path(figures.name).read_text().split())
    return Cost(wall_s, user_s + system_s, peak_kb / 1024)


def ffmpeg(*arguments: object) -> Cost:
    return cost_of(*FFMPEG, *arguments)


def seconds(work: Callable[[], object], times: int = 1) -> float:
    """The median, by the clock."""
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)
