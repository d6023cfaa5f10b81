import numpy as np
import pytest

from engagecut.errors import EngagecutError
from engagecut.ingest.playback import Playback
from engagecut.records import Second, Status
from engagecut.streaming.audience.files import read_audience
from engagecut.streaming.audience.viewers import PLAYED, Viewing, gather


def placed(reports, second):
    playback = Playback()
    for time_s, media_s, rate, *delay_s in reports:
        report = {"type": "playback", "sent_s": 1000 + time_s, "media_s": media_s, "rate": rate}
        playback.receive(report, time_s + sum(delay_s))
    result = playback.place(Second(second=second, status=Status.OK, score=0.8))
    assert (result.score is None) == (result.status is Status.PAUSED) == (result.media_second is None)
    return result.media_second, result.media_rate


@pytest.mark.parametrize(
    ("reports", "expected"),
    [
        ([(4.9, 20, 1), (5.4, 20.52, 1), (5.9, 21, 1)], (20.1, 1)),
        ([(4.9, 20, 1), (5.2, 20.3, 1, 0.6)], (20.1, 1)),
        ([(4.9, 20, 2)], (20.2, 2)),
        ([(4.9, 20, 1), (5.7, 20.8, 0)], (20.1, 0.7)),
        ([(4.9, 20, 1), (5.2, 90, 0), (5.3, 90, 1)], (90, 0.7)),
        ([(4.9, 20, 1), (5.4, 20.5, 0), (5.6, 20.5, 1)], (20.1, 0.8)),
        ([(4.9, 20, 0)], (None, None)),
        ([(2, 20, 1)], (None, None)),
        ([(4.9, "soon", 1), (5, -3, 1), (5, 1, 99), (5, float("nan"), 1)], (None, None)),
    ],
    ids=["playing", "delayed", "fast", "pausing", "seeking", "buffering", "paused", "silent", "nonsense"],
)
def test_a_second_is_placed_on_the_video(reports, expected):
    assert placed(reports, 5) == expected


def viewing(*rows, ended=True):
    return Viewing(np.array([(*row, False) for row in rows], PLAYED), ended)


def test_a_replay_counts_once_and_is_reported():
    audience = gather([viewing((0, 1, 0.25), (1, 1, 0.5), (1, 1, 1), (2, 1, 0.75))], 3)
    assert audience.scores.tolist() == [[0.25, 0.5, 0.75]]
    assert audience.replayed.tolist() == [[False, True, False]]


def test_speed_and_phase_spread_a_score_over_what_was_shown():
    fast, slow = viewing((0, 2, 0.5), (2, 2, 1)), viewing((0, 0.5, 0), (0.5, 0.5, 1), (1, 0.5, 1))
    audience = gather([fast, slow, viewing((0.5, 1, 0), (1.5, 1, 1))], 4)
    expected = [[0.5, 0.5, 1, 1], [0.5, 1, np.nan, np.nan], [0, 0.5, 1, np.nan]]
    np.testing.assert_array_equal(audience.scores, expected)
    assert not audience.replayed.any()


def test_only_an_ended_viewing_that_stops_short_has_left():
    early = [(second, 1, 0.5) for second in range(4)]
    audience = gather([viewing(*early), viewing(*early, ended=False), viewing((19, 1, 0.5)), viewing()], 20)
    np.testing.assert_array_equal(audience.left_s, [4, np.nan, np.nan])


def read(tmp_path, text, duration_s=4):
    (tmp_path / "seconds.csv").write_text(text)
    return read_audience([tmp_path / "seconds.csv", tmp_path], duration_s)[0]


def test_media_second_wins_and_a_pause_counts_for_nothing(tmp_path):
    text = "second,media_second,score,status\n5,,0,paused\n6,0,0.5,ok\n7,1,0,ok\n8,1,0.25,ok\n9,2,,no_face\n"
    audience = read(tmp_path, text)
    np.testing.assert_array_equal(audience.scores, [[0.5, 0.25, np.nan, np.nan]])
    assert audience.absent.tolist() == [[False, False, True, False]]


def test_rows_may_be_shuffled_or_repeated_and_media_second_empty(tmp_path):
    audience = read(tmp_path, "second,score,media_second\n1,0.25,\n0,0.5,\n1,0.25,\n", 2)
    assert audience.scores.tolist() == [[0.5, 0.25]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("second,score\n0,0.5\n9,0.5\n", "line 3: second is '9'. That is past the video's end"),
        ("second,score\n0,0.5\n1,0.5\n0,0.7\n", "line 4.*a file of its own"),
        ("second,score\n-1,0.5\n", "0 or more"),
        ("second,score\n0,\n", "no value under score"),
        ("Video position (%),Absolute audience retention (%)\n0,100\n", "a trend needs 20"),
        ("Video position (%),Views\n0,100\n", "no column named absolute_audience_retention"),
    ],
)
def test_bad_audience_files_name_their_fault(tmp_path, text, cause):
    with pytest.raises(EngagecutError, match=cause):
        read(tmp_path, text)
