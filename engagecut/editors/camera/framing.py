"""Places a move on a picture so that no border shows and faces stay in view, softening it if it must."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engagecut.editors.camera import geometry
from engagecut.editors.camera.geometry import DOLLY, PAN, TILT, TRUCK, ZOOM, Floats, Size
from engagecut.records import Box

MAX_ENLARGEMENT = 2.0
# Around a face, in its own size: left, top (hair and headroom), right, bottom.
_ROOM = np.array([[0.2, 0.65], [0.2, 0.2]])
_MOST_OF_THE_ROOM = np.array([[0.6, 0.85], [0.6, 0.6]])


@dataclass(frozen=True)
class Stage:
    """What a move has to fit."""

    source: Size
    output: Size
    keep: Floats | None = None
    """Top left and bottom right of what must stay in view, as shares of the source."""
    aim: tuple[float, float] = (0.5, 0.5)
    """Where the view centres when there is picture to spare."""
    max_enlargement: float = MAX_ENLARGEMENT
    nearness: tuple[float, float] | None = None
    """With a depth map, its farthest and nearest (see `parallax`)."""

    @property
    def cover(self) -> float:
        """The enlargement that fills the output with no move at all."""
        return max(self.output[0] / self.source[0], self.output[1] / self.source[1])


@dataclass(frozen=True)
class Framing:
    views: Floats
    """For each frame, the homography from it to the first."""
    placement: Floats
    """From the first frame to the source's pixel indices."""
    travel: Floats
    """For each frame, the camera's place: x, y and z, where the picture's middle distance is 1."""
    strength: float
    """The share of the move that fits."""
    enlargement: float
    """Output pixels to a source pixel, where that is most."""
    reaimed: bool = False


def keep_in_view(faces: Sequence[Box]) -> Floats | None:
    """The main faces with room around them. Where the picture has little room, most of that little."""
    if not faces:
        return None
    tallest = max(face.height for face in faces)
    boxes = []
    for face in (face for face in faces if face.height >= tallest / 2):
        low = np.clip([face.left, face.top], 0.02, 0.98)
        high = np.clip([face.left + face.width, face.top + face.height], 0.02, 0.98)
        room = np.minimum(_ROOM * [face.width, face.height], _MOST_OF_THE_ROOM * [low, 1 - high])
        boxes.append([low - room[0], high + room[1]])
    return np.array([np.min(boxes, axis=0)[0], np.max(boxes, axis=0)[1]])


def pivot(stage: Stage) -> Floats:
    """The point to zoom on, as shares of the frame. For faces, it uses up all four margins alike."""
    if stage.keep is None:
        return np.array(stage.aim)
    return stage.keep[0] / (stage.keep[0] + 1 - stage.keep[1])


def aimed(track: Floats, stage: Stage) -> Floats:
    """The same track, with its zoom on the subject and not on the centre."""
    offset = (pivot(stage) - 0.5) * [1, stage.output[1] / stage.output[0]]
    track = track.copy()
    track[:, PAN : TILT + 1] += track[:, ZOOM, None] * offset
    track[:, TRUCK:DOLLY] += track[:, DOLLY, None] * offset
    return track


def frame_move(track: Floats, stage: Stage, may_reaim: bool = True) -> Framing | None:
    """None if the faces do not fit the output's shape even with no move."""
    framing = _strongest(track, stage)
    if framing and framing.strength < 1 and stage.keep is not None and may_reaim:
        other = _strongest(aimed(track, stage), stage)
        if other and other.strength > framing.strength + 0.1:
            return replace(other, reaimed=True)
    return framing


def _strongest(track: Floats, stage: Stage) -> Framing | None:
    if whole := _place(track, stage, 1.0):
        return whole
    best, too_much = _place(track, stage, 0.0), 1.0
    while best and too_much - best.strength > 0.01 * too_much + 1e-6:
        middle = (best.strength + too_much) / 2
        if trial := _place(track, stage, middle):
            best = trial
        else:
            too_much = middle
    return best


def parallax_shift(points: Floats, travel: Floats) -> Floats:
    """From points at the middle distance to where the picture holds what is one unit of nearness closer."""
    return (travel[..., :2] - travel[..., 2:] * points) / (1 - travel[..., 2:])


def _travel(track: Floats) -> Floats:
    only = np.zeros_like(track)
    only[:, : ZOOM + 1] = track[:, TRUCK:]
    chain = geometry.views(only)
    # Past halfway the nearest things would be behind the camera, so from there it only zooms.
    return np.c_[chain[:, :2, 2], np.minimum(1 - chain[:, 0, 0], 0.5)]


def _place(track: Floats, stage: Stage, strength: float) -> Framing | None:
    """The widest view that works. The source is `scale` times the first frame's units, moved to `centre`."""
    with np.errstate(all="ignore"):
        views = geometry.views(track * strength)
        quads = geometry.project(views, geometry.corners(stage.output[0] / stage.output[1]))
    if not (np.abs(quads) < 1e3).all():
        return None
    view_widths = np.linalg.norm(quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3], axis=1) / 2
    travel = _travel(track * strength)
    if stage.nearness:
        shift = parallax_shift(quads, travel[:, None])
        quads = np.vstack([quads + nearness * shift for nearness in stage.nearness])

    size = np.array(stage.source)
    low, high = quads.min(axis=(0, 1)), quads.max(axis=(0, 1))
    scale = (size / (high - low)).min()
    # Where the output is already larger than the limit allows, a little is still left for the move.
    limit = max(stage.max_enlargement, 1.1 * stage.cover if stage.cover > 1 else 0)
    least = stage.output[0] / limit / view_widths.min()
    if stage.keep is not None:
        keep_low, keep_high = stage.keep * size
        always_low = np.array([quads[:, [0, 3], 0].max(), quads[:, :2, 1].max()])
        always_high = np.array([quads[:, 1:3, 0].min(), quads[:, 2:, 1].min()])
        if (always_high <= always_low).any():
            return None
        lost = np.r_[always_low - low, high - always_high] + 1e-12
        scale = min(scale, (np.r_[keep_low, size - keep_high] / lost).min())
        least = max(least, ((keep_high - keep_low) / (always_high - always_low)).max())
    if scale < least * (1 - 1e-9):
        return None
    centre = np.array(stage.aim) * size - scale * (low + high) / 2
    if stage.keep is not None:
        centre = np.clip(centre, keep_high - scale * always_high, keep_low - scale * always_low)
    centre = np.clip(centre, -scale * low, size - scale * high) - 0.5
    placement = np.array([[scale, 0, centre[0]], [0, scale, centre[1]], [0, 0, 1]])
    return Framing(views, placement, travel, strength, float(stage.output[0] / scale / view_widths.min()))
