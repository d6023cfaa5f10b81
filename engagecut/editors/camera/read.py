"""Reads a move from a video file, a saved move or a preset's name."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from engagecut.editors.camera.move import Move, load_move
from engagecut.editors.camera.presets import PRESETS, preset
from engagecut.editors.camera.shots import moves_by_shot
from engagecut.editors.camera.solve import Lens
from engagecut.editors.camera.tracking import SIDE_PX, Gray
from engagecut.editors.camera.words import is_shaky, swings
from engagecut.errors import EngagecutError
from engagecut.media.images import is_image
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.reader import read_frames
from engagecut.progress import Progress, silent

_SHORTEST_S = 0.5


def read_camera_move(
    reference: str | Path,
    *,
    start_s: float = 0.0,
    end_s: float | None = None,
    fov_deg: float | None = None,
    vertical_fov_deg: float | None = None,
    allow_still: bool = False,
    progress: Progress = silent,
) -> Move:
    """From a video, the first shot after `start_s` in which the camera moves. Its `notes` name it."""
    path = Path(reference)
    if is_preset(reference):
        return preset(str(reference))
    if path.suffix.lower() == ".json":
        return load_move(path)
    if not path.suffix and not path.exists():
        raise EngagecutError(f"{path} is neither a file nor a preset. The presets are {', '.join(PRESETS)}.")
    if is_image(path):
        raise EngagecutError(
            f"{path.name} is a still image, which has no camera motion. Give a video or a preset."
        )
    if any(angle is not None and not 1 <= angle <= 160 for angle in (fov_deg, vertical_fov_deg)):
        raise EngagecutError("A field of view must be from 1 to 160 degrees.")
    info = probe(path)
    video = info.require_video()
    length_s = float(video.frames / video.rate)
    if not 0 <= start_s < (end_s := length_s if end_s is None else min(end_s, length_s)):
        raise EngagecutError(
            f"{path.name} lasts {length_s:.1f} s. Choose a start within it, and an end after that."
        )
    frames = range(round(start_s * video.rate), round(end_s * video.rate))
    return _move_in(info, frames, Lens(fov_deg, vertical_fov_deg), allow_still, progress)


def is_preset(reference: str | Path) -> bool:
    return str(reference) in PRESETS and not Path(reference).is_file()


def _move_in(info: MediaInfo, frames: range, lens: Lens, allow_still: bool, progress: Progress) -> Move:
    rate, name = info.require_video().rate, info.path.name

    def grays() -> Iterator[Gray]:
        for picture in read_frames(info, frames.start, frames.stop):
            progress((picture.index - frames.start) / len(frames), "Reading the camera's move")
            yield picture.gray(SIDE_PX)

    shots: list[Move] = []
    for shot in moves_by_shot(grays(), rate, lens, frames.start):
        if shot.seconds >= min(_SHORTEST_S, len(frames) / float(rate) / 2):
            shots.append(shot)
            if swings(shot) or is_shaky(shot):
                break
    if not shots:
        raise EngagecutError(
            f"{name} has too little texture, or too few frames, to follow the camera by "
            f"({_times(frames, rate)}). "
            "Choose a shot with detail across its background, or a preset."
        )
    used = max(shots, key=lambda shot: (bool(swings(shot)) or is_shaky(shot), shot.moves, shot.seconds))
    first, end = used.start_frame, used.start_frame + len(used.path)
    number = 1 + sum(shot.start_frame < first for shot in shots)
    named = f"shot {number}, {_times(range(first, end), rate)} (frames {first} to {end - 1})"
    if not (used.moves or allow_still):
        where = f"any of its {len(shots)} shots; the longest is {named}" if len(shots) > 1 else named
        raise EngagecutError(f"{name} has no camera motion in {where}. Choose a moving shot, or a preset.")
    if len(used.path) >= len(frames) - 2:
        return used
    note = (
        f"{name} has several shots: there is a cut, or a stretch that cannot be followed. Used {named}. "
        "Give a start time to choose another."
    )
    return replace(used, notes=(note, *used.notes))


def _times(frames: range, rate: Fraction) -> str:
    return f"from {float(frames.start / rate):.2f} to {float(frames.stop / rate):.2f} s"
