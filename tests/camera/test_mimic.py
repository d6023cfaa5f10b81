from fractions import Fraction
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pytest

from engagecut.editors.camera.mimic import mimic_camera
from engagecut.editors.camera.score import camera_score
from engagecut.editors.camera.warp import Canvas
from engagecut.errors import EngagecutError
from engagecut.media.images import load_image, save_image
from engagecut.media.planes import planes_of
from engagecut.media.probe import probe
from engagecut.models.face import find_faces
from tests.camera.scenes import KNOWN, SIZE, corner_error, decode, film, path, sift_views
from tests.support.media import portrait, write_video
from tests.support.server import engagecut


@pytest.fixture(scope="module")
def result(tmp_path_factory, reference, still):
    out = tmp_path_factory.mktemp("result") / "result.mp4"
    done = engagecut("camera", "mimic", reference, still, "--out", out, "--no-faces")
    assert done.returncode == 0 and "pans right" in done.stderr, done.stderr
    return out


def test_another_tracker_finds_the_corners_where_they_belong(result):
    frames = decode(result, "gray")
    assert len(frames) == len(KNOWN)
    assert corner_error(sift_views(frames[::5]), KNOWN[::5], SIZE) < 0.01


def test_the_score_follows_the_move_and_not_the_content_size_or_rate(
    tmp_path, reference, result, still, room
):
    other_move = write_video(tmp_path / "other.mp4", film(room, path(SIZE, 30, pan=-0.1), SIZE))
    reshaped = mimic_camera(
        reference,
        still,
        tmp_path / "square.mp4",
        size=(200, 200),
        fps=Fraction(15),
        seconds=1,
        keep_faces=False,
    )
    assert max(camera_score(reference, result), camera_score(reference, reshaped.path)) < 0.5
    assert camera_score(reference, other_move) > 5


def test_a_slow_move_is_smooth_below_a_pixel_and_does_not_shimmer(room):
    canvas = Canvas(av.VideoFrame.from_ndarray(room[:200, :300].copy(), "rgb24").reformat(format="yuv420p"))
    shifts = [np.array([[1, 0, 10 + x], [0, 1, 10], [0, 0, 1]]) for x in np.linspace(0, 1, 11)]
    frames = [planes_of(canvas.view(shift, (256, 144)))[0].astype(np.float32) for shift in shifts]
    changes = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2))
    sharpness = [np.diff(frame).std() for frame in frames]
    assert changes.max() < 1.25 * changes.min() and max(sharpness) < 1.08 * min(sharpness)


def test_a_shot_keeps_its_length_and_sound_and_its_face_keeps_headroom(tmp_path, settings):
    head = cv2.resize(portrait()[:288], (320, 180), interpolation=cv2.INTER_AREA)
    shot = write_video(tmp_path / "talk.mp4", [head] * 25, sound=np.sin(np.arange(16000) / 5) / 4)
    made = mimic_camera("push-in", shot, tmp_path / "out.mp4", strength=3, seconds=0.6)
    assert 0.2 < made.strength < 1 and "to keep the faces in view" in made.notes[-1]
    info = probe(made.path)
    assert (info.video.frames, len(info.audio)) == (25, 1)
    (before,), (after,) = (find_faces(frame, settings) for frame in (head, decode(made.path)[-1]))
    assert after.height > 1.2 * before.height and after.top > 0.4 * after.height


def test_a_move_too_large_for_its_target_is_softened_and_says_by_how_much(tmp_path, still):
    made = mimic_camera("pan", still, tmp_path / "out.mp4", strength=8, seconds=0.2, keep_faces=False)
    assert "scaled down to 50%" in made.notes[-1] and "too small" in made.notes[-1]


def test_the_summary_is_of_the_move_as_it_was_rendered(tmp_path, still):
    options = {"seconds": 0.2, "keep_faces": False}
    weak = mimic_camera("push-in", still, tmp_path / "a.mp4", strength=0.2, **options)
    assert "pushes in to 1.05x" in weak.notes[0]
    assert "shake" not in mimic_camera("handheld", still, tmp_path / "b.mp4", shake=False, **options).notes[0]


def test_with_depth_near_things_move_further_and_uncover_background(tmp_path, room):
    picture = cv2.resize(room, SIZE, interpolation=cv2.INTER_AREA) * np.uint8([0, 1, 1])
    depth = np.zeros_like(picture)
    picture[70:150, 160:220], depth[70:150, 160:220] = (255, 0, 0), 255
    save_image(tmp_path / "picture.png", picture)
    save_image(tmp_path / "depth.png", cv2.GaussianBlur(depth, (0, 0), 1))
    options = {"seconds": 0.2, "strength": 0.4, "keep_faces": False, "depth": tmp_path / "depth.png"}
    first, *_, last = decode(
        mimic_camera("pan", tmp_path / "picture.png", tmp_path / "out.mp4", **options).path
    )

    before, after = (cv2.boundingRect((frame[..., 0] > 128).astype(np.uint8)) for frame in (first, last))
    far = sift_views([first[:60], last[:60]])[1][0, 2]
    assert far == pytest.approx(0.1 * SIZE[0], abs=3)
    assert before[0] - after[0] == pytest.approx(1.5 * 0.1 * SIZE[0], abs=4)
    assert after[2] == pytest.approx(before[2], abs=4)
    uncovered = last[after[1] + 5 : after[1] + 70, after[0] + after[2] + 5 :][:, :12]
    assert uncovered[..., 0].mean() < 20 and uncovered[..., 1].std() > 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": "square.png"}, "is 216x216, which is not the shape of the target"),
        ({"depth": "colour.png"}, "in colour"),
        ({"strength": float("nan")}, "strength from 0 to 10"),
        ({"reference": "zoom"}, "neither a file nor a preset"),
        ({"reference": "colour.png"}, "still image"),
        ({"out": "new/out.gif"}, r"\.mp4"),
        ({"target": "talk.mp4", "out": "talk.mp4"}, "also an input"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(tmp_path, monkeypatch, still, options, message):
    monkeypatch.chdir(tmp_path)
    save_image(tmp_path / "colour.png", load_image(still).rgb)
    save_image(tmp_path / "square.png", load_image(still).rgb[:, :216])
    write_video("talk.mp4", [load_image(still).rgb] * 2)
    before = set(tmp_path.iterdir())
    with pytest.raises(EngagecutError, match=message):
        mimic_camera(
            **{"reference": "pan", "target": still, "out": "new/out.mp4", "keep_faces": False, **options}
        )
    assert set(tmp_path.iterdir()) == before


def test_the_commands_save_plot_and_score_a_move(tmp_path, reference, result):
    done = engagecut(
        "camera", "read", reference, "--out", tmp_path / "move.json", "--plot", tmp_path / "move.svg"
    )
    assert "pushes in to 1.2" in done.stdout
    assert len(ElementTree.parse(tmp_path / "move.svg").findall("{*}polyline")) == 12
    assert float(engagecut("camera", "score", tmp_path / "move.json", result).stdout) < 0.5


def test_the_summary_gives_the_length_that_the_move_has_in_the_result(tmp_path):
    shot = write_video(tmp_path / "shot.mp4", [portrait()[::4, ::4].copy()] * 10, 25)
    made = mimic_camera("push-in", shot, tmp_path / "out.mp4", seconds=20, keep_faces=False)
    assert made.notes[0].startswith("Over 0.4 s")
