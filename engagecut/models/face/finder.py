"""The faces in a still picture."""

from collections.abc import Iterator
from functools import lru_cache

from engagecut.models.device import choose_runtime
from engagecut.models.face.canvas import Canvas, Pixels
from engagecut.models.face.detector import tiles, whole
from engagecut.models.face.mesh import Face, FaceNetworks
from engagecut.models.packs import load_pack
from engagecut.records import Box
from engagecut.settings import Settings


@lru_cache(maxsize=2)
def load_networks(settings: Settings, threads: int = 1) -> FaceNetworks:
    pack = load_pack(settings)
    return FaceNetworks(pack, choose_runtime(settings, pack, threads))


def find_faces(rgb: Pixels, settings: Settings) -> list[Box]:
    """Every face down to 4% of the picture's width, the largest first."""
    canvas = Canvas(rgb)
    return [face.box(canvas) for face in all_faces(load_networks(settings), canvas)]


def all_faces(networks: FaceNetworks, canvas: Canvas) -> list[Face]:
    return _by_size(networks.search(canvas, tiles(canvas)))


def main_face(networks: FaceNetworks, canvas: Canvas) -> Face | None:
    """The largest face. Tiles are searched only if the whole picture shows none."""
    for places in ([whole(canvas)], tiles(canvas)[1:]):
        if faces := _by_size(networks.search(canvas, places, settled=False)):
            return faces[0]
    return None


def _by_size(faces: Iterator[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.region.side)
