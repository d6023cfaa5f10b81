"""The few looks at a video's frames that suggestions need, each taken once and then kept."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import numpy as np

from engagecut.editors.camera.framing import Stage
from engagecut.editors.camera.geometry import distances
from engagecut.editors.camera.move import Move
from engagecut.editors.camera.shots import moves_by_shot
from engagecut.editors.camera.solve import Lens
from engagecut.editors.camera.subject import LOOK_PX, with_subject
from engagecut.editors.contract import Footage
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.media.picture import Picture
from engagecut.media.reader import Reader
from engagecut.records import Record
from engagecut.settings import load_settings

_TRACK_PX = 400
_GLANCE_S = 0.5
_BORROW_S = 4
_DRIFT = 0.005
_VERSION = 1
_Kept = TypeVar("_Kept", bound=Record)


class _Glance(Record):
    still: bool
    keep: list[list[float]] | None = None
    aim: tuple[float, float] = (0.5, 0.5)


class _Path(Record):
    start_frame: int = 0
    rows: list[list[float]] = []


def stage_if_static(footage: Footage, shot: range, frame: int) -> Stage | None:
    """Where the subject is near this frame. None if the camera moves there."""
    video = footage.media.require_video()
    stage = Stage((video.width, video.height), (video.width, video.height))
    start = _on_grid(shot, frame, round(10 * video.rate))

    def look() -> _Glance:
        # From the keyframe before, which shows the same shot and costs no decoding to reach.
        pictures = list(islice(_pictures(footage, start, shot), round(_GLANCE_S * video.rate) + 1))
        moves = list(moves_by_shot((picture.gray(_TRACK_PX) for picture in pictures), video.rate, Lens()))
        if not pictures or any(
            distances(move.path[-1:] - move.path[0], move.aspect)[0] > _DRIFT for move in moves
        ):
            return _Glance(still=False)
        samples = [pictures[0].rgb(LOOK_PX)]
        try:
            found = with_subject(stage, samples, load_settings())
        except EngagecutError:  # Suggestions must not need the face models.
            found = with_subject(stage, samples, None)
        if not moves and found.keep is None:  # Only a face before a blank wall is taken to be static unseen.
            return _Glance(still=False)
        return _Glance(still=True, keep=None if found.keep is None else found.keep.tolist(), aim=found.aim)

    glance = _kept(footage, f"glance-{start}", _Glance, look)
    keep = None if glance.keep is None else np.array(glance.keep)
    return replace(stage, keep=keep, aim=glance.aim) if glance.still else None


def move_near(footage: Footage, shot: range, frame: int) -> Move | None:
    """The camera's path, without shake, for a few seconds from about this frame. None if it stands still."""
    video = footage.media.require_video()
    start = _on_grid(shot, frame, round(2 * video.rate))

    def look() -> _Path:
        pictures = _pictures(
            footage, start, range(start, min(shot.stop, start + round(_BORROW_S * video.rate)))
        )
        for move in moves_by_shot(
            (picture.gray(_TRACK_PX) for picture in pictures), video.rate, Lens(), start
        ):
            if move.moves and move.seconds >= 1:
                return _Path(start_frame=move.start_frame, rows=move.path.round(6).tolist())
        return _Path()

    found = _kept(footage, f"path-{start}", _Path, look)
    if not found.rows:
        return None
    path = np.array(found.rows)
    return Move(
        path, np.zeros_like(path), video.rate, video.width / video.height, start_frame=found.start_frame
    )


def _on_grid(shot: range, frame: int, step: int) -> int:
    """A finding's edges shift with each new viewer, and this does not."""
    return shot.start + max(0, frame - shot.start) // max(1, step) * step


def _pictures(footage: Footage, near: int, within: range) -> Iterator[Picture]:
    rate = float(footage.media.require_video().rate)
    for item in Reader(footage.media, tracks=(), start_s=(near + 0.5) / rate):
        if (number := round(item.time_s * rate)) >= within.stop:
            return
        if isinstance(item, Picture) and number >= max(within.start, near - 12 * rate):
            yield item


def _kept(footage: Footage, name: str, kind: type[_Kept], look: Callable[[], _Kept]) -> _Kept:
    if footage.folder is None:
        return look()
    path = footage.folder / f"camera-v{_VERSION}-{name}.json"
    if not path.exists():
        with output_file(path) as scratch:
            scratch.write_text(look().model_dump_json())
    return kind.model_validate_json(path.read_bytes())
