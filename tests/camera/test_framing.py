from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engagecut.editors.camera import geometry
from engagecut.editors.camera.framing import Stage, frame_move, keep_in_view
from engagecut.editors.camera.move import split_shake
from engagecut.editors.camera.presets import preset
from engagecut.records import Box

sizes = st.tuples(st.integers(64, 4000), st.integers(64, 4000))
shares = st.floats(0.05, 0.65)


@settings(max_examples=150)
@given(sizes, sizes, st.none() | st.tuples(shares, shares), st.integers(0, 1000), st.floats(0, 3))
def test_no_border_shows_and_faces_stay_in_view(source, output, face_at, seed, reach):
    track = np.zeros((20, geometry.CHANNELS))
    track[1:, :6] = np.random.default_rng(seed).normal(0, 0.03 * reach, (19, 6)).cumsum(axis=0)
    face = face_at and Box(left=face_at[0], top=face_at[1], width=0.15, height=0.25)
    stage = Stage(source, output, keep_in_view([face] if face else []))
    framing = frame_move(track, stage)
    if framing is None:
        assert face
        return
    to_source, corners = framing.placement @ framing.views, geometry.corners(output[0] / output[1])
    seen = geometry.project(to_source, corners) + 0.5
    assert (seen > -1e-3).all() and (seen < np.array(source) + 1e-3).all()
    assert framing.enlargement <= max(2, 1.1 * stage.cover) + 1e-6
    if face:
        box = np.add(face_at, [[0, 0], [0.15, 0], [0.15, 0.25], [0, 0.25]]) * source - 0.5
        assert (np.abs(geometry.project(np.linalg.inv(to_source), box)) < corners[2]).all()


def test_a_pan_is_softened_only_past_twofold_enlargement():
    def strength(pan, source):
        track = np.zeros((10, geometry.CHANNELS))
        track[:, geometry.PAN] = np.linspace(0, pan, 10)
        return frame_move(track, Stage(source, (640, 360))).strength

    assert strength(0.99, (640, 360)) == strength(2, (1280, 720)) == 1
    assert 0.49 < strength(2, (640, 360)) <= 0.5


def test_a_long_turn_stays_finite_and_a_long_track_splits_without_seams():
    track = np.zeros((3000, geometry.CHANNELS))
    track[:, geometry.PAN] = np.linspace(0, 20, 3000)
    track[:, geometry.KEYSTONE_X] = -track[:, geometry.PAN]
    assert 0 < frame_move(track, Stage((4000, 2250), (1920, 1080))).strength < 0.1
    assert np.abs(split_shake(track, Fraction(30))[1]).max() < 1e-4


def test_a_punch_in_is_not_taken_for_shake():
    punch = preset("punch-in")
    path, shake = split_shake(punch.path, punch.rate)
    assert np.abs(shake).max() < 0.1 * np.ptp(path)
