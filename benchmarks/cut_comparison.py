"""How well a second screening is compared: on simulated viewers, and in finding a film's shared material.

python -m benchmarks.cut_comparison viewers
python -m benchmarks.cut_comparison material FILM OTHER_FILM    # FILM of 30 s or more; both with sound
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from engagecut.editors.footage import measure_footage
from engagecut.editors.matching import shared_material
from engagecut.media.probe import probe
from engagecut.reports.comparison import compare_cuts
from tests.cut.simulated import SHARED, screenings


def viewers() -> None:
    rng = np.random.default_rng(7)
    for count in (12, 40):
        for change in ({}, {"lift": 0.05}, {"lift": 0.1}, {"lift_after_cut": 0.15}):
            results = [compare_cuts(*screenings(rng, count, **change), SHARED) for _ in range(1000)]
            overall = np.mean([not result.noise for result in results])
            anywhere = np.mean([any(not part.noise for part in result.stretches) for result in results])
            print(
                f"{count} viewers, {change or 'no change'}: overall {overall:.1%}, a stretch {anywhere:.1%}"
            )


def material(film: str, other: str) -> None:
    """The new cut is the film's last two fifths, 5 s of the other film, then its first two fifths."""
    first = measure_footage(probe(film))
    part_s = int(0.4 * first.media.duration_s)
    late_s = int(first.media.duration_s) - part_s
    spans = [(0, late_s, part_s), (1, 3, 5), (0, 0, part_s)]
    graph = "".join(
        f"[{source}:v]trim={start}:duration={length},setpts=PTS-STARTPTS,fps={first.media.video.rate},"
        f"scale=320:180,setsar=1[v{n}];[{source}:a]atrim={start}:duration={length},asetpts=PTS-STARTPTS[a{n}];"
        for n, (source, start, length) in enumerate(spans)
    )
    graph += "[v0][a0][v1][a1][v2][a2]concat=3:1:1[v][a];"
    changes = {
        "graded and quieter": "[v]eq=gamma=1.4:saturation=1.3;[a]volume=0.5",
        "without its sound": "[v]null;[a]volume=0",
        "at 30 frames a second": "[v]fps=30;[a]anull",
    }
    for name, change in changes.items():
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "new.mp4"
            command = ["ffmpeg", "-v", "error", "-i", film, "-i", other, "-filter_complex", graph + change]
            subprocess.run([*command, "-preset", "ultrafast", out], check=True)
            pieces = shared_material(first, measure_footage(probe(out)))
        right = wrong = 0.0
        for piece in pieces:
            for time_s in np.arange(piece.second_s, piece.second_s + piece.length_s, 0.1):
                true = late_s if time_s < part_s else -part_s - 5 if time_s >= part_s + 5 else np.inf
                good = abs(piece.first_s - piece.second_s - true) < 0.15
                right, wrong = right + 0.1 * good, wrong + 0.1 * (not good)
        print(f"{name}: {right:.1f} of {2 * part_s} s found, {wrong:.1f} s wrongly")


if __name__ == "__main__":
    {"viewers": viewers, "material": material}[sys.argv[1]](*sys.argv[2:])
