from dataclasses import replace

import numpy as np
import pytest

from engagecut.editors.contract import Finding, Proposal
from engagecut.editors.footage import measure_footage
from engagecut.editors.timeline.build import build_timeline
from engagecut.editors.transitions.advise import advise, after_trim
from engagecut.media.probe import probe
from tests.support.media import write_video
from tests.transitions.corpus import moving
from tests.transitions.footage import photo


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """Three shots of 100 frames: an ordinary cut, and then a plunge into darkness."""
    takes = [(1, "left", 1), (2, "right", 0.9), (0, "still", 0.15)]
    frames = (f for n, move, gain in takes for f in moving(photo(n), move, gain, frames=100, rate=100))
    found = measure_footage(probe(write_video(tmp_path_factory.mktemp("advise") / "cut.mp4", frames)))
    assert [shot.start for shot in found.shots] == [0, 100, 200]
    return found


def dip(start, end, kind="dip"):
    return Finding(kind=kind, start_frame=start, end_frame=end, evidence={})


def trim(start, end):
    return Proposal(kind="trim", start_frame=start, end_frame=end, cause="", action="", fit=0)


def test_only_a_jarring_join_in_a_dip_gets_a_transition(footage):
    assert advise(footage, [dip(90, 140), dip(190, 260, "peak")]) == []
    ((_, proposal),) = advise(footage, [dip(210, 260)])
    assert (proposal.edit["transition"], proposal.edit["at_frame"]) == ("black_fade", 200)
    assert "darker" in proposal.cause and proposal.fit >= 0.5
    assert build_timeline(footage.media, [proposal]).duration().value == 300


@pytest.mark.parametrize("frames", [(120, 215), (195, 300)], ids=["late in the dip", "a long dip"])
def test_a_join_that_cannot_explain_its_dip_ranks_below_the_trim(footage, frames):
    ((_, proposal),) = advise(footage, [dip(*frames)])
    assert proposal.fit < 0.5


@pytest.mark.parametrize(("cast", "jumps"), [((0, 0), True), ((14, -9), False)])
def test_a_like_layout_is_a_jump_cut_only_in_like_colours(footage, cast, jumps):
    colour, motion = np.tile(np.float32([60, 0, 0]), (300, 1)), np.full(300, 0.002)
    colour[100:, 1:], motion[100] = cast, 0.11
    alike = replace(footage, colour=colour, motion=motion, contrast=np.full(300, 20.0))
    assert ["jumps" in proposal.cause for _, proposal in advise(alike, [dip(100, 150)])] == [True] * jumps


def test_a_trim_inside_a_shot_gets_a_short_dissolve(footage):
    proposal = after_trim(footage, trim(30, 60))
    assert proposal.edit["transition"] == "mix" and 4 <= proposal.edit["frames"] <= 8
    timeline = build_timeline(footage.media, [trim(30, 60), proposal])
    lengths = [item.duration().value for item in timeline.video_tracks()[0]]
    assert lengths == [30, proposal.edit["frames"], 240]


@pytest.mark.parametrize("frames", [(0, 40), (250, 300), (100, 200), (230, 260)])
def test_other_trims_leave_no_jump(footage, frames):
    assert after_trim(footage, trim(*frames)) is None
