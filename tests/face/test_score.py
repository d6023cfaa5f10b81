import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engagecut.models.face import gestures
from engagecut.models.score.fusion import Scorer, add_words
from engagecut.models.voice.cues import VoiceSecond
from engagecut.records import REASONS, Options, Second

CALM = {
    "yaw_deg": 0, "pitch_deg": 0, "gaze_x_deg": 0, "eye_open": 0.3, "mouth_open": 0, "smile": 0, "brow": 0.26,
    "expression": 0, "nod": 0, "head_motion_dps": 2, "face_width": 0.3,
}  # fmt: skip
DEAF, LISTENING = VoiceSecond(), VoiceSecond(0.9, 0, 0.9)
SPEAKING = VoiceSecond(0.9, 0.9, 0, cues={"liveliness": 0.5})


def last(change=None, voice=DEAF, seconds=1, **options):
    """The last of some seconds with this change, after twenty calm ones."""
    scorer = Scorer(Options(**options))
    for _ in range(20):
        scorer.score(CALM, DEAF)
    return [scorer.score(CALM | (change or {}), voice) for _ in range(seconds)][-1]


@pytest.mark.parametrize(
    ("change", "reason", "fall"),
    [
        ({"yaw_deg": 40}, "head_turned", 0.4),
        ({"yaw_deg": -40}, "head_turned", 0.4),
        ({"pitch_deg": -30}, "head_down", 0.4),
        ({"pitch_deg": 38}, "head_up", 0.4),
        ({"gaze_x_deg": 22}, "gaze_away", 0.25),
        ({"eye_open": 0.15}, "gaze_away", 0.2),
        ({"eye_open": 0.02}, "eyes_closed", 0.6),
        ({"mouth_open": 0.5}, "yawn", 0.3),
        ({"head_motion_dps": 90}, "restless", 0.15),
    ],
)
def test_each_cue_alone_lowers_the_score_and_is_named(change, reason, fall):
    scored = last(change)
    assert scored["score"] < last()["score"] - fall
    assert scored["reasons"][0] == reason


@pytest.mark.parametrize(
    ("cues", "reason"), [({"waiting_s": 8}, "unresponsive"), ({"liveliness": 0.1}, "quiet_voice")]
)
def test_each_voice_cue_alone_lowers_the_score_and_is_named(cues, reason):
    scored = last(voice=VoiceSecond(0, 0, 0, cues=cues))
    assert scored["score"] < last()["score"] - 0.08
    assert scored["reasons"] == (reason,)


@pytest.mark.parametrize(
    ("change", "voice", "reason"),
    [
        ({"nod": 1}, DEAF, "nodding"),
        ({"smile": 1}, DEAF, "smiling"),
        ({"expression": 0.8}, DEAF, "expressive"),
        ({}, VoiceSecond(1, 1, 0, cues={"liveliness": 0.95}), "lively_voice"),
    ],
)
def test_each_sign_of_taking_part_raises_the_score(change, voice, reason):
    scored = last(change, voice, seconds=3, affect=True)
    assert scored["score"] > last(affect=True)["score"] + 0.04
    assert scored["reasons"] == (reason,)


def test_looking_away_counts_only_while_they_are_not_the_one_speaking():
    assert last({"yaw_deg": 40}, SPEAKING)["score"] == pytest.approx(last()["score"], abs=0.01)
    assert last({"yaw_deg": 40}, LISTENING)["score"] == last({"yaw_deg": 40})["score"] < 0.4


def test_eyes_that_stay_on_the_screen_make_up_for_a_turned_head():
    assert last({"yaw_deg": 28, "gaze_x_deg": -24})["score"] > 0.85


def test_half_a_second_of_looking_away_costs_half():
    ahead, away = {"yaw_deg": 0}, {"yaw_deg": 60}
    scores = [
        Scorer(Options()).score(CALM, DEAF, 1, pair)["score"] for pair in ([ahead], [ahead, away], [away])
    ]
    assert scores[1] == pytest.approx((scores[0] + scores[2]) / 2, abs=0.01)


def test_crying_is_high_affect_and_never_a_drop():
    crying = {"eye_open": 0.02, "pitch_deg": -25, "expression": 0.8}
    assert last(crying, affect=True)["affect"] > 0.7
    plain = last(crying)
    assert plain["score"] > 0.8
    assert plain["affect"] is None
    assert "expression" not in plain["cues"]


@pytest.mark.parametrize("away", [{"yaw_deg": 45}, {"gaze_x_deg": 30}])
def test_affect_does_not_hide_looking_away(away):
    assert last(away | {"smile": 1, "expression": 1}, affect=True)["score"] < 0.6


