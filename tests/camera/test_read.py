from dataclasses import replace
from fractions import Fraction

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engagecut.editors.camera.geometry import PAN, ZOOM
from engagecut.editors.camera.move import load_move, save_move
from engagecut.editors.camera.presets import preset
from engagecut.editors.camera.read import read_camera_move
from engagecut.editors.camera.shots import moves_by_shot
from engagecut.editors.camera.solve import Lens
from engagecut.editors.camera.words import describe, swings
from engagecut.errors import EngagecutError
from tests.camera.scenes import KNOWN, SIZE, corner_error, film, path, pixel_views
from tests.support.media import edited_clip, write_video


def shots(frames, fov_deg=None):
    grays = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames)
    return list(moves_by_shot(grays, Fraction(25), Lens(fov_deg)))


def test_it_follows_the_background_past_a_large_subject(reference):
    move = read_camera_move(reference)
    assert corner_error(pixel_views(move, SIZE), KNOWN, SIZE) < 0.005
    assert {swing.verb for swing in swings(move)} >= {"pans right", "pushes in"}
    assert move.notes == () and not move.parallax


def test_it_bridges_blur_a_flash_and_a_change_of_exposure(room):
    frames = list(film(room, KNOWN, SIZE))
    frames[8:12] = [cv2.blur(frame, (25, 3)) for frame in frames[8:12]]
    frames[17] = np.full_like(frames[17], 255)
    frames[22:] = [cv2.convertScaleAbs(frame, alpha=0.6) for frame in frames[22:]]
    (move,) = shots(frames)
    assert corner_error(pixel_views(move, SIZE), KNOWN, SIZE) < 0.01


def test_black_bars_are_not_part_of_the_picture(room):
    (move,) = shots(np.pad(frame, ((0, 0), (200, 200), (0, 0))) for frame in film(room, KNOWN[:12], SIZE))
    assert corner_error(pixel_views(move, SIZE), KNOWN[:12], SIZE) < 0.005


def test_shake_is_a_part_of_its_own(room):
    (move,) = shots(film(room, path(SIZE, 50, pan=-0.2, shake=0.006), SIZE))
    assert describe(move, amounts=False) == "pans left, with handheld shake"
    steady, shaky = (move.track(50, move.rate, move.aspect, shake)[:, PAN] for shake in (False, True))
    assert np.abs(np.diff(steady, 2)).max() < np.abs(np.diff(shaky, 2)).max() / 8
    assert steady[-1] == pytest.approx(-0.2, abs=0.012)


def test_a_jump_cut_within_one_scene_ends_the_shot(room):
    views = path(SIZE, 30, pan=0.1)
    views[15:] = views[15:] @ path(SIZE, 2, zoom=1.25)[1]
    assert [(move.start_frame, len(move.path)) for move in shots(film(room, views, SIZE))] == [
        (0, 15),
        (15, 15),
    ]


def test_of_several_shots_it_names_the_first_that_moves():
    move = read_camera_move(edited_clip(), end_s=3.7)
    assert (move.start_frame, len(move.path)) == (30, 46)
    assert "shot 2, from 1.20 to 3.04 s" in move.notes[0]


def test_in_a_scene_with_depth_it_tells_turning_from_travelling(room):
    """Inside a papered box, the camera walks forwards and to the left while it turns 12 degrees right."""
    focal = SIZE[0] / 2 / np.tan(np.radians(40))
    x, y = np.meshgrid(*((np.arange(side) - (side - 1) / 2) / focal for side in SIZE))
    frames = []
    for share in np.linspace(0, 1, 20):
        rays = (
            np.dstack([x, y, np.ones_like(x)])
            @ Rotation.from_euler("y", 12 * share, degrees=True).as_matrix().T
        )
        place = share * np.array([-0.7, 0, 1.2])
        hit = place + rays * ((np.sign(rays) * [1.8, 1.1, 5] - place) / rays).min(axis=2, keepdims=True)
        paper = hit[..., :2] * (1 + (5 - hit[..., 2:]) / 3)
        frames.append(
            cv2.remap(
                room, (paper * 90 + 300).astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
            )
        )
    (move,) = shots(frames, fov_deg=80)
    assert move.turn_deg == pytest.approx((0, 12, 0), abs=1)
    assert {swing.verb for swing in swings(move)} == {"pans right", "trucks left", "dollies forward"}


def test_no_motion_and_no_texture_are_refused(tmp_path, room, cat):
    fixed = write_video(tmp_path / "fixed.mp4", film(room, path(SIZE, 20), SIZE, cat))
    with pytest.raises(EngagecutError, match=r"no camera motion in shot 1, from 0\.00 to 0\.80 s"):
        read_camera_move(fixed)
    grain = np.random.default_rng(0).normal(120, 4, (10, 216, 384, 1))
    wall = write_video(tmp_path / "wall.mp4", np.uint8(grain).repeat(3, axis=3))
    with pytest.raises(EngagecutError, match="too little texture"):
        read_camera_move(wall)


def test_a_saved_move_is_the_same_move_and_a_broken_one_is_refused(tmp_path, reference):
    move, saved = read_camera_move(reference), tmp_path / "move.json"
    save_move(move, saved)
    assert np.allclose(load_move(saved).path, move.path, atol=1e-6)
    for text in (
        "[" * 100_000,
        saved.read_text()[:-40],
    ):
        (tmp_path / "bad.json").write_text(text)
        with pytest.raises(EngagecutError, match="not a saved camera move"):
            read_camera_move(tmp_path / "bad.json")


def test_a_pan_that_turns_back_during_a_zoom_is_told_in_order():
    move = preset("push-in")
    track, done = np.zeros_like(move.path), np.linspace(0, 1, len(move.path))
    track[:, PAN], track[:, ZOOM] = np.interp(done, [0, 0.5, 1], [0, 0.32, 0.17]), 0.3 * done
    assert describe(replace(move, path=track), amounts=False) == "pans right and pushes in, then pans left"
