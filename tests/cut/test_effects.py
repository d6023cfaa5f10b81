"""The other editors' effects reach the render and each timeline, alone and together."""

import json
from xml.etree import ElementTree

import cv2
import numpy as np
import opentimelineio as otio
import pytest

from engagecut.editors.export.project import export_edits
from engagecut.editors.timeline.combine import combine, without_clashes
from engagecut.errors import EngagecutError
from engagecut.media.probe import probe
from tests.cut.numbered import (
    HEIGHT,
    PAL,
    WIDTH,
    number_in,
    picture,
    pictures_in,
    sound_error,
    sound_in,
    suggestion,
    trims,
    write_numbered,
)  # fmt: skip
from tests.cut.readback import TIMELINES, frames_on, read_timeline, seconds

ORIGIN = 90000
BRIGHTER = {"version": 1, "operations": [{"op": "exposure", "stops": 0.7}]}
CURVED = {"version": 1, "operations": [{"op": "shadows", "amount": 0.8}, {"op": "vignette", "amount": 0.3}]}
PUSH = {"keys": [[0, 1, 0, 0], [1, 1.5, 0.1, -0.2]]}


@pytest.fixture(scope="module")
def info(tmp_path_factory):
    return probe(write_numbered(tmp_path_factory.mktemp("effects") / "talk.mp4", 100, timecode="01:00:00:00"))


def switch(at, name="mix", frames=8, **more):
    return suggestion(
        "transition", at, at + 1, {"transition": name, "frames": frames, "at_frame": at, **more}
    )


def dark_cell(rgb):
    return rgb[40, 84, 1].item()


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_grade_changes_its_frames_and_no_others(tmp_path, rotation):
    info = probe(write_numbered(tmp_path / "source.mp4", 100, rotation=rotation))
    edits = [suggestion("grade", 30, 60, BRIGHTER), *trims((10, 20), (40, 45))]
    pictures = pictures_in(export_edits(info, edits, tmp_path / "cut.mp4").path)
    assert [number_in(rgb) for rgb in pictures if dark_cell(rgb) > 46] == [*range(30, 40), *range(45, 60)]
    assert len(pictures) == 85


def test_a_grade_is_a_cdl_where_the_format_has_one_and_a_lut_elsewhere(info, tmp_path):
    for suffix in TIMELINES:
        done = export_edits(info, [suggestion("grade", 30, 60, BRIGHTER)], tmp_path / f"cut{suffix}")
        clips = list(read_timeline(done.path, PAL).video_tracks()[0].find_clips())
        assert [clip.source_range.start_time.value - ORIGIN for clip in clips] == [0, 30, 60]
        if suffix in (".otio", ".edl"):
            assert ["cdl" in clip.metadata for clip in clips] == [False, True, False]
            assert clips[1].metadata["cdl"]["asc_sop"]["slope"][0] > 1.1
            assert not done.side_files and not done.notes
        else:
            lut = tmp_path / f"cut{suffix}.grade-1.cube"
            assert lut in done.side_files and "LUT_3D_SIZE" in lut.read_text()
            assert lut.name in done.notes[0] and lut.name in done.path.read_text()


@pytest.mark.parametrize("suffix", TIMELINES)
def test_what_no_format_carries_is_a_marker_a_note_and_a_side_file(info, tmp_path, suffix):
    done = export_edits(
        info, [*trims((0, 10)), suggestion("grade", 30, 60, CURVED)], tmp_path / f"cut{suffix}"
    )
    timeline = read_timeline(done.path, PAL)
    markers = [marker for item in (timeline.tracks, *timeline.find_clips()) for marker in item.markers]
    assert any(".cube" in marker.name and "vignette" in marker.name for marker in markers)
    assert done.notes[0].startswith("01:00:00:20")
    (entry,) = json.loads((tmp_path / f"cut{suffix}.edits.json").read_text())["edits"]
    assert (entry["start_frame"], entry["end_frame"], entry["edit"]) == (20, 50, CURVED)
    assert (tmp_path / entry["files"][0]).is_file()


def premiere_poses(path):
    for item in ElementTree.parse(path).iterfind(".//video/track/clipitem[filter]"):
        scales, centres = (
            item.findall(f".//parameter[parameterid='{n}']/keyframe") for n in ("scale", "center")
        )
        for scale, centre in zip(scales, centres, strict=True):
            at = int(scale.findtext("when")) - int(item.findtext("in")) + int(item.findtext("start"))
            x, y = (
                float(centre.findtext("value/horiz")) * WIDTH,
                float(centre.findtext("value/vert")) * HEIGHT,
            )
            yield at, float(scale.findtext("value")) / 100, x, y


def fcpxml_poses(path):
    for item in ElementTree.parse(path).iterfind(".//asset-clip[adjust-transform]"):
        scales, places = (item.findall(f".//param[@name='{n}']//keyframe") for n in ("scale", "position"))
        for scale, place in zip(scales, places, strict=True):
            at = (seconds(scale.get("time")) - seconds(item.get("start")) + seconds(item.get("offset"))) * PAL
            x, y = (float(value) * HEIGHT / 100 for value in place.get("value").split())
            yield int(at) - ORIGIN, float(scale.get("value").split()[0]), x, -y


