"""A camera move's keyframes, cut to one clip."""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from engagecut.editors.native import Keyframe, Native
from engagecut.editors.timeline.model import Clip, Edit, Join

Natives = Mapping[Edit, Native]


def keyframes_of(clip: Clip, tail: Join | None, natives: Natives) -> list[Keyframe]:
    """Their frames count from the clip's first, and reach into its handles."""
    edit = next((edit for edit in clip.edits if natives[edit].keyframes), None)
    if edit is None:
        return []
    table = np.array([astuple(key) for key in natives[edit].keyframes], float)
    times = table[:, 0] + edit.at - clip.at
    first, last = (0, 0) if clip.frozen else (-clip.head, clip.frames - 1 + (tail.after if tail else 0))
    frames = sorted({first, last, *(int(time) for time in times if first < time < last)})
    columns = [np.interp(frames, times, column).tolist() for column in table.T[1:]]
    return [Keyframe(*values) for values in zip(frames, *columns, strict=True)]
