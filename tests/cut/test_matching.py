import numpy as np
import pytest

from engagecut.editors.footage import measure_footage
from engagecut.editors.matching import shared_material
from engagecut.media.probe import probe
from tests.support.media import write_video

RATE, SOUND_RATE = 25, 8000


def scene(seed, seconds):
    """A picture and a noise whose brightness and loudness wander."""
    rng = np.random.default_rng(seed)
    lights, levels = rng.integers(80, 140, seconds * RATE), rng.uniform(0.02, 0.3, seconds * RATE)
    sound = rng.normal(size=(len(levels), SOUND_RATE // RATE)) * levels[:, None]
    return np.ones((1, 16, 16, 3), np.uint8) * lights.astype(np.uint8)[:, None, None, None], sound


def footage(path, frames, sound):
    sound = None if sound is None else sound.ravel()
    return measure_footage(probe(write_video(path, frames, RATE, sound, SOUND_RATE)))


@pytest.mark.parametrize("stays", ["picture", "sound"])
def test_moved_material_is_found_by_picture_or_by_sound_and_new_material_is_not(tmp_path, stays):
    old, foreign = scene(0, 24), scene(1, 24)
    order = np.r_[355:600, 600:725, 0:200]
    frames, sound = (np.concatenate(pair)[order] for pair in zip(old, foreign, strict=True))
    changed = (frames // 2 + 20, None) if stays == "picture" else (foreign[0][: len(frames)], sound / 2)
    pieces = shared_material(footage(tmp_path / "old.mp4", *old), footage(tmp_path / "new.mp4", *changed))
    assert [piece.first_s - piece.second_s for piece in pieces] == pytest.approx([14.2, -14.8])
    for piece, (start_s, end_s) in zip(pieces, [(0, 9.8), (14.8, 22.8)], strict=True):
        assert (
            start_s <= piece.second_s < start_s + 1.5
            and end_s - 1.5 < piece.second_s + piece.length_s <= end_s
        )


def test_unrelated_and_still_videos_share_nothing(tmp_path):
    first, second = (footage(tmp_path / f"{seed}.mp4", *scene(seed, 10)) for seed in (2, 3))
    still = footage(tmp_path / "still.mp4", np.full((250, 16, 16, 3), 90, np.uint8), None)
    assert shared_material(first, second) == shared_material(still, still) == []
