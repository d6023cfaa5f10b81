import pytest

from engagecut.editors.export.files import write_timeline
from engagecut.editors.timeline.join import Piece, join_clips
from engagecut.editors.transitions.shots import Library
from engagecut.editors.transitions.style import style_from
from engagecut.editors.transitions.timelines import read_events, read_joins
from engagecut.errors import EngagecutError
from tests.cut.numbered import write_numbered
from tests.support.media import write_video
from tests.transitions.corpus import moving, write_otio
from tests.transitions.footage import photo

EDL = """TITLE: Walk
FCM: NON-DROP FRAME

001  AX V C        00:00:00:05 00:00:01:05 01:00:00:00 01:00:01:00
* FROM CLIP NAME: black café.mov
002  AX V C        00:00:01:05 00:00:01:05 01:00:01:00 01:00:01:00
002  AX V D    012 00:00:00:10 00:00:00:22 01:00:01:00 01:00:01:12
* FROM CLIP NAME: black café.mov
* TO CLIP NAME: b.mov
003  AX V C        00:00:00:22 00:00:01:10 01:00:01:12 01:00:02:00
* FROM CLIP NAME: b.mov
004  AX V C        00:00:01:10 00:00:01:10 01:00:02:00 01:00:02:00
004  AX V W201 006 00:00:00:00 00:00:01:00 01:00:02:00 01:00:03:00
* TO CLIP NAME: black café.mov
005  AX V C        00:00:01:00 00:00:01:00 01:00:03:00 01:00:03:00
005  BL V D    006 00:00:00:00 00:00:00:06 01:00:03:00 01:00:03:06
006  BL V C        00:00:00:06 00:00:00:06 01:00:03:06 01:00:03:06
006  AX V D    006 00:00:00:00 00:00:01:00 01:00:03:06 01:00:04:06
* TO CLIP NAME: b.mov
007  AX V C        00:00:00:00 00:00:01:00 01:00:04:06 01:00:05:06
* FROM CLIP NAME: black café.mov
"""
JOINS = [("mix", 0.5), ("clock_wipe", 0.25), ("black_fade", 0.5), ("cut", 0)]


def saved(folder, text, name="walk.edl", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "cp1252")])
def test_an_edl_gives_its_joins(tmp_path, ending, encoding):
    assert read_joins(saved(tmp_path, EDL.replace("\n", ending), "WALK.EDL", encoding)) == JOINS


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [("002  AX V C", "001  AX V C", 6), ("01:00:05:06", "", 20), ("00:00:00:22 00:00:01:10", "x:y 1", 10)],
)
def test_a_malformed_edl_is_refused_by_line(tmp_path, right, wrong, line):
    with pytest.raises(EngagecutError, match=rf"walk\.edl, line {line},"):
        read_joins(saved(tmp_path, EDL.replace(right, wrong)))


@pytest.mark.parametrize("name", ["a.otio", "a.xml"])
def test_other_broken_timelines_get_a_message(tmp_path, name):
    with pytest.raises(EngagecutError, match="not a valid timeline"):
        read_events(saved(tmp_path, "<xmeml><sequence>", name))


def test_editing_programs_names_are_understood(tmp_path):
    names = {"Cross Dissolve": "mix", "Dip to White": "white_flash", "Page Peel": "turn_page", "Morph": "mix"}
    path = write_otio(tmp_path / "a.otio", [(f"{n}.mov", 0, 24) for n in range(5)], list(names))
    assert [name for name, _ in read_joins(path)] == list(names.values())


def test_a_style_is_measured_without_media(tmp_path):
    style = style_from([saved(tmp_path, EDL)])
    assert style.weights == {"mix": 1, "clock_wipe": 1, "black_fade": 1, "cut": 1}
    assert (style.variety, style.pace) == (3, 0.56)


def test_media_is_found_by_name_and_sets_the_edl_rate(tmp_path):
    path = saved(tmp_path, EDL)
    (tmp_path / "rushes").mkdir()
    write_video(tmp_path / "rushes" / "B.MOV", moving(photo(0), "left", frames=50), 30)
    with pytest.raises(EngagecutError, match=r"missing: black café\.mov\. "):
        Library(tmp_path).shots(path)
    write_video(tmp_path / "black café.mov", moving(photo(1), "left", frames=50), 30)
    shots, _ = Library(tmp_path).shots(path)
    assert [shot.frames for shot in shots[:2]] == [range(5, 35), range(10, 40)]


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".edl"])
def test_our_own_held_frames_are_read_back_as_the_cuts_that_they_cover(tmp_path, suffix):
    path = write_numbered(tmp_path / "cut.mp4", 100)
    pieces = [Piece(path, range(50)), Piece(path, range(50, 100))]
    write_timeline(join_clips(pieces, [("mix", 20)]), timeline := tmp_path / f"joined{suffix}")
    assert [shot.frames for shot in Library(tmp_path).shots(timeline)[0]] == [
        piece.frames for piece in pieces
    ]
