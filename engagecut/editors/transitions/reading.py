"""Decodes only the first and last moments of each shot."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.transitions.ends import THUMBNAIL, End, Motion, Reading, measure_motion
from engagecut.editors.transitions.shots import Shot
from engagecut.editors.transitions.threads import in_threads
from engagecut.media.images import load_image
from engagecut.media.picture import Picture
from engagecut.media.probe import MediaInfo
from engagecut.media.reader import INDEXED_FORMATS, Reader, read_frames, read_sound
from engagecut.media.sound import Sound
from engagecut.models.voice.vad import FRAME_S, speech_probabilities
from engagecut.progress import Progress, silent

LOOK_S = 0.25
LISTEN_S = 1.0
SPEECH_WITHIN_S = 0.5
SIDE = 128
# What these leave out does not show at 128 pixels, and is about half of the decoding.
_HASTY = {"skip_frame": "noref", "skip_loop_filter": "all", "threads": "1"}

Item = TypeVar("Item", Picture, Sound)
Window = tuple[float, float]
Pixels = NDArray[np.uint8]


def read_shots(shots: Sequence[Shot], progress: Progress = silent) -> list[Reading]:
    """One file a thread. A shot that is used twice is read once."""
    files: dict[object, dict[Shot, None]] = {}
    for shot in shots:
        files.setdefault(shot.path, {})[shot] = None
    readings: dict[Shot, Reading] = {}
    for found in in_threads(
        _read_file, [list(each) for each in files.values()], progress, "Reading the shots"
    ):
        readings |= found
    return [readings[shot] for shot in shots]


def _read_file(shots: list[Shot]) -> dict[Shot, Reading]:
    info = shots[0].info
    if info is None:
        end = End(_thumbnail(load_image(shots[0].path, SIDE).rgb8), Motion(), speech=False)
        return {shot: Reading(end, end, shot.length_s) for shot in shots}

    def pictures(start_s: float) -> Iterator[Picture]:
        reader = Reader(info, tracks=(), start_s=start_s, decoder_options=_HASTY)
        return (item for item in reader if isinstance(item, Picture))

    def sounds(start_s: float) -> Iterator[Sound]:
        return read_sound(info, layout="mono", start_s=start_s)

    looks = {(shot, tail): _window(shot, tail, LOOK_S) for shot in shots for tail in (False, True)}
    listens = {key: _window(*key, LISTEN_S) for key in looks}
    seen = {window: _see(info, window, found) for window, found in _sweep(info, pictures, looks.values(), 1)}
    heard = {window: _hear(found) for window, found in _sweep(info, sounds, listens.values(), 20)}

    def end_of(shot: Shot, tail: bool) -> End:
        thumbnails, motion = seen[looks[shot, tail]]
        return End(thumbnails[tail], motion, heard[listens[shot, tail]][tail])

    return {shot: Reading(end_of(shot, False), end_of(shot, True), shot.length_s) for shot in shots}


def _window(shot: Shot, tail: bool, length_s: float) -> Window:
    """It starts half a frame early, so that no timestamp lies on its edge."""
    assert shot.info is not None
    rate = float(shot.info.require_video().rate)
    start, stop, count = shot.frames.start, shot.frames.stop, max(2, round(length_s * rate))
    first, end = (max(start, stop - count), stop) if tail else (start, min(stop, start + count))
    return (first - 0.5) / rate, (end - 0.5) / rate


def _sweep(
    info: MediaInfo, read_from: Callable[[float], Iterator[Item]], windows: Iterable[Window], gap_s: float
) -> Iterator[tuple[Window, list[Item]]]:
    """Reads on from one window to the next, and seeks over more than `gap_s` where the file has an index."""
    items: Iterator[Item] | None = None
    held: list[Item] = []
    for start_s, end_s in sorted(set(windows)):
        if items is None or (held and start_s > held[-1].time_s + gap_s and info.format in INDEXED_FORMATS):
            items, held = read_from(start_s), []
        held = [item for item in held if item.time_s >= start_s]
        while (not held or held[-1].time_s < end_s) and (item := next(items, None)) is not None:
            if item.time_s >= start_s:
                held.append(item)
        yield (start_s, end_s), [item for item in held if item.time_s < end_s]


def _see(info: MediaInfo, window: Window, pictures: list[Picture]) -> tuple[list[Pixels], Motion]:
    """The window's first and last pictures, and the motion between them."""
    if len(pictures) < 2:  # The hasty decoder dropped too many, or the file holds one frame here.
        pictures = list(
            read_frames(info, *(round(edge * info.require_video().rate + 0.5) for edge in window))
        )
    pair = [picture.rgb(SIDE) for picture in (pictures[0], pictures[-1])]
    first, last = (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in pair)
    motion = measure_motion(
        first, cv2.resize(last, first.shape[::-1]), pictures[-1].time_s - pictures[0].time_s
    )
    return [_thumbnail(rgb) for rgb in pair], motion


def _hear(sounds: list[Sound]) -> tuple[bool, bool]:
    """Whether somebody speaks near the window's start, and near its end."""
    if not sounds:
        return False, False
    speech = speech_probabilities(np.concatenate([sound.samples[0] for sound in sounds])) > 0.5
    near = round(SPEECH_WITHIN_S / FRAME_S)
    return bool(speech[:near].sum() >= 3), bool(speech[-near:].sum() >= 3)


def _thumbnail(rgb: Pixels) -> Pixels:
    return cv2.resize(rgb, THUMBNAIL, interpolation=cv2.INTER_AREA)
