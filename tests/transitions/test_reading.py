import numpy as np
import pytest

from engagecut.editors.transitions.ends import join_between
from engagecut.editors.transitions.reading import read_shots
from engagecut.editors.transitions.shots import part, whole
from engagecut.media.probe import probe
from tests.support.media import face_clip, write_video
from tests.transitions.corpus import MOVES, moving
from tests.transitions.footage import photo


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.ts", "mpeg2video")])
def test_each_shot_of_a_file_has_its_own_motion(tmp_path, name, codec):
    takes = [moving(photo(n), move, frames=50, size=(192, 108), rate=25) for n, move in enumerate(MOVES)]
    info = probe(write_video(tmp_path / name, (frame for take in takes for frame in take), codec=codec))
    readings = read_shots([part(info, range(at, at + 50), "") for at in range(0, 250, 50)])
    for reading, expected in zip(readings, MOVES.values(), strict=True):
        for motion in (reading.head.motion, reading.tail.motion):
            assert (motion.right, motion.down, motion.zoom) == pytest.approx(
                0.8 * np.array(expected), abs=0.3
            )


def test_a_jump_cut_is_told_from_a_new_scene_and_from_no_cut(tmp_path):
    info = probe(face_clip())
    other = whole(write_video(tmp_path / "one frame.mp4", moving(photo(1), "still", frames=1)))
    first, later, scene = read_shots([part(info, range(20), ""), part(info, range(60, 90), ""), other])
    assert 0.5 < join_between(first, later).same_picture < 0.9
    assert join_between(first, scene).same_picture < 0.2
    assert join_between(scene, scene).same_picture == 1
