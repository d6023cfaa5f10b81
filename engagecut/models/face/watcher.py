"""Turns pictures into what each second showed of the participant's face."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from engagecut.media.picture import Picture
from engagecut.models.face import gestures
from engagecut.models.face.canvas import Canvas, Floats, Region
from engagecut.models.face.expression import intensity
from engagecut.models.face.follower import Follower
from engagecut.models.face.irises import without_guessed_gaze
from engagecut.models.face.mesh import Face, FaceNetworks
from engagecut.models.face.shape import measure
from engagecut.models.face.track import Sighting

_DIRECTIONS = ("yaw_deg", "pitch_deg", "gaze_x_deg")
_NARROW_EYES = 0.22
_STILL_LEVEL, _STILL_SHARE = 2, 0.004


@dataclass(frozen=True)
class FaceSecond:
    pictures: int = 0
    coverage: float = 0.0
    """The share of the second in which the face was seen."""
    frozen: bool = False
    cues: dict[str, float] = field(default_factory=dict)
    mouth: list[tuple[float, float]] = field(default_factory=list)
    """Times and openings, for telling who speaks."""
    directions: list[dict[str, float]] = field(default_factory=list)
    """Where head and eyes pointed on each picture, blinks apart."""


@dataclass
class _Open:
    times_s: list[float] = field(default_factory=list)
    sightings: list[tuple[float, Sighting]] = field(default_factory=list)
    width: float = 0.0
    changed: bool = False


class Watcher:
    def __init__(self, networks: FaceNetworks, must_pick: bool, expressions: bool) -> None:
        """Without `expressions`, that network runs only to tell narrowed eyes from crying or laughter."""
        self.follower = Follower(networks, must_pick)
        self._networks, self._expressions = networks, expressions
        self._open: defaultdict[int, _Open] = defaultdict(_Open)
        self._still: tuple[Region, Floats] | None = None
        self._earlier: Floats = np.empty((5, 0))

    def see(self, picture: Picture, wait_s: float) -> None:
        canvas, second = Canvas(picture), self._open[int(picture.time_s)]
        second.times_s.append(picture.time_s)
        sighting = self.follower.see(canvas, picture.time_s, wait_s)
        if sighting and self.follower.followed:
            second.sightings.append((picture.time_s, sighting))
            second.width = self.follower.followed.width
            second.changed = second.changed or self._has_changed(canvas, sighting.face)

    def close(self, second: int) -> FaceSecond:
        seen = self._open.pop(second, _Open())
        for skipped in [key for key in self._open if key < second]:
            del self._open[skipped]
        pictures = len(seen.times_s)
        if not seen.sightings or not seen.changed:
            self._earlier = self._earlier[:, :0]
            return FaceSecond(pictures, frozen=bool(seen.sightings))
        times_s = np.array([time_s for time_s, _ in seen.sightings])
        points = np.array([sighting.face.points for _, sighting in seen.sightings])
        series = measure(points)
        eyes, mouth, irises = np.array(
            [(each.eyes_current, each.mouth_current, each.face.irises) for _, each in seen.sightings]
        ).T
        # The mean of the middle half is deaf to a blink, and hardly depends on the sampling rate.
        quarter = len(points) // 4
        middle = np.sort(list(series.values()), axis=1)[:, quarter : len(points) - quarter]
        cues = dict(zip(series, middle.mean(axis=1).tolist(), strict=True))
        cues = without_guessed_gaze(cues, irises.mean() >= 0.5)
        cues |= self._gestures(second, times_s, eyes, series) | {"face_width": seen.width}
        if self._expressions or cues["eye_open"] < _NARROW_EYES:
            weights = self._networks.expressions(Face(points.mean(axis=0)))
            cues |= {} if weights is None else {"expression": intensity(weights)}
        quarters = len({int(time_s * 4) for time_s in seen.times_s})
        openings = list(zip(times_s[mouth].tolist(), series["mouth_open"][mouth].tolist(), strict=True))
        unblinking = np.flatnonzero(series["eye_open"] >= 0.6 * cues["eye_open"])
        directions = [
            {name: float(series[name][i]) for name in _DIRECTIONS if name in series} for i in unblinking
        ]
        return FaceSecond(pictures, quarters / 4 * len(times_s) / pictures, False, cues, openings, directions)

    def _gestures(
        self, second: int, times_s: Floats, eyes: Floats, series: dict[str, Floats]
    ) -> dict[str, float]:
        """They may have begun in the second before."""
        now = np.array([times_s, eyes, series["eye_open"], series["pitch_deg"], series["yaw_deg"]])
        times_s, eyes, opening, pitch, yaw = np.hstack([self._earlier, now])
        self._earlier = now
        found = {
            "blinks": gestures.blinks(times_s[eyes > 0], opening[eyes > 0], second),
            "nod": gestures.nods(times_s, pitch, yaw, second),
            "head_motion_dps": gestures.head_motion_dps(times_s, pitch, yaw, second),
        }
        return {name: value for name, value in found.items() if value is not None}

    def _has_changed(self, canvas: Canvas, face: Face) -> bool:
        """Only the face counts: one caller's tile can freeze while the rest of a shared tab moves on."""
        if self._still and face.covers(self._still[0]):  # Elsewhere, it is of a face that we have left.
            region, before = self._still
            change = np.abs(canvas.smooth_gray(region.matrix(128), 128) - before)
            if np.mean(change > _STILL_LEVEL) < _STILL_SHARE:
                return False
        self._still = face.region, canvas.smooth_gray(face.region.matrix(128), 128)
        return True
