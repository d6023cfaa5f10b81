"""Clips and stills of any size, rate, rotation and sound, joined by transitions."""

from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image

from engagecut.editors.export.files import write_timeline
from engagecut.editors.timeline.document import from_timeline, to_timeline
from engagecut.editors.timeline.join import Piece, join_clips, joins_of
from engagecut.errors import EngagecutError
from engagecut.media.colours import Colours
from engagecut.media.encode import losses_of
from engagecut.media.probe import probe
from tests.cut.numbered import (
    PAL,
    SOUND_RATE,
    number_in,
    numbers_in,
    picture,
    pictures_in,
    sound_error,
    sound_in,
    write_numbered,
)  # fmt: skip
from tests.cut.readback import frames_on, read_timeline, seconds


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("join")
    Image.fromarray(picture(3000, 300, 200)).save(folder / "still.png")
    return {
        "plain": write_numbered(folder / "plain.mp4", 50),
        "fast": write_numbered(
            folder / "fast.mp4", 100, Fraction(50), first=1000, size=(192, 128), layouts=("stereo", "mono"),
            colours=Colours(), timecode="02:00:00:00",
        ),
        "phone": write_numbered(folder / "phone.mp4", 50, first=2000, size=(64, 96), rotation=90, layouts=()),
        "still": folder / "still.png",
    }  # fmt: skip


@pytest.fixture(scope="module")
def mixed(clips):
    pieces = [Piece(clips[name], still_s=2) for name in ("plain", "fast", "phone", "still", "plain")]
    return join_clips(pieces, [("mix", 10), ("left", 7), ("cut", 0), ("mix", 8)])


