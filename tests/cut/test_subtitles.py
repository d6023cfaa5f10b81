import pytest

from engagecut.editors.export.project import export_edits
from engagecut.editors.subtitles import Subtitles, read_subtitles, retime
from engagecut.errors import EngagecutError
from engagecut.media.probe import probe
from tests.cut.numbered import write_numbered

KEPT = [(1.0, 10.0), (20.0, 60.0)]
SRT = """1
00:00:02,000 --> 00:00:03,500
<i>Grüße</i>
12

2
00:00:09,000 --> 00:00:21,000
Across the cut

3
00:00:12,000 --> 00:00:14,000
Trimmed

4
00:00:19,000 --> 00:00:20,050
A sliver

5
00:00:30,000 --> 00:00:31,000
After
"""
RETIMED = """1
00:00:01,000 --> 00:00:02,500
<i>Grüße</i>
12

2
00:00:08,000 --> 00:00:10,000
Across the cut

3
00:00:19,000 --> 00:00:20,000
After
"""


@pytest.mark.parametrize(
    "saved",
    [
        SRT.encode(),
        SRT.replace("\n", "\r\n").encode("utf-8-sig"),
        SRT.encode("utf-16"),
        SRT.replace("\n\n", "\n").rstrip().encode(),
        ("\n\n" + SRT.replace("\n\n", "\n \n\n").replace(",", ".")).encode(),
    ],
    ids=["plain", "windows", "utf-16", "no empty lines", "loose"],
)
def test_srt_as_programs_save_it(tmp_path, saved):
    (tmp_path / "a.SRT").write_bytes(saved)
    assert retime(read_subtitles(tmp_path / "a.SRT"), KEPT) == RETIMED


def test_webvtt_keeps_all_but_its_times():
    text = (
        "WEBVTT - talk\nLanguage: en\n\nSTYLE\n::cue { color: red }\n\nNOTE kept\n\n"
        "gone\n00:12.000 --> 00:13.000\nTrimmed\n\n"
        "intro\n00:21.000 --> 00:23.000 line:0 align:start\n<v Host>One <00:22.000>two\n\n"
        "00:30.000 --> 00:31.000\nLast\n"
    )
    assert retime(Subtitles(name="a.vtt", text=text), KEPT) == (
        "WEBVTT - talk\nLanguage: en\n\nSTYLE\n::cue { color: red }\n\nNOTE kept\n\n"
        "intro\n00:00:10.000 --> 00:00:12.000 line:0 align:start\n<v Host>One <00:00:11.000>two\n\n"
        "00:00:19.000 --> 00:00:20.000\nLast\n"
    )


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.srt", SRT.replace("00:00:21,000", "later").encode(), "Line 7"),
        ("a.srt", b"Just words", "no subtitles"),
        ("a.srt", SRT.encode("cp1252"), "UTF-8"),
        ("a.ass", SRT.encode(), r"\.srt or \.vtt"),
    ],
)
def test_bad_subtitles_are_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(EngagecutError, match=message):
        read_subtitles(tmp_path / name)


def test_subtitles_that_count_from_a_start_timecode_are_named_and_not_written_empty(tmp_path):
    late = Subtitles(name="cut.srt", text="1\n01:00:01,000 --> 01:00:02,000\nHello\n")
    done = export_edits(probe(write_numbered(tmp_path / "cut.mp4", 50)), [], tmp_path / "new.xml", [late])
    assert done.side_files == ()
    assert done.notes[0].startswith("1 of the 1 subtitles in cut.srt start after the video's end")
