"""A camera move, apart from any picture: split into path and shake, fitted to a length, and saved."""

import codecs
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, ValidationError

from engagecut.editors.camera import geometry
from engagecut.editors.camera.geometry import CHANNELS, KEYSTONE_Y, PEDESTAL, TILT, Floats
from engagecut.errors import EngagecutError
from engagecut.files import output_file, require_file
from engagecut.records import Record
from engagecut.versions import refuse_newer_record

MAX_FILE_MB = 64
STILL = 0.004
"""A camera whose corners stay within this share of the width has not moved."""
_SHAKE_HZ = (0.8, 2.0)
"""Shake is what is faster than this. A short move is itself fast, so for it the bound rises."""


@dataclass(frozen=True)
class Move:
    path: Floats
    """A track (see `geometry`) of the intended move, one row a frame."""
    shake: Floats
    """What the hands added to it."""
    rate: Fraction
    aspect: float
    parallax: bool = False
    """Whether the scene's depth showed, so that travelling could be told from turning and zooming."""
    turn_deg: tuple[float, float, float] | None = None
    """With a known lens, the rotation vector from first frame to last: up, right and clockwise."""
    start_frame: int = 0
    """Where it begins in the video that it was read from."""
    notes: tuple[str, ...] = ()

    @property
    def seconds(self) -> float:
        return len(self.path) / float(self.rate)

    @property
    def moves(self) -> bool:
        track = self.path + self.shake
        return bool(geometry.distances(track - track[0], self.aspect).max() > STILL)

    def scaled(self, strength: float, shake: bool) -> "Move":
        turn_deg = self.turn_deg if strength == 1 else None
        return replace(
            self, path=strength * self.path, shake=strength * shake * self.shake, turn_deg=turn_deg
        )

    def track(self, frames: int, rate: Fraction, aspect: float, shake: bool = True) -> Floats:
        """Stretched over `frames`, and over the same shares of a frame of another shape.

        Shake keeps its own tempo, so it plays forwards and backwards for as long as is needed.
        """
        last = len(self.path) - 1
        track = geometry.sample(self.path, np.linspace(0, last, frames))
        if shake:
            played = np.arange(frames) * float(self.rate / rate)
            track += geometry.sample(self.shake, last - np.abs(played % (2 * last) - last))
        track[:, [TILT, PEDESTAL]] *= self.aspect / aspect
        track[:, KEYSTONE_Y] *= aspect / self.aspect
        return track - track[0]


def split_shake(track: Floats, rate: Fraction) -> tuple[Floats, Floats]:
    """Whittaker's smoother, which unlike a blur keeps a move's ease and does not bend its ends."""
    cutoff_hz = np.clip(3 * float(rate) / len(track), *_SHAKE_HZ)
    frames_a_radian = float(rate) / (2 * np.pi * cutoff_hz)
    # Its reach is short, so one window's weights serve a track of any length.
    span = min(len(track), 2 * round(20 * frames_a_radian) + 9)
    jerk = np.diff(np.eye(span), 3, axis=0) * frames_a_radian**3
    weights, half = np.linalg.inv(np.eye(span) + jerk.T @ jerk), span // 2
    middle = np.transpose([np.correlate(column, weights[half]) for column in track.T])
    path = np.vstack([weights[:half] @ track[:span], middle, weights[half + 1 :] @ track[-span:]])
    # A whip or a punch-in leaves a burst far above the steady tremor, and that belongs to the path.
    bound = 4 * np.median(np.abs(track - path), axis=0)
    shake = np.clip(track - path, -bound, bound)
    return track - shake, shake


_Row = Annotated[
    list[Annotated[float, Field(ge=-1e4, le=1e4)]], Field(min_length=CHANNELS, max_length=CHANNELS)
]


class _Saved(Record):
    version: Literal[1]
    rate: Annotated[str, Field(pattern=r"^[1-9]\d{0,8}(/[1-9]\d{0,8})?$")]
    aspect: float = Field(ge=0.01, le=100)
    parallax: bool = False
    turn_deg: tuple[float, float, float] | None = None
    path: list[_Row] = Field(min_length=2, fail_fast=True)
    shake: list[_Row] = Field(min_length=2, fail_fast=True)


def save_move(move: Move, out: Path) -> None:
    saved = _Saved(
        version=1,
        rate=str(move.rate),
        aspect=move.aspect,
        parallax=move.parallax,
        turn_deg=move.turn_deg,
        path=move.path.round(6).tolist(),
        shake=move.shake.round(6).tolist(),
    )
    with output_file(out) as scratch:
        scratch.write_text(saved.model_dump_json())


def load_move(path: Path) -> Move:
    def refusal(cause: str) -> EngagecutError:
        return EngagecutError(
            f"{path.name} is not a saved camera move ({cause}). Save it again with `engagecut camera read`."
        )

    require_file(path)
    if path.stat().st_size > MAX_FILE_MB * 1e6:
        raise refusal(f"it is larger than {MAX_FILE_MB} MB")
    try:
        saved = _Saved.model_validate_json(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        refuse_newer_record(error, path.name)
        fault = error.errors()[0]
        raise refusal(": ".join([*map(str, fault["loc"][:1]), fault["msg"]])) from None
    if len(saved.path) != len(saved.shake) or not 0.1 <= Fraction(saved.rate) <= 1000:
        raise refusal("its lengths or its rate are wrong")
    tracks = np.array(saved.path), np.array(saved.shake)
    return Move(*tracks, Fraction(saved.rate), saved.aspect, saved.parallax, saved.turn_deg)