@pytest.mark.parametrize(("suffix", "poses_in"), [(".xml", premiere_poses), (".fcpxml", fcpxml_poses)])
def test_camera_keyframes_give_the_rendered_picture_across_a_trim(info, tmp_path, suffix, poses_in):
    edits = [suggestion("camera", 20, 80, PUSH), *trims((40, 50))]
    rendered = pictures_in(export_edits(info, edits, tmp_path / "cut.mp4").path)
    done = export_edits(info, edits, tmp_path / f"cut{suffix}")
    poses = list(poses_in(done.path))
    assert [pose[0] for pose in poses] == [20, 39, 40, 69] and not done.notes
    assert poses[2][1] - poses[1][1] == pytest.approx(0.5 / 49, abs=1e-4)
    for at, scale, x, y in poses:
        move = cv2.getRotationMatrix2D(((WIDTH - 1) / 2, (HEIGHT - 1) / 2), 0, scale)
        move[:, 2] += x, y
        shown = picture(at + 10 * (at >= 40))
        expected = cv2.warpAffine(shown, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
        assert np.abs(rendered[at].astype(float) - expected).mean() < 5
    assert "keyframes" in export_edits(info, edits, tmp_path / "cut.edl").notes[0]


def test_a_transition_at_a_shot_boundary_holds_the_last_frame_and_keeps_the_length(info, tmp_path):
    edits = [switch(64, "mix", 10)]
    path = export_edits(info, edits, tmp_path / "cut.mp4").path
    pictures = pictures_in(path)
    numbers = list(map(number_in, pictures))
    assert (
        numbers[:64] == list(range(64))
        and numbers[64:67] == [63] * 3
        and numbers[71:] == list(range(71, 100))
    )
    # The cell of bit 5 is lit in frame 63 and in none after it, so it shows the dissolve's progress.
    fading = [rgb[24, 36, 1].item() for rgb in pictures[63:75]]
    assert fading[0] > 200 and fading[-1] < 50 and all(np.diff(fading[2:-2]) < -5)
    assert sound_error(sound_in(path), PAL, 64, 64) == 0

    for suffix in (".otio", ".edl", ".xml"):
        track = read_timeline(export_edits(info, edits, tmp_path / f"cut{suffix}").path, PAL).video_tracks()[
            0
        ]
        _, held, transition, _ = track
        assert held.source_range.start_time.value == ORIGIN + 63 and len(held.effects) == 1
        assert len(frames_on(track)) == 100 and frames_on(track, ORIGIN)[74:] == list(range(74, 100))
        assert sum(clip.duration().value for clip in track[:2]) - transition.in_offset.value == 64
        assert transition.duration().value == 10
    root = ElementTree.parse(export_edits(info, edits, tmp_path / "cut.fcpxml").path)
    assert [seconds(root.find(".//transition").get(key)) * PAL for key in ("offset", "duration")] == [
        ORIGIN + 64,
        10,
    ]
    assert {seconds(point.get("value")) * PAL for point in root.iterfind(".//timept")} == {ORIGIN + 63}
    assert seconds(root.find(".//asset-clip").get("audioDuration")) * PAL == 69


def test_a_transition_maps_to_the_nearest_native_one_and_follows_its_adjusted_trim(info, tmp_path):
    edits = [*trims((35, 57)), switch(60, "clock_wipe", after_trim=[40, 60])]
    assert "W201 008 01:00:02:03" in export_edits(info, edits, tmp_path / "cut.edl").path.read_text()
    done = export_edits(info, edits, tmp_path / "cut.xml")
    (transition,) = read_timeline(done.path, PAL).video_tracks()[0].find_children(otio.schema.Transition)
    assert transition.name == "Clock Wipe" and "nearest" in done.notes[0]


def test_a_transition_shrinks_to_fit(info, tmp_path):
    assert "has 3 frames, not 8" in export_edits(info, [switch(93)], tmp_path / "cut.otio").notes[0]
    assert "plain cut" in export_edits(info, [switch(98)], tmp_path / "cut.otio").notes[0]


def test_overlapping_trims_merge_and_swallow_what_is_inside(info):
    inside = [suggestion("grade", 15, 35, BRIGHTER), switch(25)]
    plan = combine(info, [*trims((10, 30), (20, 40), (40, 45), (22, 24)), *inside])
    assert plan.kept == [range(10), range(45, 100)]
    assert len(plan.notes) == 2 and "grade-15" in plan.notes[0]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([suggestion("grade", 10, 30, BRIGHTER), suggestion("grade", 29, 50, CURVED)],
         "grade-10.*grade-29.*same frames"),
        ([*trims((10, 30)), suggestion("keep", 25, 40)], "trim-10.*keep-25.*keeps"),
        ([switch(50), switch(50, "blur")], "same join"),
        ([switch(60, after_trim=[40, 60])], "without its trim"),
        (trims((0, 60), (60, 100)), "whole video"),
        (trims((90, 101)), "frames 0 to 100"),
        (trims((30, 30)), "later end"),
        ([switch(50, "teleport")], "no transition called"),
        ([suggestion("transition", 50, 51, {"transition": "mix"})], "valid frames"),
        ([suggestion("camera", 10, 50, {})], "missing or wrong values"),
    ],
)  # fmt: skip
def test_edits_that_cannot_be_applied_are_refused(info, tmp_path, edits, message):
    for name in ("cut.xml", "cut.mp4"):
        with pytest.raises(EngagecutError, match=message):
            export_edits(info, edits, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_accepting_all_keeps_the_better_ranked_of_two_that_clash(info):
    grades = [suggestion("grade", 10, 30, BRIGHTER, rank=2), suggestion("grade", 20, 50, CURVED, rank=1)]
    chosen, notes = without_clashes(info, [*grades, suggestion("camera", 10, 50, PUSH, rank=3)])
    assert [each.id for each in chosen] == ["grade-20", "camera-10"]
    assert "grade-10" in notes[0]
