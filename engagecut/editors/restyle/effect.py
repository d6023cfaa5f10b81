"""A restyle on video frames. One field serves the whole shot, so nothing flickers.

The edit holds the field itself, and so renders the same whatever networks a later release ships.
"""

from typing import TYPE_CHECKING, Any

import av
import numpy as np
from numpy.typing import NDArray

from engagecut.editors.contract import Effect
from engagecut.editors.grading.luts import cube_of
from engagecut.editors.native import Native
from engagecut.errors import require_extra
from engagecut.media.picture import Picture
from engagecut.versions import refuse_newer

if TYPE_CHECKING:
    from torch import Tensor

_WORKING_SIDE = 384
_LOST = "the restyle's uneven light and local contrast"


def edit_of(field: "Tensor") -> dict[str, Any]:
    return {"version": 1, "field": field[0].double().round(decimals=4).flatten().tolist()}


def build(edit: dict[str, Any], width: int, height: int, frames: int) -> Effect:
    field = _field(edit)
    from engagecut.editors.restyle.finish import Finisher

    def restyle(frame: av.VideoFrame, number: int) -> av.VideoFrame:
        return av.VideoFrame.from_ndarray(Finisher(Picture(frame, 0).rgb(), _WORKING_SIDE)(field), "rgb24")

    return restyle


def native(edit: dict[str, Any], width: int, height: int, frames: int) -> Native:
    even = _field(edit).mean((2, 3), keepdim=True)
    even[:, -1] = 0
    from engagecut.editors.restyle.field import Canvas

    def colours(rgb: NDArray[np.float32]) -> NDArray[np.float32]:
        return Canvas(even.new_tensor(rgb).flatten(2)[None]).paint(even).clamp(0, 1).numpy()

    return Native(files={".cube": lambda: cube_of(colours, _LOST)}, lost=_LOST)


def _field(edit: dict[str, Any]) -> "Tensor":
    refuse_newer(edit["version"], "This restyle")
    require_extra("learn", "torch", "A restyle")
    import torch

    from engagecut.editors.restyle.field import CHANNELS, STEADY_CELLS

    field = np.asarray_chkfinite(edit["field"], np.float32).reshape(1, CHANNELS, STEADY_CELLS, STEADY_CELLS)
    return torch.from_numpy(field)
