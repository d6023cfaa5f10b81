from functools import cache
from itertools import combinations

import av
import numpy as np
import pytest

from engagecut.editors.transitions.catalog import CATALOG, NAMES
from engagecut.editors.transitions.effect import build
from tests.transitions.footage import most_flashes_in_a_second, photo

EFFECTS = NAMES[1:]
SIZE = (160, 90)


def frame(rgb, size=SIZE):
    return av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(*size, "yuv420p")


def flat(level, size=SIZE):
    return frame(np.full((8, 8, 3), level, np.uint8), size)


def drawn(name, a, b, frames):
    blend = build(name, a.width, a.height, frames)
    return np.array([blend(a, b, number).to_ndarray() for number in range(frames)], float)


@cache
def on_photos(name):
    a, b = frame(photo(0)), frame(photo(1))
    before = a.to_ndarray().copy(), b.to_ndarray().copy()
    frames = drawn(name, a, b, 40)
    assert (a.to_ndarray() == before[0]).all() and (b.to_ndarray() == before[1]).all()
    return before[0], frames, before[1]


def test_there_are_thirty():
    assert len(EFFECTS) == 30


@pytest.mark.parametrize("name", EFFECTS)
def test_leaves_the_first_clip_and_reaches_the_second_at_rest(name):
    first, frames, second = on_photos(name)
    steps = np.abs(np.diff([first, *frames, second], axis=0)).mean((1, 2))
    assert max(steps[0], steps[-1]) < min(np.abs(second - first.astype(float)).mean() / 8, steps.max() / 3)
    assert min(np.abs(frames[20] - clip).mean() for clip in (first, second)) > 8


def test_no_two_look_alike():
    for one, other in combinations(EFFECTS, 2):
        assert np.abs(on_photos(one)[1] - on_photos(other)[1]).mean((1, 2)).max() > 6, (one, other)


@pytest.mark.parametrize("name", EFFECTS)
def test_flashes_once_at_most_and_keeps_legal_levels(name):
    for levels in ((0, 255), (255, 0), (110, 110)):
        luma = drawn(name, *map(flat, levels), 12)[:, : SIZE[1]]
        assert most_flashes_in_a_second(luma.mean((1, 2)), 24) <= 1
        assert luma.max() <= 236 and luma.min() >= (15 if name != "turn_page" else 5)


@pytest.mark.parametrize("name", [n for n in EFFECTS if CATALOG[n].family in ("slide", "zoom", "shape")])
def test_shows_nothing_but_the_clips(name):
    assert np.ptp(drawn(name, flat(128), flat(128), 9)[:, : SIZE[1]]) <= 2


@pytest.mark.parametrize("name", ["left", "right"])
def test_a_push_has_one_straight_edge(name):
    for picture in drawn(name, flat(0), flat(255), 9)[:, : SIZE[1]]:
        assert (picture == picture[0]).all()
        assert np.count_nonzero(np.diff(picture[0])) <= 1


@pytest.mark.parametrize("size", [(16, 16), (54, 98), (402, 6)])
def test_any_even_size_and_the_shortest_length(size):
    for name in EFFECTS:
        assert drawn(name, flat(40, size), flat(200, size), 2).shape == (2, size[1] * 3 // 2, size[0])
