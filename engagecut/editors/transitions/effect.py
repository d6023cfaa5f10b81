"""Makes the `Blend` that draws a transition."""

from av import VideoFrame

from engagecut.editors.contract import Blend
from engagecut.editors.transitions.blends import light, mattes, solids, warps, xfade
from engagecut.editors.transitions.blends.planes import Drawer
from engagecut.editors.transitions.catalog import require_transition
from engagecut.media.planes import frame_of, planes_of

DRAWERS: dict[str, Drawer] = xfade.DRAWERS | light.DRAWERS | mattes.DRAWERS | solids.DRAWERS | warps.DRAWERS


def build(name: str, width: int, height: int, frames: int) -> Blend:
    """The frames lie strictly between the two clips, so none of them is spent on a clip's own picture."""
    require_transition(name)
    draw = DRAWERS[name](width, height)

    def blend(outgoing: VideoFrame, incoming: VideoFrame, number: int) -> VideoFrame:
        frame = frame_of(draw(planes_of(outgoing), planes_of(incoming), (number + 1) / (frames + 1)))
        frame.colorspace, frame.color_range = outgoing.colorspace, outgoing.color_range
        return frame

    return blend
