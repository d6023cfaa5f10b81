"""The picture that a move is carried over to: a still or a shot."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.camera.geometry import Size
from engagecut.editors.camera.subject import LOOK_PX
from engagecut.errors import EngagecutError
from engagecut.media.colours import Colours, Converter
from engagecut.media.encode import even
from engagecut.media.images import is_image, load_image, shrink
from engagecut.media.picking import pick_frames
from engagecut.media.probe import MediaInfo, probe

_STILL_OUTPUT_PX = 1920
_STILL_READ_PX = 8192
_SMALLEST_PX = 16
_SAMPLES = 8


@dataclass(frozen=True)
class Still:
    rgb: NDArray[np.uint8]

    @property
    def size(self) -> Size:
        return self.rgb.shape[1], self.rgb.shape[0]

    @property
    def usual_output(self) -> Size:
        """A large photo's other pixels are room for the move."""
        scale = min(1, _STILL_OUTPUT_PX / max(self.size))
        return even(round(self.size[0] * scale)), even(round(self.size[1] * scale))

    def samples(self) -> list[NDArray[np.uint8]]:
        return [shrink(self.rgb, LOOK_PX)]

    def frame(self) -> av.VideoFrame:
        frame = Converter(Colours())(av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(self.rgb), "rgb24"))
        Colours().tag(frame)
        return frame


@dataclass(frozen=True)
class Shot:
    media: MediaInfo
    size: Size
    rate: Fraction
    frames: int

    @property
    def usual_output(self) -> Size:
        return self.size

    def samples(self) -> list[NDArray[np.uint8]]:
        """About one every two seconds, since people shift as they talk."""
        count = min(_SAMPLES, 2 + round(self.frames / self.rate / 2))
        numbers = sorted({round(number) for number in np.linspace(0, self.frames - 1, count)})
        return [picture.rgb(LOOK_PX) for picture in pick_frames(self.media, numbers)]


def open_target(path: Path) -> Still | Shot:
    target: Still | Shot
    if is_image(path):
        rgb = load_image(path, _STILL_READ_PX).rgb8
        target = Still(rgb[: even(rgb.shape[0]), : even(rgb.shape[1])])
    else:
        media = probe(path)
        video = media.require_video()
        target = Shot(media, (even(video.width), even(video.height)), video.rate, video.frames)
    if min(target.usual_output) < _SMALLEST_PX:
        raise EngagecutError(
            f"{path.name} is too small or too thin: give at least {_SMALLEST_PX} pixels each way."
        )
    return target
