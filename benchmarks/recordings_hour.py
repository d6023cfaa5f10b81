"""An hour at 23.976 through the commands that read all of a file: the end must be as exact as the start."""

import json

import av
import numpy as np
import pandas as pd

from tests.audience.made import write_viewers
from tests.cut.numbered import NTSC_FILM, number_in, picture
from tests.cut.readback import TIMELINES, fcpxml_frames, frames_on, read_timeline
from tests.media.commands import run
from tests.media.recordings import ffmpeg
from tests.support.media import write_video

FRAMES, LOOP, BEEP_S, DIP_S, SOUND_RATE = 86_400, 240, 3590, (3500, 3520), 8000


def hour(matrix):
    """Each frame shows its number in a loop of ten seconds, and there is one beep near the end."""
    folder, path = matrix.folder, matrix.folder / "hour.mp4"
    loop = write_video(folder / "loop.mp4", (picture(n, 32, 32) for n in range(LOOP)), NTSC_FILM)
    beep = f"sine=f=440:r={SOUND_RATE}:d=0.3,adelay={BEEP_S}s,apad=whole_dur={float(FRAMES / NTSC_FILM)}"
    ffmpeg("-stream_loop", FRAMES // LOOP - 1, "-i", loop, "-f", "lavfi", "-i", beep, "-c:v", "copy", path)
    scores = np.random.default_rng(0).normal(0.8, 0.02, (6, 3603))
    scores[:, slice(*DIP_S)] -= 0.5
    run(
        "suggest",
        path,
        "--audience",
        *write_viewers(folder / "hour viewers", scores),
        "--out",
        folder / "edit",
    )
    found = json.loads((folder / "edit" / "suggestions.json").read_text())
    trim = max(
        (each for each in found if each["kind"] == "trim"),
        key=lambda each: each["end_frame"] - each["start_frame"],
    )
    kept = [*range(trim["start_frame"]), *range(trim["end_frame"], FRAMES)]

    def suggest():
        edges_s = [float(trim[edge] / NTSC_FILM) for edge in ("start_frame", "end_frame")]
        if np.abs(np.subtract(edges_s, DIP_S)).max() > 1:  # At 24 a second they would be 3.5 s off.
            yield f"the trim is at {edges_s}"

    def analyze():
        run("analyze", path, "--out", folder / "hour")
        if (rows := len(pd.read_csv(folder / "hour" / "seconds.csv"))) != 3604:
            yield f"{rows} seconds"

    def frames():
        run("frames", path, "--csv", folder / "hour.csv")
        times_s = pd.read_csv(folder / "hour.csv").time_s
        if np.abs(times_s - np.arange(FRAMES) * 1001 / 24_000).max() > 1e-4:
            yield "times drift"

    def export(suffix):
        run("export", folder / "edit", "--accept", trim["id"], "--to", out := folder / f"cut{suffix}")
        if suffix == ".mp4":
            yield from _plays(out, kept)
        elif kept != (
            fcpxml_frames(out, NTSC_FILM, 0)
            if suffix == ".fcpxml"
            else frames_on(read_timeline(out, NTSC_FILM).video_tracks()[0])
        ):
            yield "other frames"

    def grade_apply():
        (folder / "hour.json").write_text('{"operations": [{"op": "saturation", "amount": -0.3}]}')
        run("grade", "apply", folder / "hour.json", path, "--out", folder / "graded.mp4")
        yield from _plays(folder / "graded.mp4", range(FRAMES))

    def transitions():
        run("transitions", path, loop, "--choose", "1=cut", "--out", folder / "joined.otio")
        length = read_timeline(folder / "joined.otio", NTSC_FILM).duration()
        if length.value != FRAMES + LOOP or abs(length.rate - NTSC_FILM) > 1e-6:
            yield f"it lasts {length}"

    for check in (suggest, analyze, frames, grade_apply, transitions):
        if check.__name__ in matrix.commands:
            matrix.record("hour", check.__name__, check)
    for suffix in (*TIMELINES, ".mp4"):
        matrix.record("hour", f"export {suffix}", export, suffix)


def _plays(path, source_frames):
    with av.open(path) as container:
        numbers = [
            number_in(frame.to_ndarray()[:32, :, None].repeat(2, 2)) for frame in container.decode(video=0)
        ]
    if numbers != [frame % LOOP for frame in source_frames]:
        yield "other frames"
    with av.open(path) as container:
        loud = next(frame for frame in container.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.05)
    heard_s = loud.time + np.argmax(np.abs(loud.to_ndarray()[0]) > 0.05) / loud.sample_rate
    if abs(off_s := heard_s + float((FRAMES - len(source_frames)) / NTSC_FILM) - BEEP_S) > 0.002:
        yield f"the beep is off by {off_s * 1000:.0f} ms"
