"""Two videos side by side in one file, so that they play in step."""

from pathlib import Path

import numpy as np

from engagecut.media.encode import VideoWriter, even
from engagecut.media.probe import MediaInfo
from engagecut.media.reader import read_frames
from engagecut.progress import Progress

_HEIGHT_PX = 360
_GAP_PX = 8
_LONGEST_S = 60


def side_by_side(
    reference: MediaInfo, used: range, result: MediaInfo, frames: int, out: Path, progress: Progress
) -> None:
    """The reference's `used` frames are stretched over the result's first `frames`, as its move was."""
    videos = reference.require_video(), result.require_video()
    left, right = (
        even(min(3 * _HEIGHT_PX, round(_HEIGHT_PX * video.width / video.height))) for video in videos
    )
    wanted = np.linspace(used.start, used.stop - 1, frames).round()[: round(_LONGEST_S * videos[1].rate)]
    references = read_frames(reference, used.start, used.stop)
    showing = next(references)
    gap = np.zeros((_HEIGHT_PX, _GAP_PX, 3), np.uint8)
    with VideoWriter(out, left + _GAP_PX + right, _HEIGHT_PX, videos[1].rate) as writer:
        for number, picture in zip(wanted, read_frames(result), strict=False):
            while showing.index < number:
                showing = next(references)
            halves = (showing.upright(left, _HEIGHT_PX), picture.upright(right, _HEIGHT_PX))
            first, second = (half.to_ndarray(format="rgb24") for half in halves)
            writer.write(np.hstack([first, gap, second]))
            progress(writer.frames / len(wanted), "Setting the two side by side")
