import av
import numpy as np
import pytest

from engagecut.errors import EngagecutError
from engagecut.models.analysis import analyze, analyze_seconds
from engagecut.records import Options
from engagecut.reports.report import report_of
from engagecut.reports.wording import summary_sentences
from engagecut.settings import Settings
from tests.voice.speech import RATE, lay, say


def write_tracks(path, *tracks):
    with av.open(str(path), "w") as container:
        tracks = [np.atleast_2d(track) for track in tracks]
        layouts = ["mono" if len(track) == 1 else "stereo" for track in tracks]
        streams = [container.add_stream("aac", rate=RATE, layout=layout) for layout in layouts]
        for at in range(0, tracks[0].shape[1], 4000):
            for stream, track, layout in zip(streams, tracks, layouts, strict=True):
                frame = av.AudioFrame.from_ndarray(track[:, at : at + 4000].copy(), "fltp", layout)
                frame.sample_rate, frame.pts = RATE, at
                container.mux(stream.encode(frame))
        for stream in streams:
            container.mux(stream.encode(None))
    return path


@pytest.fixture(scope="module")
def voices():
    return lay(8, (0, say(voice="en+f3")[: 2 * RATE])), lay(8, (3, say()[: 4 * RATE]))


def test_a_named_track_or_channel_scores_a_call_without_a_picture(tmp_path, voices):
    other, own = voices
    for participant, tracks in {
        "right": [np.array([other, own])],
        "track:2": [other, own],
        "track:1": [own, own, other],
    }.items():
        table = analyze(write_tracks(tmp_path / "call.m4a", *tracks), participant=participant)
        assert set(table.status) == {"voice_only"}
        assert table.score.notna().all()
        assert (table.own_speech.sum(), table.other_speech.sum()) == pytest.approx((4, 2), abs=0.5)


def test_identical_channels_or_tracks_count_as_one_mixed_track(tmp_path, voices):
    both = sum(voices)
    for participant, tracks in {"left": [np.array([both, both])], "track:2": [both, both]}.items():
        table = analyze(write_tracks(tmp_path / "call.m4a", *tracks), participant=participant)
        assert table.score.isna().all()
        assert table.speech.sum() == pytest.approx(6, abs=0.6)
        assert "identical" in table.attrs["notes"][0]
    alone = analyze(tmp_path / "call.m4a", participant="all")
    assert alone.score.notna().all()
    assert alone.other_speech.isna().all()


@pytest.mark.parametrize(
    ("participant", "message"),
    [("left", "needs two channels"), ("track:2", "no audio track 2"), ("me", "cannot be")],
)
def test_a_side_that_the_file_lacks_is_refused(tmp_path, voices, participant, message):
    with pytest.raises(EngagecutError, match=message):
        analyze(write_tracks(tmp_path / "call.m4a", voices[0][:RATE]), participant=participant)


def test_a_mixed_track_without_a_picture_is_not_called_an_absence(tmp_path, voices):
    path = write_tracks(tmp_path / "call.m4a", sum(voices))
    report = report_of(analyze_seconds(path, Settings(), Options()).seconds)
    assert report.moments == []
    assert "There was no picture" in summary_sentences(report)[-1]
