"""CameraScore: our own reading of CamMimic's measure, whose formula we have not seen."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engagecut.editors.camera import geometry
from engagecut.editors.camera.move import Move
from engagecut.editors.camera.read import read_camera_move
from engagecut.progress import Progress, silent, span

_INSTANTS = 256
_ASPECT = 16 / 9


def camera_score(a: str | Path | Move, b: str | Path | Move, progress: Progress = silent) -> float:
    """How far apart the two moves put the frame's corners on average, in percent of the width. 0 is the same.

    Both are stretched to one length and one shape first, so size, rate and content do not count.
    """
    tracks = []
    for index, each in enumerate((a, b)):
        if not isinstance(each, Move):
            each = read_camera_move(
                each, allow_still=True, progress=span(progress, index / 2, index / 2 + 0.5)
            )
        whole = replace(each, path=each.path + each.shake)
        tracks.append(whole.track(_INSTANTS, each.rate, _ASPECT, shake=False))
    return 100 * float(np.mean(geometry.distances(tracks[0] - tracks[1], _ASPECT)))