def test_a_still_face_is_no_drop_and_affect_off_does_not_enter_the_score():
    assert last(seconds=300, affect=True)["score"] == last({"smile": 1})["score"] > 0.85


def test_gaze_can_be_switched_off():
    scored = last({"gaze_x_deg": 25}, gaze=False)
    assert scored["score"] > 0.85
    assert not any("gaze" in name for name in scored["cues"])


def test_a_missing_modality_widens_the_uncertainty_and_leaves_the_score():
    both, face_only = last(voice=SPEAKING), last()
    assert both["score"] == pytest.approx(face_only["score"], abs=0.005)
    assert both["uncertainty"] < face_only["uncertainty"]
    scorer = Scorer(Options())
    seen = [scorer.score(CALM, LISTENING) for _ in range(90)][-1]
    unseen = scorer.score({}, LISTENING)
    assert unseen["score"] == pytest.approx(seen["score"], abs=0.01)
    assert unseen["uncertainty"] > 2 * seen["uncertainty"]


def test_a_camera_off_to_the_side_becomes_the_resting_pose():
    scorer = Scorer(Options())
    scores = [scorer.score(CALM | {"yaw_deg": 24}, DEAF)["score"] for _ in range(15)]
    assert scores[0] > 0.7
    assert scores[-1] > 0.86
    assert scorer.score(CALM | {"yaw_deg": -15}, DEAF)["score"] < 0.4


@pytest.mark.parametrize("calm_s", [0, 60])
def test_five_minutes_on_a_phone_do_not_become_the_baseline(calm_s):
    scorer, phone = Scorer(Options()), CALM | {"pitch_deg": -22, "eye_open": 0.14}
    scores = [scorer.score(cues, DEAF)["score"] for cues in [CALM] * calm_s + [phone] * 300 + [CALM]]
    assert scores[-2] == scores[calm_s] < 0.6
    assert scores[-1] > 0.85


def test_narrow_eyes_do_not_count_against_their_owner():
    assert Scorer(Options()).score(CALM | {"eye_open": 0.17}, DEAF)["score"] > 0.85


def test_words_add_evidence_and_their_absence_changes_nothing():
    second = Second(second=0, status="ok", **last(affect=True))
    assert add_words(second) == second
    for cue in ({"backchannel": 1}, {"question": 1}, {"sentiment": -0.9}):
        revised = add_words(second.model_copy(update={"cues": cue}))
        assert revised.score > second.score
        assert revised.uncertainty < second.uncertainty


angles, shares = st.floats(-90, 90), st.floats(0, 1)
faces = st.fixed_dictionaries(
    dict.fromkeys(("yaw_deg", "pitch_deg", "gaze_x_deg"), angles)
    | dict.fromkeys(("eye_open", "mouth_open", "smile", "brow", "nod"), shares)
)


@given(st.lists(faces, min_size=1, max_size=4), st.booleans())
def test_every_score_is_in_range_and_every_drop_has_a_reason(seconds, affect):
    scorer = Scorer(Options(affect=affect))
    for cues in seconds:
        second = Second(second=0, status="ok", **scorer.score(cues, DEAF))
        assert second.score >= second.attention
        assert set(second.reasons) <= set(REASONS)
        assert second.score > 0.65 or second.reasons


def test_blinks_are_counted_only_where_the_sampling_can_resolve_them():
    times_s = np.arange(30) / 15
    opening = np.where(np.isin(np.arange(30), [5, 18, 19, 25]), 0.05, 0.3)
    assert gestures.blinks(times_s, opening, 1) == 2
    assert gestures.blinks(times_s, np.where(times_s > 1.2, 0.05, 0.3), 1) == 0
    assert gestures.blinks(times_s[::3], opening[::3], 1) is None


def test_a_nod_is_a_quick_dip_and_not_a_shake_or_a_look_down():
    times_s = np.arange(30) / 15
    wave, still = 4 * np.sin(2 * np.pi * 2 * times_s), np.zeros(30)
    assert gestures.nods(times_s, wave, still, 1) == 2
    assert gestures.nods(times_s, wave, 3 * wave, 1) == 0
    assert gestures.nods(times_s, -20.0 * (times_s > 1.2), still, 1) == 0


def test_affect_is_unknown_where_nothing_was_seen_or_heard():
    scorer = Scorer(Options(affect=True))
    assert scorer.score({}, LISTENING)["affect"] is None
    assert scorer.score({}, SPEAKING)["affect"] == 0
