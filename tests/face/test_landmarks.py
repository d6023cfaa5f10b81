from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from engagecut.media.picture import Picture
from engagecut.models.face import find_faces
from engagecut.models.face.canvas import Canvas, Region
from engagecut.models.face.finder import main_face
from engagecut.models.face.track import Track
from engagecut.models.frames import score_still
from engagecut.settings import Settings
from tests.face.scenes import layout, models, poster, talker
from tests.support.media import portrait


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("pixels", "aspect"), [("yuv420p", 1), ("yuvj420p", Fraction(4, 3)), ("yuv444p10le", 1)]
)
def test_a_crop_from_stored_planes_equals_one_from_the_converted_picture(rotation, pixels, aspect):
    smooth = cv2.GaussianBlur(portrait()[:300, :402], (0, 0), 2)
    frame = av.VideoFrame.from_ndarray(smooth, "rgb24").reformat(format=pixels)
    picture = Picture(frame, 0, rotation=rotation, pixel_aspect=Fraction(aspect))
    matrix = Region(150, 140, 170, 0.3).matrix(64)
    direct, converted = (Canvas(source).rgb(matrix, 64).astype(int) for source in (picture, picture.rgb()))
    assert np.abs(direct - converted).mean() < 2.5


@pytest.mark.parametrize(("left", "top"), [(0, 0), (560, 250), (845, 420), (1140, 610)])
def test_a_face_of_four_percent_of_the_width_is_found(left, top):
    (box,) = find_faces(layout((poster()[:200, :260], left, top, 106), size=(720, 1280)), Settings())
    assert 0.03 < box.width < 0.042
    assert left < (box.left + box.width / 2) * 1280 < left + 138


def test_a_picture_without_a_face_has_none():
    assert find_faces(portrait()[260:], Settings()) == []


def test_a_mirror_flips_yaw_and_roll_but_keeps_pitch():
    plain, mirrored = (score_still(models().networks, rgb) for rgb in (talker(0), talker(0)[:, ::-1]))
    assert plain["roll_deg"] < -8
    assert plain["roll_deg"] == pytest.approx(-mirrored["roll_deg"], abs=3)
    assert plain["yaw_deg"] == pytest.approx(-mirrored["yaw_deg"], abs=5)
    assert plain["pitch_deg"] == pytest.approx(mirrored["pitch_deg"], abs=4)


def test_a_face_that_only_moves_is_carried_and_one_that_changes_is_measured():
    networks, first = models().networks, Canvas(talker(0))
    face = networks.settle(first, main_face(networks, first).region)
    track = Track(networks, first, face, 0)
    moved = track.advance(Canvas(np.roll(talker(0), (2, 3), axis=(0, 1))), 0.1, wait_s=0)
    assert not moved.measured
    assert np.abs(moved.face.points - face.points - (3, 2, 0)).max() < 0.3

    eyes_shut = talker(0).copy()
    for x, y, _ in face.points[[159, 386]].astype(int):
        eyes_shut[y - 3 : y + 9, x - 12 : x + 12] = eyes_shut[y + 22, x]
    assert track.advance(Canvas(eyes_shut), 0.15, wait_s=1).measured


def test_threads_and_batches_do_not_mix_up_their_results():
    networks = models().networks
    canvases = [Canvas(talker(tick)) for tick in range(6)]
    alone = [main_face(networks, canvas).points for canvas in canvases]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda canvas: main_face(networks, canvas).points, canvases))
    np.testing.assert_allclose(together, alone, atol=1e-3)
