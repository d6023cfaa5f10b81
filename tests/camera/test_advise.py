from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from engagecut.editors.camera import effect, looks
from engagecut.editors.camera.advise import advise
from engagecut.editors.contract import Finding, Suggestion
from engagecut.editors.export.files import write_timeline
from engagecut.editors.footage import measure_footage
from engagecut.editors.timeline.build import build_timeline
from engagecut.media.probe import probe
from tests.camera.scenes import decode, film, path, sift_views
from tests.support.media import portrait, write_video

SIZE = (320, 180)
DIP = Finding(kind="dip", start_frame=130, end_frame=160, evidence={})
PEAK = Finding(kind="peak", start_frame=22, end_frame=60, evidence={})


@pytest.fixture(scope="module")
def footage(tmp_path_factory, room):
    """At 10 frames a second: a pan of 9 s, then a static portrait of 14 s."""
    head = cv2.resize(
        np.pad(portrait(), ((60, 0), (250, 250), (0, 0)), "edge"), SIZE, interpolation=cv2.INTER_AREA
    )
    frames = [*film(room, path(SIZE, 90, pan=-0.6), SIZE), *[head] * 140]
    measured = measure_footage(
        probe(write_video(tmp_path_factory.mktemp("cut") / "cut.mp4", frames, rate=10))
    )
    return replace(measured, folder=tmp_path_factory.mktemp("looks"))


def test_a_dip_on_a_static_shot_gets_a_push_in_that_starts_and_ends_unseen(footage):
    ((dip, proposal),) = advise(footage, [DIP])
    assert dip == DIP and proposal.fit > 0.5 and "towards the face" in proposal.action
    assert proposal.start_frame <= DIP.start_frame and DIP.end_frame <= proposal.end_frame < 230
    _, scale, x, y = np.array(proposal.edit["keys"]).T
    assert scale[0] == scale[-1] == 1 and scale.max() == pytest.approx(1.25, abs=0.01)
    assert y[scale.argmax()] > 0.03  # The face is high in the frame, so the picture moves down.
    assert (np.abs([x, y]) <= (scale - 1) / 2 + 1e-4).all()


def test_a_dip_on_a_moving_shot_gets_nothing(footage):
    assert advise(footage, [Finding(kind="dip", start_frame=30, end_frame=60, evidence={})]) == []


def test_it_prefers_a_move_that_held_the_audience_and_looks_only_once(footage, monkeypatch):
    offers = advise(footage, [DIP, PEAK])
    assert "held the audience" in offers[0][1].action and "pans left" in offers[0][1].action
    monkeypatch.delattr(looks, "Reader")
    assert advise(footage, [DIP, PEAK]) == offers


def test_the_picture_does_what_the_keyframes_say(room):
    edit = {"keys": [[0, 1, 0, 0], [1, 1.4, 0.1, -0.1]]}
    frame = av.VideoFrame.from_ndarray(cv2.resize(room, SIZE), "rgb24").reformat(format="yuv420p")
    drawn = effect.build(edit, *SIZE, 11)(frame, 5)
    to_result = np.linalg.inv(sift_views([each.to_ndarray(format="gray") for each in (frame, drawn)])[1])
    centre = cv2.perspectiveTransform(np.array([[[159.5, 89.5]]]), to_result).ravel()
    assert centre == pytest.approx([159.5 + 16, 89.5 - 9], abs=0.5)
    assert np.sqrt(np.linalg.det(to_result[:2, :2] / to_result[2, 2])) == pytest.approx(1.2, abs=0.01)


def test_an_accepted_move_reaches_the_render_and_both_xml_formats(footage, tmp_path):
    ((_, proposal),) = advise(footage, [DIP])
    timeline = build_timeline(
        footage.media, [Suggestion(**proposal.model_dump(), id="a", rank=1, evidence={})]
    )
    for name in ("cut.xml", "cut.fcpxml"):
        write_timeline(timeline, tmp_path / name)
        assert (tmp_path / name).read_text().count("<keyframe") >= len(proposal.edit["keys"])
    write_timeline(timeline, tmp_path / "out.mp4")
    frames = decode(tmp_path / "out.mp4", "gray")
    views = sift_views([frames[100], frames[DIP.end_frame], frames[-1]])
    assert [1 / view[0, 0] for view in views[1:]] == pytest.approx([1.25, 1], abs=0.04)
