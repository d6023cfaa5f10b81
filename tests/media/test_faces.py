"""Faces that are absent, printed, covered or small: the person's score, or none, and never a false drop."""

import numpy as np
import pytest

import engagecut
from engagecut.models.frames import score_still
from engagecut.records import Box
from tests.face.scenes import RATE, Call, models, talker
from tests.media import faces
from tests.support.media import write_video


def analyze(scene, seconds, folder):
    return engagecut.analyze(write_video(folder / "call.mp4", map(scene, range(seconds * RATE)), RATE))


@pytest.mark.parametrize("scene", [faces.glasses, faces.sunglasses, faces.hand_on_mouth])
def test_glasses_or_a_hand_on_the_mouth_cost_no_attention(scene):
    records = Call().play(4, scene)
    assert {record.status for record in records} == {"ok"}
    assert min(record.attention for record in records) > 0.8


def test_gaze_is_unknown_where_no_iris_shows():
    plain, clear, dark = (
        score_still(models().networks, scene(0)) for scene in (talker, faces.glasses, faces.sunglasses)
    )
    assert ("gaze_off_deg" in plain) == ("gaze_off_deg" in clear) == (models().networks.pack == "full")
    assert "gaze_off_deg" not in dark


@pytest.mark.parametrize("scene", [faces.hand_on_eyes, faces.hand_on_face])
def test_a_covered_face_makes_no_drop_and_is_found_again(scene):
    records = Call().play(7, scene)
    assert all(record.attention is None or record.attention > 0.75 for record in records)
    assert records[-1].status == "ok"


def test_a_recording_takes_back_what_was_scored_on_a_poster(tmp_path):
    table = analyze(faces.lone_poster, 23, tmp_path)
    assert set(table.status) == {"no_face"}
    assert "taken for a picture" in table.attrs["notes"][0]


def test_a_short_recording_of_a_poster_raises_the_doubt(tmp_path):
    assert "Check that it is a person" in analyze(faces.lone_poster, 7, tmp_path).attrs["notes"][0]


def test_the_person_beside_a_larger_poster_is_scored_and_not_frozen(tmp_path):
    table = analyze(faces.poster_beside, 6, tmp_path)
    assert list(table.status[-2:]) == ["ok", "ok"]
    assert table.face_width.max() < 0.1  # The poster's is twice that.


def test_a_small_face_is_picked_from_a_gallery():
    call = Call(must_pick=True)
    call.estimator.follow(Box(left=0.79, top=0.42, width=0.05, height=0.1))
    assert call.statuses(2, faces.gallery) == ["ok", "ok"]
    assert np.array(call.followed_x) == pytest.approx(0.81, abs=0.03)


def test_after_a_long_absence_the_person_is_scored_at_once_in_another_seat():
    assert Call().statuses(33, faces.absence(30)) == ["ok"] * 2 + ["no_face"] * 30 + ["ok"]
