"""The transitions that FFmpeg's `xfade` has.

The filter moves at a constant speed, so we ease it by giving each pair of frames a warped timestamp.
"""

from collections.abc import Callable
from functools import partial

import av.filter
import numpy as np
from av import VideoFrame

from engagecut.editors.transitions.blends.easing import ease, snap
from engagecut.editors.transitions.blends.planes import BLACK, WHITE, Draw, Drawer, Plane, Planes, matte

TICKS = 1_000_000


class _Xfade:
    """One run of the filter, at rising times, on one plane: it lacks 4:2:0, and 4:4:4 doubles the work."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._graph: av.filter.Graph | None = None

    def __call__(self, a: Plane, b: Plane, time: float) -> Plane:
        tick = min(TICKS - 1, max(1, round(time * TICKS)))
        kind = "gray" if a.dtype == np.uint8 else "gray16le"
        if self._graph is None:
            self._graph = graph = av.filter.Graph()
            # xfade counts from its first frame, and ours is already under way.
            fade = graph.add("xfade", f"transition={self._name}:duration=1:offset=-{tick}us")
            source = f"video_size={a.shape[1]}x{a.shape[0]}:pix_fmt={kind}:time_base=1/{TICKS}:frame_rate=25"
            for number in range(2):
                graph.add("buffer", source).link_to(fade, 0, number)
            graph.link_nodes(fade, graph.add("buffersink")).configure()
        for number, plane in enumerate((a, b)):
            frame = VideoFrame.from_ndarray(plane, kind)
            frame.pts = tick
            self._graph.vpush(frame, at=number)
        return self._graph.vpull().to_ndarray()


def _on_planes(name: str, clock: Callable[[float], float], width: int, height: int) -> Draw:
    runs = [_Xfade(name) for _ in range(3)]
    return lambda a, b, time: [run(p, q, clock(time)) for run, p, q in zip(runs, a, b, strict=True)]


def _push(name: str, width: int, height: int) -> Draw:
    """Moves by whole chroma samples: the filter truncates, which would part colour from brightness."""
    slide = _on_planes(name, float, width, height)
    samples = (width if name in ("slideleft", "slideright") else height) // 2

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        moved = round(snap(time) * samples)
        return a if moved == 0 else b if moved == samples else slide(a, b, (moved - 0.25) / samples)

    return draw


def _dip(colour: tuple[int, int, int], width: int, height: int) -> Draw:
    """Two fades, because FFmpeg's own dips are lopsided and leave the legal levels."""
    leave, arrive = (_on_planes("fade", ease, width, height) for _ in range(2))

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        flat = [np.full_like(plane, value) for plane, value in zip(a, colour, strict=True)]
        return leave(a, flat, 2 * time) if time < 0.5 else arrive(flat, b, 2 * time - 1)

    return draw


def _wipe(name: str, moving: tuple[float, float], crispness: float, width: int, height: int) -> Draw:
    """FFmpeg draws only the matte, whose edge we tighten: its own is so wide that it looks like a dissolve.

    `moving` is the part of the filter's time in which that edge is in the picture.
    """
    run = _Xfade(name)
    hidden, shown = (np.full(((height + 1) // 2, (width + 1) // 2), top, np.uint16) for top in (0, 65535))

    def draw(a: Planes, b: Planes, time: float) -> Planes:
        share = run(hidden, shown, moving[0] + (moving[1] - moving[0]) * ease(time)).astype(np.float32)
        return matte(a, b, (share - 32767.5) * (crispness / 65535) + 0.5)

    return draw


DRAWERS: dict[str, Drawer] = {
    "mix": partial(_on_planes, "fade", ease),
    "blur": partial(_on_planes, "hblur", snap),
    "left": partial(_push, "slideleft"),
    "right": partial(_push, "slideright"),
    "down": partial(_push, "slidedown"),
    "squeeze": partial(_push, "squeezeh"),
    "black_fade": partial(_dip, BLACK),
    "white_flash": partial(_dip, WHITE),
    "dissolve_1": partial(_wipe, "dissolve", (0, 1), 1),
    "gradient_wipe": partial(_wipe, "smoothright", (0.12, 0.88), 1.5),
    "blinds": partial(_wipe, "vdslice", (0.03, 0.97), 1),
    "circle_1": partial(_wipe, "circleopen", (0.328, 0.672), 30),
    "circle_2": partial(_wipe, "circleclose", (0.328, 0.672), 30),
    "open": partial(_wipe, "vertopen", (0.243, 0.757), 30),
    "clock_wipe": partial(_wipe, "radial", (0.16, 0.968), 20),
}
