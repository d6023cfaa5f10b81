from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from engagecut.editors.transitions.catalog import CATALOG
from engagecut.editors.transitions.choices import frames_for, shortlist
from engagecut.editors.transitions.ends import Motion
from engagecut.editors.transitions.rules import explain, rank
from engagecut.editors.transitions.style import Style, find_style, save_style
from engagecut.errors import EngagecutError
from tests.transitions.corpus import STYLES
from tests.transitions.footage import join


def picks(joins, style):
    return [ranking[0] for ranking in rank(joins, STYLES[style])]


def lists(joins, style, fixed=None):
    return shortlist(joins, rank(joins, style), fixed or {}, lambda n, j: frames_for(n, j, 1, Fraction(25)))


@pytest.mark.parametrize(
    ("style", "special", "expected", "words"),
    [
        ("vlog", join(Motion(0.8, right=-0.8)), "left", "moving left"),
        ("vlog", join(Motion(0.8, right=0.8)), "right", "moving right"),
        ("influencer", join(Motion(0.3, zoom=-0.8)), "pull_out", "backing away"),
        ("nature", join(brightness=(0.7, 0.2)), "black_fade", "darker"),
        ("anime", join(brightness=(0.3, 0.8)), "white_flash", "brighter"),
        ("vlog", join(picture=0.7, colours=0.95, speech=True), "mix", "would jump"),
        ("influencer", join(Motion(0.3, zoom=0.3), speech=True), "cut", "Speech"),
        ("slideshow", join(picture=0.99, colours=1), "cut", "runs on"),
    ],
)
def test_the_shots_decide_and_the_reason_says_so(style, special, expected, words):
    assert picks([join(colours=0.9), special, join(colours=0.9)], style)[1] == expected
    assert words in explain(special, expected, style, STYLES[style])


def test_one_ordinary_join_gets_a_cut():
    assert {picks([join()], style)[0] for style in ("vlog", "nature", "anime")} == {"cut"}


@pytest.mark.parametrize("name", STYLES)
def test_a_long_sequence_keeps_to_the_style(name):
    random, style = np.random.default_rng(0), STYLES[name]
    joins = [join(Motion(0.3, *random.normal(0, 0.15, 3)), colours=random.random()) for _ in range(100)]
    counts = Counter(picks(joins, name))
    assert counts["cut"] == pytest.approx(100 * style.shares[0], abs=10)
    assert 2 <= len(set(counts) - {"cut"}) <= style.variety
    assert set(counts) <= set(style.weights)


def test_a_style_of_cuts_alone_still_offers_alternatives():
    (names,) = lists([join(picture=0.7, brightness=(0.9, 0.1))], Style(weights={"cut": 1}))
    assert names[0] == "cut" and len(set(names)) == 3


def test_flashes_stay_a_second_apart():
    joins, style = [join(length_s=(0.95, 0.95))] * 12, Style(weights={"white_flash": 1})
    flashing = [at for at, names in enumerate(lists(joins, style)) if CATALOG[names[0]].flashes]
    assert len(flashing) >= 3 and np.diff(flashing).min() >= 2
    with pytest.raises(EngagecutError, match="Joins 2 and 3 would flash"):
        lists(joins, style, {2: "white_flash", 3: "black_fade"})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"weights": {"swirl": 1}}', "'swirl' is not one of"),
        ('{"weights": {"cut": 0}}', "above 0"),
        ('{"weights": {"cut": 1}, "pase": 2}', "pase"),
        ('{"weights": ', "line 1"),
    ],
)
def test_a_wrong_style_file_names_its_fault(tmp_path, text, words):
    (tmp_path / "mine.json").write_text(text)
    with pytest.raises(EngagecutError, match=words):
        find_style("mine", tmp_path)


def test_a_saved_style_is_found_by_name(tmp_path):
    style = Style(weights={"cut": 1, "cube": 2})
    save_style(style, "Café tour", tmp_path)
    assert find_style("café tour", tmp_path) == style
    for name in ("vlog", "a/b", ""):
        with pytest.raises(EngagecutError, match="name"):
            save_style(style, name, tmp_path)
