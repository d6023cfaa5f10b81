"""Measures what a video does, in one decode: shots, colour, motion, loudness and speech."""

from collections.abc import Callable

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from scenedetect import AdaptiveDetector, FrameTimecode

from engagecut.editors.contract import Footage
from engagecut.editors.sound_meter import SoundMeter
from engagecut.editors.spans import shots_ending_at
from engagecut.media.picture import Picture
from engagecut.media.probe import MediaInfo, VideoInfo
from engagecut.media.reader import Reader, read_frames
from engagecut.progress import Progress, silent

_SMALL = (96, 54)
# Deblocking is a quarter of the decoder's work, and changes nothing that shows at this size.
_QUICK_DECODE = {"skip_loop_filter": "all"}


def measure_footage(
    info: MediaInfo,
    progress: Progress = silent,
    sound: bool = True,
    on_picture: Callable[[Picture], None] | None = None,
) -> Footage:
    """Every audio track counts, since the dialogue may be on any. `on_picture` shares the decode."""
    video = info.require_video()
    pictures, meters = _PictureMeter(video), [SoundMeter() for _ in info.audio if sound]
    for item in Reader(info, tracks=range(len(meters)), layout="mono", decoder_options=_QUICK_DECODE):
        if isinstance(item, Picture):
            pictures.see(item)
            progress(pictures.seen / video.frames, "Measuring shots, picture and sound")
            if on_picture:
                on_picture(item)
        else:
            meters[item.track].hear(item)
    if pictures.seen < video.frames - 2 * video.rate:
        next(read_frames(info, video.frames - 1))  # Raises unless the last picture is merely held for long.
    loudness_db, speech = None, None
    if meters:
        levels, voices = zip(*(meter.by_frame(video) for meter in meters), strict=True)
        loudness_db, speech = np.max(levels, axis=0), np.any(voices, axis=0)
    pictures.hold_until(video.frames)
    shots = shots_ending_at([*pictures.cuts, video.frames])
    colour, contrast, tones = pictures.looks[:, :3], pictures.looks[:, 3], pictures.looks[:, 4:]
    return Footage(info, shots, colour, contrast, pictures.motion, loudness_db, speech, tones)


def look_of(bgr: np.ndarray) -> list[float]:
    """A row of `Footage`'s colour, contrast and tones."""
    lab = cv2.cvtColor(bgr, cv2.COLOR_BGR2Lab)
    ((lightness,), (a,), (b,)), ((spread,), _, _) = cv2.meanStdDev(lab)
    counts = cv2.calcHist([lab], [0], None, [256], [0, 256]).cumsum()
    tones = counts.searchsorted([0.01 * counts[-1], 0.99 * counts[-1]]) / 2.55
    return [lightness / 2.55, a - 128, b - 128, spread / 2.55, *tones]


class _PictureMeter:
    def __init__(self, video: VideoInfo) -> None:
        self.looks = np.zeros((video.frames, 6), np.float32)
        self.motion = np.zeros(video.frames, np.float32)
        self.cuts: list[int] = []
        self.seen = 0
        self._rate, self._scaler = video.rate, VideoReformatter()
        self._detector = AdaptiveDetector(min_scene_len=max(1, round(video.rate / 2)))
        self._last_light: np.ndarray | None = None

    def see(self, picture: Picture) -> None:
        number = round(picture.time_s * float(self._rate))
        if not self.seen <= number < len(self.motion):
            return
        # Picking pixels and then averaging them costs a tenth of averaging the whole frame.
        picked = self._scaler.reformat(
            picture.frame, 2 * _SMALL[0], 2 * _SMALL[1], "bgr24", interpolation="POINT", threads=1
        )
        small = cv2.resize(picked.to_ndarray(), _SMALL, interpolation=cv2.INTER_AREA)
        cuts = self._detector.process_frame(FrameTimecode(number, self._rate), small)
        self.cuts += [cut.frame_num for cut in cuts]
        self.hold_until(number)
        first = number if self._last_light is not None else 0
        self.looks[first : number + 1] = look_of(small)
        light = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        if self._last_light is not None:
            self.motion[number] = cv2.norm(light, self._last_light, cv2.NORM_L1) / light.size / 255
        self._last_light, self.seen = light, number + 1

    def hold_until(self, number: int) -> None:
        """Where the file's rate varies, a picture stays until the next."""
        self.looks[self.seen : number] = self.looks[self.seen - 1]
