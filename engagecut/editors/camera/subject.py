"""What a move should keep in view, and where it should head."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.camera.framing import Stage, keep_in_view
from engagecut.media.images import shrink
from engagecut.settings import Settings

LOOK_PX = 960
"""The long side of the pictures that are searched."""


def with_subject(stage: Stage, pictures: Iterable[NDArray[np.uint8]], settings: Settings | None) -> Stage:
    """Faces where there are any, else the middle of the detail. Without `settings`, faces are not sought."""
    pictures = list(pictures)
    if settings is not None:
        from engagecut.models.face import find_faces  # Its runtime takes a second to load.

        keep = keep_in_view([face for picture in pictures for face in find_faces(picture, settings)])
        if keep is not None:
            return replace(stage, keep=keep, aim=tuple(keep.mean(axis=0)))
    gray = cv2.cvtColor(shrink(pictures[0], 160), cv2.COLOR_RGB2GRAY)
    detail = cv2.moments(cv2.blur(np.abs(cv2.Laplacian(gray, cv2.CV_32F)), (15, 15)) ** 2 + 1e-6)
    x, y = (np.array([detail["m10"], detail["m01"]]) / detail["m00"] + 0.5) / gray.shape[::-1]
    return replace(stage, aim=(float(x), float(y)))
