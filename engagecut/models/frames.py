"""One row for each video frame or image, scored alone against a frontal pose."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from engagecut.errors import EngagecutError
from engagecut.media.images import is_image, load_image
from engagecut.media.picture import Picture
from engagecut.media.probe import probe
from engagecut.media.reader import Reader
from engagecut.models.face.canvas import Canvas, Pixels
from engagecut.models.face.expression import intensity
from engagecut.models.face.finder import load_networks, main_face
from engagecut.models.face.follower import Follower
from engagecut.models.face.irises import without_guessed_gaze
from engagecut.models.face.mesh import Face, FaceNetworks
from engagecut.models.face.shape import measure
from engagecut.models.score.fusion import score_alone
from engagecut.models.table import cells
from engagecut.progress import Progress, silent, span
from engagecut.settings import Settings

COLUMNS = (
    "file", "frame", "time_s", "face", "yaw_deg", "pitch_deg", "attention", "reasons", "roll_deg",
    "gaze_x_deg", "gaze_y_deg", "gaze_off_deg", "eye_open", "eye_closure", "mouth_open", "yawn", "smile",
    "brow", "expression", "face_width", "format_version",
)  # fmt: skip
_LONGEST_IMAGE_SIDE = 2048

_BATCH = 32

Row = dict[str, Any]


class Seen(NamedTuple):
    frame: int
    time_s: float
    face: Face | None
    cues: dict[str, float]
    """Those that landmarks alone do not give."""


def frame_rows(
    files: Sequence[Path], settings: Settings, progress: Progress = silent
) -> Iterator[list[object]]:
    """The cells under `COLUMNS`."""
    cv2.setNumThreads(1)  # On crops this small, its thread pool only burns time.
    rows = _rows(files, load_networks(settings), progress)
    return (cells(row | {"format_version": 1}, COLUMNS) for row in rows)


def list_files(paths: Sequence[Path]) -> list[Path]:
    """A folder means the images in it and below it."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
        elif images := [each for each in sorted(path.rglob("[!.]*")) if is_image(each) and each.is_file()]:
            files += images
        else:
            raise EngagecutError(f"The folder {path} holds no images. Name its videos one by one.")
    return files


def score_still(networks: FaceNetworks, rgb: Pixels) -> Row | None:
    """The `attention`, `reasons` and cues of the largest face, if there is one."""
    canvas = Canvas(rgb)
    face = main_face(networks, canvas)
    if face is None:
        return None
    (row,) = _score([Seen(0, 0, face, _expression(networks, face) | {"face_width": face.box(canvas).width})])
    return row


def follow_frames(networks: FaceNetworks, reader: Reader) -> Iterator[Seen]:
    follower, expression = Follower(networks, any_face=True), {}
    for picture in reader.ahead():
        assert isinstance(picture, Picture)
        sighting = follower.see(Canvas(picture), picture.time_s, wait_s=0)
        if sighting is None or follower.followed is None:
            yield Seen(picture.index, picture.time_s, None, {})
            continue
        if sighting.measured:
            expression = _expression(networks, sighting.face)
        cues = expression | {"face_width": follower.followed.width}
        yield Seen(picture.index, picture.time_s, sighting.face, cues)


def _rows(files: Sequence[Path], networks: FaceNetworks, progress: Progress) -> Iterator[Row]:
    for number, path in enumerate(files):
        report = span(progress, number / len(files), (number + 1) / len(files))
        if is_image(path):
            found = score_still(networks, load_image(path, _LONGEST_IMAGE_SIDE).rgb8)
            yield {"file": str(path), "frame": 0, "time_s": 0.0, "face": 0} | (found or {})
        else:
            info = probe(path)
            frames = info.require_video().frames
            followed = follow_frames(networks, Reader(info, tracks=()))
            while batch := list(islice(followed, _BATCH)):
                for seen, row in zip(batch, _score(batch), strict=True):
                    yield {"file": str(path), "frame": seen.frame, "time_s": seen.time_s} | row
                report(min(1, batch[-1].frame / frames), path.name)
        report(1, path.name)


def _expression(networks: FaceNetworks, face: Face) -> dict[str, float]:
    weights = networks.expressions(face)
    return {} if weights is None else {"expression": intensity(weights)}


def _score(batch: list[Seen]) -> Iterator[Row]:
    """Measuring many faces costs hardly more than measuring one."""
    points = [seen.face.points for seen in batch if seen.face]
    series = measure(np.array(points)) if points else {}
    measured = (
        dict(zip(series, values, strict=True)) for values in np.transpose([*series.values()]).tolist()
    )
    for seen in batch:
        if seen.face is None:
            yield {"face": 0}
        else:
            yield score_alone(without_guessed_gaze(next(measured), seen.face.irises) | seen.cues) | {
                "face": 1
            }
