"""Carries a move over to a still or a shot, and renders it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
import numpy as np

from engagecut.editors.camera import geometry
from engagecut.editors.camera.framing import MAX_ENLARGEMENT, Framing, Stage, aimed, frame_move
from engagecut.editors.camera.geometry import TRUCK, ZOOM, Floats, Size
from engagecut.editors.camera.move import Move
from engagecut.editors.camera.parallax import Relief, load_nearness
from engagecut.editors.camera.read import is_preset, read_camera_move
from engagecut.editors.camera.subject import with_subject
from engagecut.editors.camera.target import Shot, Still, open_target
from engagecut.editors.camera.warp import Canvas
from engagecut.editors.camera.words import summary
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media.encode import VideoWriter, even, rewrite_video
from engagecut.progress import Progress, silent, span
from engagecut.settings import Settings, load_settings

MAX_SECONDS = 3600
MAX_SIDE_PX = 8192


@dataclass(frozen=True)
class Mimicked:
    path: Path
    move: Move
    move_frames: int
    """How many frames of the result the move takes."""
    strength: float
    """The share of the asked-for move that fitted."""
    enlargement: float
    notes: tuple[str, ...]


def mimic_camera(
    reference: str | Path | Move,
    target: str | Path,
    out: str | Path,
    *,
    seconds: float | None = None,
    strength: float = 1.0,
    shake: bool = True,
    size: Size | None = None,
    fps: Fraction | None = None,
    max_enlargement: float = MAX_ENLARGEMENT,
    keep_faces: bool = True,
    depth: str | Path | None = None,
    white_is_far: bool = False,
    start_s: float = 0.0,
    end_s: float | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Mimicked:
    """`reference` is a video (read from `start_s` to `end_s`), a saved move, a preset's name or a `Move`.

    A shot keeps its own length, rate and sound. The move starts with it, and then holds.
    """
    _check(Path(out), seconds, strength, size, fps, max_enlargement)
    inputs = [Path(each) for each in (reference, target, depth) if isinstance(each, str | Path)]
    with output_file(Path(out), inputs) as scratch:
        source = open_target(Path(target))
        nearness = None if depth is None else load_nearness(Path(depth), source.size, white_is_far)
        output = (even(size[0]), even(size[1])) if size else source.usual_output
        stage = Stage(source.size, output, max_enlargement=max_enlargement)
        face_settings = (settings or load_settings()) if keep_faces else None
        with ThreadPoolExecutor(1) as beside:
            staged = beside.submit(lambda: with_subject(stage, source.samples(), face_settings))
            move = reference
            if not isinstance(move, Move):
                move = read_camera_move(move, start_s=start_s, end_s=end_s, progress=span(progress, 0, 0.3))
            progress(0.3, "Framing the move")
        stage = staged.result()
        rate = source.rate if isinstance(source, Shot) else fps or move.rate
        frames, timing_notes = _length(source, rate, seconds or move.seconds)
        track = strength * move.track(frames, rate, output[0] / output[1], shake)
        if nearness is not None:
            stage = replace(stage, nearness=(float(nearness.min()), float(nearness.max())))
            if not move.parallax:  # A flat reference cannot tell, and whoever gives depth wants parallax.
                track[:, TRUCK:] = track[:, : ZOOM + 1]
        from_preset = not isinstance(reference, Move) and is_preset(reference)
        framing, framing_notes = _frame(aimed(track, stage) if from_preset else track, stage, not from_preset)
        relief = None if nearness is None else Relief(nearness, framing, source.size, output)
        losses = _render(source, framing, relief, output, rate, scratch, span(progress, 0.3, 1))
    shown = move.scaled(strength * framing.strength, shake)
    notes = (summary(shown, float(frames / rate)), *move.notes, *timing_notes, *framing_notes, *losses)
    return Mimicked(Path(out), move, frames, framing.strength, framing.enlargement, notes)


def _check(
    out: Path,
    seconds: float | None,
    strength: float,
    size: Size | None,
    fps: Fraction | None,
    enlargement: float,
) -> None:
    rules = (
        (out.suffix.lower() in (".mp4", ".mov", ".mkv"), "End the result's name with .mp4, .mov or .mkv."),
        (seconds is None or 0.1 <= seconds <= MAX_SECONDS, f"Give a length from 0.1 to {MAX_SECONDS} s."),
        (0 <= strength <= 10, "Give a strength from 0 to 10, where 1 is the move as it was."),
        (not size or 16 <= min(size) <= max(size) <= MAX_SIDE_PX, f"Give sides from 16 to {MAX_SIDE_PX}."),
        (fps is None or 1 <= fps <= 240, "Give a rate from 1 to 240 frames a second."),
        (1 <= enlargement <= 16, "Give an enlargement limit from 1 to 16."),
    )
    for kept, rule in rules:
        if not kept:
            raise EngagecutError(rule)


def _length(source: Still | Shot, rate: Fraction, seconds: float) -> tuple[int, list[str]]:
    frames = max(2, round(seconds * rate))
    if isinstance(source, Still):
        return frames, []
    if abs(source.frames - frames) <= 1:
        return source.frames, []
    lasts = f"The shot lasts {float(source.frames / rate):.1f} s"
    if source.frames < frames:
        return source.frames, [f"{lasts}, so the move was sped up to fit it."]
    return frames, [
        f"{lasts}: the move takes its first {seconds:.1f} s, then holds. Set a length to stretch it."
    ]


def _frame(track: Floats, stage: Stage, may_reaim: bool) -> tuple[Framing, list[str]]:
    framing, free = frame_move(track, stage, may_reaim), frame_move(track, replace(stage, keep=None))
    assert free
    notes = []
    if framing is None:
        framing = free
        notes.append("The faces do not all fit this shape, so the view centres on them and cuts some off.")
    if framing.reaimed:
        notes.append("The zoom heads for the faces and not for the centre, to keep them in view.")
    if framing.strength < 1:
        why = (
            "to keep the faces in view with headroom. For more, untick “Keep faces in view” (--no-faces)"
            if framing.strength < 0.97 * free.strength
            else f"because the target is too small for it, even enlarged {framing.enlargement:.1f}x. "
            "Use a larger picture or a smaller output, or allow more enlargement"
        )
        notes.append(f"The move was scaled down to {min(framing.strength, 0.99):.0%} of its strength, {why}.")
    return framing, notes


def _render(
    source: Still | Shot,
    framing: Framing,
    relief: Relief | None,
    size: Size,
    rate: Fraction,
    out: Path,
    progress: Progress,
) -> list[str]:
    to_source = framing.placement @ framing.views @ np.linalg.inv(geometry.to_pixels(size))
    parallax_at = lru_cache(maxsize=1)(relief.at) if relief else None

    def draw(canvas: Canvas, number: int) -> av.VideoFrame:
        number = min(number, len(to_source) - 1)
        return canvas.view(to_source[number], size, parallax_at(number) if parallax_at else None)

    if isinstance(source, Shot):
        return rewrite_video(
            source.media, out, lambda frame, number: draw(Canvas(frame), number), progress, size
        )
    canvas = Canvas(source.frame())
    with VideoWriter(out, *size, rate) as writer:
        for number in range(len(to_source)):
            writer.write(draw(canvas, number))
            progress(writer.frames / len(to_source), "Rendering")
    return []
