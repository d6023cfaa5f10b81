import numpy as np
import pytest

from engagecut.records import Box
from tests.face.scenes import Call, layout, poster, swaying, talker

LEFT_FACE = Box(left=0.15, top=0.25, width=0.2, height=0.35)


def side_by_side(tick):
    return layout((talker(tick), 0, 40, 256), (swaying(tick), 320, 40, 256))


def alone(tick):
    return layout((talker(tick), 0, 40, 256))


@pytest.fixture
def picked():
    call = Call(must_pick=True)
    call.estimator.follow(LEFT_FACE)
    assert call.statuses(2, side_by_side) == ["ok", "ok"]
    return call


def test_several_faces_are_unknown_until_one_is_picked():
    call = Call(must_pick=True)
    assert call.statuses(1, side_by_side) == ["no_face"]
    assert len(call.estimator.faces) == 2
    assert call.statuses(1, alone) == ["no_face"]  # Whoever remains may be the clinician.
    call.estimator.follow(LEFT_FACE)
    assert call.statuses(1, side_by_side) == ["ok"]


def test_the_pick_follows_a_swap_of_tiles_and_a_change_of_size(picked):
    swapped = picked.statuses(2, lambda t: layout((swaying(t), 0, 40, 256), (talker(t), 320, 40, 256)))
    assert swapped == ["ok", "ok"]
    assert min(picked.followed_x) > 0.5
    small = picked.statuses(2, lambda t: layout((swaying(t), 0, 0, 360), (talker(t), 480, 0, 120)))
    assert small[-1] == "ok"
    assert min(picked.followed_x) > 0.75


def test_the_clinician_is_not_scored_in_the_participants_place(picked):
    records = picked.play(12, lambda tick: layout((swaying(tick), 0, 40, 256)))
    assert {(record.status, record.score) for record in records} == {("no_face", None)}
    assert picked.statuses(2, side_by_side)[-1] == "ok"
    assert max(picked.followed_x) < 0.5


def test_a_speaker_view_does_not_score_someone_who_was_never_beside_them():
    call = Call(must_pick=True)
    call.estimator.follow(LEFT_FACE)
    assert call.statuses(1, alone) == ["ok"]
    assert call.statuses(2, lambda tick: layout((swaying(tick), 10, 60, 256))) == ["no_face"] * 2
    assert call.statuses(2, alone)[-1] == "ok"


def test_a_pick_on_no_face_scores_nobody():
    call = Call(must_pick=True)
    call.estimator.follow(Box(left=0.85, top=0.8, width=0.1, height=0.1))
    assert call.statuses(1, alone) == ["no_face"]


def test_a_larger_passer_by_does_not_take_over_even_once_alone():
    call = Call()
    call.play(2, lambda tick: layout((talker(tick), 0, 100, 160)))
    call.play(3, lambda tick: layout((talker(tick), 0, 100, 160), (swaying(tick), 200, 0, 360)))
    assert len(call.followed_x) == 15
    assert max(call.followed_x) < 0.3
    assert call.statuses(2, lambda tick: layout((swaying(tick), 200, 0, 360))) == ["no_face"] * 2


def test_a_larger_poster_gives_way_to_the_person_and_never_returns():
    call = Call()
    call.play(4, lambda tick: layout((talker(tick), 0, 100, 160), (poster(), 200, 0, 360)))
    assert call.followed_x[0] > 0.4
    assert call.followed_x[-1] < 0.3
    assert set(call.statuses(12, lambda _: layout((poster(), 200, 0, 360)))) == {"no_face"}


def test_a_lone_poster_in_a_noisy_camera_stops_being_scored():
    random = np.random.default_rng(0)
    still = poster().astype(np.int16)
    records = Call().play(
        22, lambda t: (still + random.integers(-6, 7) + 8 * (t % 2)).clip(0, 255).astype(np.uint8)
    )
    assert [records[1].status, records[-1].status] == ["ok", "no_face"]


def test_a_frozen_tile_is_not_a_bored_person(picked):
    records = picked.play(2, lambda tick: layout((talker(9), 0, 40, 256), (swaying(tick), 320, 40, 256)))
    assert (records[-1].status, records[-1].score) == ("frozen", None)


def test_a_second_tile_of_the_participant_does_not_make_them_a_stranger():
    call = Call(must_pick=True)
    call.estimator.follow(LEFT_FACE)
    call.play(3, lambda tick: layout((talker(tick), 0, 40, 256), (talker(tick), 320, 40, 256)))
    assert len(call.followed_x) == 15


def test_a_camera_that_changes_its_resolution_keeps_its_score():
    call = Call()
    call.play(1, talker)
    assert [record.coverage for record in call.play(1, lambda tick: talker(tick)[::2, ::2])] == [1]


def test_where_nobody_was_picked_a_newcomer_who_stays_is_followed():
    call = Call()
    call.play(2, alone)
    statuses = call.statuses(13, lambda tick: layout((swaying(tick), 320, 40, 256)))
    assert set(statuses[:9]) == {"no_face"}
    assert statuses[-1] == "ok"