def test_unlike_clips_are_conformed(mixed, tmp_path):
    path = write_timeline(mixed, tmp_path / "joined.mp4").path
    pictures = pictures_in(path)
    numbers = list(map(number_in, pictures))
    assert len(pictures) == 250 - 10 - 7 - 4 and pictures[0].shape == (64, 96, 3)
    assert numbers[:40] == list(range(40))
    assert numbers[50:83] == list(range(1021, 1087, 2))
    assert [number_in(rgb[:, 26:68]) for rgb in pictures[90:133]] == list(range(2007, 2050))
    assert pictures[100][:, :24].max() < 10 and pictures[100][:, 72:].max() < 10
    assert numbers[133:179] == [3000] * 46 and numbers[187:] == list(range(8, 50))
    for at in (20, 60, 100, 150):
        assert np.abs(pictures[at][56, 48] - np.array([200, 110, 40])).max() <= 7

    first, second = sound_in(path), sound_in(path, 1)
    assert [track.channels for track in probe(path).audio] == [2, 1]
    assert sound_error(second, PAL, 60, 20, track=1) == sound_error(first, PAL, 60, 20) == 0
    assert np.corrcoef(first[200 * 640 :][:600], sound_in(clips_of(mixed)[0])[21 * 640 :][:600])[0, 1] > 0.9
    loudness = np.sqrt(np.mean(second[: 100 * 640].reshape(100, SOUND_RATE // 25) ** 2, axis=1))
    assert (
        loudness[:38].max() < 0.001 < loudness[41] < loudness[44] < loudness[60]
        and loudness[92:].max() < 0.001
    )


def clips_of(timeline):
    return [source.path for source in from_timeline(timeline).sources]


def test_the_timeline_holds_everything_and_each_format_has_its_length(mixed, tmp_path):
    assert to_timeline(from_timeline(mixed)).is_equivalent_to(mixed)
    for suffix in (".otio", ".edl", ".xml"):
        timeline = read_timeline(write_timeline(mixed, tmp_path / f"joined{suffix}").path, PAL)
        track = timeline.video_tracks()[0]
        assert len(frames_on(track)) == 229
        assert [item.duration().value for item in track if item.schema_name() == "Transition"] == [10, 7, 8]
        assert frames_on(track)[60] == 180000 + 20
    scales = ElementTree.parse(tmp_path / "joined.xml").iterfind(".//parameter[parameterid='scale']/value")
    assert [float(scale.text) for scale in scales] == pytest.approx([50, 66.667, 32], abs=0.001)
    root = ElementTree.parse(write_timeline(mixed, tmp_path / "joined.fcpxml").path)
    spans = [
        [seconds(item.get(key)) * PAL for key in ("offset", "duration")] for item in root.find(".//spine")
    ]
    assert spans == [[0, 45], [40, 10], [45, 41], [83, 7], [86, 47], [133, 50], [179, 8], [183, 46]]


def test_handles_are_used_where_they_are_allowed(clips, tmp_path):
    pieces = [Piece(clips["plain"], range(0, 20)), Piece(clips["plain"], range(30, 50))]
    assert from_timeline(join_clips(pieces, [("mix", 8)])).frames == 40
    confined = [Piece(piece.path, piece.frames, piece.frames) for piece in pieces]
    assert from_timeline(join_clips(confined, [("mix", 8)])).frames == 32


def test_shots_of_one_take_keep_their_length_and_sound(clips, tmp_path):
    pieces = [Piece(clips["plain"], frames) for frames in (range(0, 20), range(20, 45), range(45, 50))]
    timeline = join_clips(pieces, [("mix", 6), ("mix", 12)])
    assert joins_of(timeline) == [("mix", 6), ("mix", 2)]
    done = write_timeline(timeline, tmp_path / "joined.mp4")
    assert numbers_in(done.path)[26:45] == list(range(26, 45)) and done.frames == 50
    assert np.array_equal(sound_in(done.path), sound_in(clips["plain"])) and "not 12" in done.notes[0]


@pytest.mark.parametrize("join", [("cut", 0), ("mix", 6)])
def test_shots_of_one_take_at_another_rate_keep_their_length_and_sound(clips, tmp_path, join):
    shots = [Piece(clips["fast"], range(*edges)) for edges in ((0, 31), (31, 65), (65, 100))]
    timeline = join_clips([Piece(clips["plain"]), *shots], [("cut", 0), join, join])
    assert [clip.frames for clip in from_timeline(timeline).audio[0]] == [50, 50]
    numbers = numbers_in(write_timeline(timeline, tmp_path / "joined.mp4").path)
    assert (len(numbers), numbers[64]) == (100, 1029)


def test_files_of_an_earlier_export_are_named(clips, tmp_path):
    def notes(name):
        return write_timeline(
            join_clips([Piece(clips["plain"])] * 2, [(name, 6)]), tmp_path / "a[1].xml"
        ).notes

    (tmp_path / "a[1].xml.txt").touch()
    assert not any("earlier" in note for note in notes("cube") + notes("cube"))
    assert notes("cut") == ("a[1].xml.edits.json is from an earlier export, and may not fit this one.",)


@pytest.mark.parametrize(("layout", "noted"), [("5.1(side)", False), ("quad", True), ("8 channels", True)])
def test_a_render_says_when_it_remixes_channels(clips, layout, noted):
    info, channels = probe(clips["plain"]), av.AudioLayout(layout).nb_channels
    info = replace(info, audio=(replace(info.audio[0], codec="aac", layout=layout, channels=channels),))
    assert any("channels can be merged or lost" in note for note in losses_of(info, False)) == noted
    assert losses_of(info, whole_sound=True) == []  # Its packets are copied.


def test_shots_can_change_their_order(clips, tmp_path):
    order = [range(24, 50), range(0, 24), range(24, 30)]
    timeline = join_clips([Piece(clips["plain"], frames) for frames in order], [("cut", 0)] * 2)
    path = write_timeline(timeline, tmp_path / "joined.mp4").path
    assert numbers_in(path) == [frame for frames in order for frame in frames]
    assert sound_error(sound_in(path), PAL, 30, 4) == 0


def test_stills_alone_make_a_silent_video(clips, tmp_path):
    timeline = join_clips([Piece(clips["still"], still_s=0.5)] * 2, [("blinds", 6)])
    info = probe(write_timeline(timeline, tmp_path / "slides.mp4").path)
    assert (info.video.width, info.video.height, info.video.frames, info.audio) == (300, 200, 30, ())


def test_a_range_beyond_its_clip_is_refused(clips):
    with pytest.raises(EngagecutError, match="has 50 frames"):
        join_clips([Piece(clips["plain"], range(40, 60))], [])
