"""A face's landmarks and expression weights, from MediaPipe's networks on our own runtime."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engagecut.models.face.canvas import Canvas, Floats, Region
from engagecut.models.face.detector import CROP_MARGIN, detect
from engagecut.models.face.irises import irises_show
from engagecut.models.packs import Pack
from engagecut.models.runtime import Network, OpenVino, Runtime
from engagecut.records import Box

# The landmarks that the expression network was trained on.
_EXPRESSION_INPUT = np.array([
    0, 1, 4, 5, 6, 7, 8, 10, 13, 14, 17, 21, 33, 37, 39, 40, 46, 52, 53, 54, 55, 58, 61, 63, 65, 66, 67, 70,
    78, 80, 81, 82, 84, 87, 88, 91, 93, 95, 103, 105, 107, 109, 127, 132, 133, 136, 144, 145, 146, 148, 149,
    150, 152, 153, 154, 155, 157, 158, 159, 160, 161, 162, 163, 168, 172, 173, 176, 178, 181, 185, 191, 195,
    197, 234, 246, 249, 251, 263, 267, 269, 270, 276, 282, 283, 284, 285, 288, 291, 293, 295, 296, 297, 300,
    308, 310, 311, 312, 314, 317, 318, 321, 323, 324, 332, 334, 336, 338, 356, 361, 362, 365, 373, 374, 375,
    377, 378, 379, 380, 381, 382, 384, 385, 386, 387, 388, 389, 390, 397, 398, 400, 402, 405, 409, 415, 454,
    466, *range(468, 478),
])  # fmt: skip
_MOST_FACES = 64


@dataclass(frozen=True)
class Face:
    points: Floats
    """468 landmarks, or 478 with irises: x right and y down in the upright picture's pixels, z away."""
    irises: bool = True
    """False where the picture shows none, so that their landmarks are a guess."""

    @cached_property
    def bounds(self) -> list[float]:
        """Left, top, right and bottom."""
        flat = np.ascontiguousarray(self.points.T[:2])
        return [*flat.min(axis=1).tolist(), *flat.max(axis=1).tolist()]

    @cached_property
    def region(self) -> Region:
        """Where to crop the next frame."""
        left, top, right, bottom = self.bounds
        across, down, _ = self.points[263] - self.points[33]
        side = max(right - left, bottom - top) * CROP_MARGIN
        return Region((left + right) / 2, (top + bottom) / 2, side, math.atan2(down, across))

    def box(self, canvas: Canvas) -> Box:
        sizes = (canvas.width, canvas.height) * 2
        left, top, right, bottom = (
            min(1, max(0, edge / size)) for edge, size in zip(self.bounds, sizes, strict=True)
        )
        return Box(left=left, top=top, width=right - left, height=bottom - top)

    def covers(self, region: Region) -> bool:
        """Whether a crop is centred on this face."""
        return math.dist(self.region[:2], region[:2]) < self.region.side / 3

    def fits(self, region: Region, slack: float) -> bool:
        """Whether a crop has this face's place and size, within a share of that size."""
        offset = math.dist(self.region[:2], region[:2]) / self.region.side
        return max(offset, abs(math.log(region.side / self.region.side))) < slack


class FaceNetworks:
    """Holds no state of any stream, so threads share it."""

    def __init__(self, pack: Pack, runtime: Runtime) -> None:
        self.pack, self.on_cpu = pack.name, isinstance(runtime, OpenVino)
        self._detector, self._mesh = runtime.load(pack.detector), runtime.load(pack.mesh)
        self._runtime, self._expression_file, self._size = runtime, pack.expressions, pack.mesh.shape[0]

    @cached_property
    def expression_network(self) -> Network | None:
        """Loaded on first use, since most recordings are analysed without it."""
        return self._runtime.load(self._expression_file) if self._expression_file else None

    def detect(self, canvas: Canvas, places: Sequence[Region]) -> list[Region]:
        return detect(self._detector, canvas, places)[:_MOST_FACES]

    def read(self, canvas: Canvas, region: Region) -> Face | None:
        """The face in this crop, if there is one."""
        matrix = region.matrix(self._size)
        crop = canvas.rgb(matrix, self._size)
        points, presence, *_ = self._mesh(crop[None])
        if not presence[0, 0] > 0:
            return None
        turn = np.diag([0, 0, region.side / self._size])
        turn[:2, :2] = matrix[:2, :2]
        points = points.reshape(-1, 3)
        return Face(points @ turn.T + (matrix[0, 2], matrix[1, 2], 0), irises_show(crop, points))

    def settle(self, canvas: Canvas, region: Region) -> Face | None:
        """For a crop that may be off: reads again where the landmarks say that it was."""
        for _ in range(3):
            face = self.read(canvas, region)
            if face is None or face.fits(region, 0.05):
                break
            region = face.region
        return face

    def search(
        self, canvas: Canvas, places: Sequence[Region], known: Sequence[Face] = (), settled: bool = True
    ) -> Iterator[Face]:
        """Each face in these places that is not among the known ones. Its looks count only if `settled`."""
        seen = list(known)
        for region in self.detect(canvas, places):
            if not any(face.covers(region) for face in seen):
                face = (self.settle if settled else self.read)(canvas, region)
                if face and not any(other.covers(face.region) for other in seen):
                    seen.append(face)
                    yield face

    def expressions(self, face: Face) -> Floats | None:
        """The 52 weights, in a pack that has them."""
        if self.expression_network is None:
            return None
        return self.expression_network(face.points[None, _EXPRESSION_INPUT, :2].astype(np.float32))[0][0]
