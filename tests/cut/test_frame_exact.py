"""Any trims of numbered videos, at every rate, in every format."""

from functools import cache

import numpy as np
import opentimelineio as otio
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engagecut.editors.export.project import export_edits
from engagecut.media.probe import probe
from tests.cut.numbered import (
    NTSC,
    NTSC_60,
    NTSC_FILM,
    PAL,
    SOUND_RATE,
    numbers_in,
    pictures_in,
    sound_error,
    sound_in,
    suggestion,
    surviving,
    trims,
    write_numbered,
)  # fmt: skip
from tests.cut.readback import fcpxml_frames, frames_on, melt, read_timeline

FRAMES = 150
# Each runs across a minute's end, where drop-frame skips its labels.
KINDS = {
    "23.976": (NTSC_FILM, "00:59:58:00", {"x264": "keyint=40:scenecut=0:b-adapt=0:b-pyramid=normal"}),
    "25": (
        PAL,
        "10:00:57:10",
        {"x264": "keyint=12:scenecut=0:bframes=0", "options": {"profile": "baseline"}},
    ),
    "29.97 drop": (NTSC, "01:00:58;00", {}),
    "29.97 non-drop": (NTSC, "01:00:58:00", {"x264": "keyint=15:scenecut=0:b-adapt=0:open-gop=1"}),
    "59.94": (NTSC_60, "00:00:59:00", {"codec": "mpeg4", "options": {"qmax": "3", "g": "20"}}),
    "59.94 drop": (NTSC_60, "00:00:59;00", {"x264": "keyint=1"}),
}
spans = st.lists(
    st.tuples(st.integers(0, FRAMES - 1), st.integers(1, 30)).map(lambda s: (s[0], min(FRAMES, sum(s)))),
    max_size=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("exact")


@cache
def source(folder, kind, pcm=False):
    rate, timecode, options = KINDS[kind]
    path, layouts = folder / f"{kind}.{'mkv' if pcm else 'mov'}", ("mono", "mono")
    write_numbered(path, FRAMES, rate, timecode=timecode, layouts=layouts, pcm=pcm, **options)
    return probe(path), rate, round(otio.opentime.from_timecode(timecode, float(rate)).value)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=5)
@given(spans=spans)
@example(spans=[(0, 1), (2, 3), (4, 25), (FRAMES - 1, FRAMES)])
def test_every_timeline_format(folder, kind, spans):
    info, rate, origin = source(folder, kind)
    expected = surviving(FRAMES, spans)
    for suffix in (".otio", ".xml", ".edl"):
        timeline = read_timeline(export_edits(info, trims(*spans), folder / f"cut{suffix}").path, rate)
        assert frames_on(timeline.video_tracks()[0], origin) == expected
        assert len(timeline.audio_tracks()) == 2
        for track in timeline.audio_tracks():
            heard = frames_on(track, origin)
            assert len(heard) == len(expected)
            # An EDL changes source where a crossfade starts, up to two frames before its cut.
            joins = {at for at in range(1, len(expected)) if expected[at] != expected[at - 1] + 1}
            fading = {at - back for at in joins for back in (1, 2)} if suffix == ".edl" else set()
            assert all(heard[at] == frame for at, frame in enumerate(expected) if at not in fading)
        start = (
            -timeline.tracks[0].source_range.start_time if suffix == ".edl" else timeline.global_start_time
        )
        assert round(start.value) == origin
    assert (
        fcpxml_frames(export_edits(info, trims(*spans), folder / "cut.fcpxml").path, rate, origin) == expected
    )


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=4)
@given(spans=spans)
@example(spans=[(0, 1), (2, 3), (4, 25), (47, 48), (FRAMES - 1, FRAMES)])
def test_the_render(folder, kind, spans):
    info, rate, _ = source(folder, kind)
    expected = surviving(FRAMES, spans)
    path = export_edits(info, trims(*spans), folder / "cut.mp4").path
    assert numbers_in(path) == expected
    assert probe(path).timecode == info.timecode
    for track in (0, 1):
        sound = sound_in(path, track)
        assert 0 <= len(sound) - round(len(expected) / rate * SOUND_RATE) < 1024  # AAC fills its last block.
        for at in range(2, len(expected) - 6, 9):
            if expected[at + 6] - expected[at - 2] == 8:
                assert abs(sound_error(sound, rate, at, expected[at], track)) <= 1


def test_sound_is_in_sync_after_each_of_100_cuts(tmp_path):
    rng = np.random.default_rng(0)
    spans = [(start, start + int(rng.integers(1, 9))) for start in range(10, 1610, 16)]
    info = probe(write_numbered(tmp_path / "long.mp4", 1620, NTSC, x264="keyint=7:scenecut=0:b-adapt=0"))
    expected = surviving(1620, spans)
    path = export_edits(info, trims(*spans), tmp_path / "cut.mp4").path
    assert numbers_in(path) == expected
    sound = sound_in(path)
    errors = [sound_error(sound, NTSC, expected.index(end) + 2, end + 2) for _, end in spans]
    assert len(errors) == 100 and max(map(abs, errors)) <= 1
    for suffix in (".otio", ".xml", ".edl"):
        timeline = read_timeline(export_edits(info, trims(*spans), tmp_path / f"cut{suffix}").path, NTSC)
        assert frames_on(timeline.video_tracks()[0]) == expected
        heard = frames_on(timeline.audio_tracks()[0])
        assert all(heard[expected.index(end)] == end for _, end in spans)
    assert fcpxml_frames(export_edits(info, trims(*spans), tmp_path / "cut.fcpxml").path, NTSC, 0) == expected


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [("23.976", ".otio"), ("25", ".fcpxml"), ("29.97 drop", ".edl"), ("59.94 drop", ".xml")],
)
def test_melt_renders_what_we_render(folder, kind, suffix):
    # melt places sound to the nearest frame and packet, so the packets are 2 ms long.
    info, rate, origin = source(folder, kind, pcm=True)
    edits = trims((0, 7), (31, 50), (88, 89), (120, 141))
    ours = export_edits(info, edits, folder / "ours.mp4").path
    timeline = read_timeline(export_edits(info, edits, folder / f"cut{suffix}").path, rate)
    theirs = melt(timeline, rate, origin, folder / "theirs.mov")
    numbers = numbers_in(ours)
    assert numbers_in(theirs) == numbers
    for at in (10, 40, 80):
        errors = [sound_error(sound_in(path), rate, at, numbers[at]) for path in (ours, theirs)]
        assert abs(errors[0] - errors[1]) <= (0.5 / rate + 0.002) * SOUND_RATE


def test_melt_dissolves_over_the_same_frames(folder):
    info, rate, origin = source(folder, "25")
    edit = {"transition": "mix", "frames": 9, "at_frame": 95, "after_trim": [32, 95]}
    edits = [*trims((32, 95)), suggestion("transition", 95, 96, edit)]
    ours = np.array(pictures_in(export_edits(info, edits, folder / "ours.mp4").path), float)
    timeline = read_timeline(export_edits(info, edits, folder / "cut.otio").path, rate)
    theirs = np.array(pictures_in(melt(timeline, rate, origin, folder / "theirs.mov")), float)
    plain = np.array(pictures_in(export_edits(info, edits[:1], folder / "plain.mp4").path), float)
    apart = np.abs(ours - theirs).mean(axis=(1, 2, 3))
    assert np.delete(apart, range(28, 37)).max() < 4
    # The two ease differently, yet agree far better than either does with the plain cut.
    assert apart[28:37].mean() < 0.5 * np.abs(plain - theirs)[28:37].mean()
