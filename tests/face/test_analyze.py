import av
import cv2
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import engagecut
from engagecut.cli.analyze import app
from engagecut.errors import EngagecutError
from engagecut.media.sound import Sound
from engagecut.records import Options, Side
from tests.face.scenes import RATE, Call, layout, picture, swaying, talker
from tests.support.browser import face_frames
from tests.support.media import write_video
from tests.support.server import engagecut as run_program

COPIES = {
    "darker": lambda rgb: (rgb * 0.4).astype(np.uint8),
    "greyer": lambda rgb: np.repeat(rgb.mean(axis=2, keepdims=True) * 0.6 + 50, 3, axis=2).astype(np.uint8),
    "mirrored": lambda rgb: rgb[:, ::-1],
    "smaller": lambda rgb: cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
    "compressed": lambda rgb: rgb,
}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Four seconds of a face, then two of an empty room."""
    frames = face_frames() + [np.full((288, 352, 3), 90, np.uint8)] * 30
    return write_video(tmp_path_factory.mktemp("clip") / "it's a: 通話.mkv", frames, 15, np.zeros(96000))


@pytest.fixture(scope="module")
def table(clip):
    return engagecut.analyze(clip)


def test_seconds_without_a_face_have_no_score(table):
    assert list(table.status) == ["ok"] * 4 + ["no_face"] * 2
    assert list(table.second) == list(range(6))
    assert table.score[:4].min() > 0.7
    assert table[["score", "attention", "yaw_deg"]][4:].isna().all(axis=None)
    assert table.affect.isna().all()
    assert (table.speech == 0).all()


def test_the_command_writes_the_same_table_and_a_report(clip, table, tmp_path):
    result = run_program("analyze", clip, "--out", tmp_path / "out", "--affect")
    assert result.returncode == 0, result.stderr
    written = pd.read_csv(tmp_path / "out" / "seconds.csv")
    assert list(written.columns) == list(table.columns)
    np.testing.assert_allclose(written.attention, table.attention, atol=0.02)
    assert written.affect[:4].notna().all()
    assert "通話" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_sampling_agrees_with_scoring_every_frame_and_leaves_unresolved_cues_empty(clip, table):
    assert (engagecut.analyze(clip, fps=1000).attention - table.attention).abs().mean() < 0.02
    assert engagecut.analyze(clip, fps=3)[["blinks", "nod"]].isna().all(axis=None)


@pytest.mark.parametrize("copy", COPIES)
def test_a_degraded_copy_keeps_its_mean_score(copy, table, tmp_path):
    frames = map(COPIES[copy], face_frames())
    scores = engagecut.analyze(
        write_video(tmp_path / "copy.mp4", frames, 15, crf=40 if copy == "compressed" else 18)
    ).score
    assert scores.count() == 4
    assert scores.mean() == pytest.approx(table.score.mean(), abs=0.05)


def test_a_truncated_file_is_analysed_as_far_as_it_goes(clip, tmp_path):
    (tmp_path / "cut.mkv").write_bytes(clip.read_bytes()[: clip.stat().st_size * 6 // 10])
    table = engagecut.analyze(tmp_path / "cut.mkv")
    assert 2 <= len(table) <= 3
    assert "is truncated: it ended at 2." in table.attrs["notes"][0]


@pytest.mark.parametrize("command", [("analyze", "--out", "out"), ("frames", "--csv", "out/f.csv")])
@pytest.mark.parametrize(
    ("content", "message"), [(None, "does not exist"), (b"", "is empty"), (b"hello" * 99, "not a video")]
)
def test_bad_input_gets_one_message_and_leaves_nothing(command, content, message, tmp_path):
    if content is not None:
        (tmp_path / "call.mp4").write_bytes(content)
    with pytest.raises(EngagecutError, match=message):
        run(command[0], tmp_path / "call.mp4", command[1], tmp_path / command[2])
    assert not (tmp_path / "out").exists()


def test_a_face_is_chosen_by_its_number_on_the_sheet(tmp_path):
    frames = (layout((talker(tick), 0, 100, 160), (swaying(tick), 200, 0, 360)) for tick in range(10))
    call = write_video(tmp_path / "call.mp4", frames, RATE)
    run("faces", call, "--out", tmp_path / "faces.png")
    assert cv2.imread(str(tmp_path / "faces.png")).shape == (160, 320, 3)
    larger, smaller = (engagecut.analyze(call, face=number) for number in (1, 2))
    assert list(larger.status) == list(smaller.status) == ["ok", "ok"]
    assert larger.face_width.min() > 1.5 * smaller.face_width.max()
    assert "several faces" in engagecut.analyze(call).attrs["notes"][0]
    with pytest.raises(EngagecutError, match="no face 3"):
        engagecut.analyze(call, face=3)


def test_frames_has_a_row_for_every_frame_and_image(clip, tmp_path):
    (tmp_path / "stills").mkdir()
    cv2.imwrite(str(tmp_path / "stills" / "a.png"), talker(0)[..., ::-1])
    cv2.imwrite(str(tmp_path / "stills" / "b.jpg"), np.zeros((3, 3), np.uint8))
    run("frames", tmp_path / "stills", clip, "--csv", tmp_path / "frames.csv")
    rows = pd.read_csv(tmp_path / "frames.csv")
    assert list(rows.face) == [1, 0] + [1] * 60 + [0] * 30
    assert list(rows.frame[2:]) == list(range(90))
    assert list(rows.attention.notna()) == list(rows.face == 1)
    assert rows.yaw_deg[0] == pytest.approx(rows.yaw_deg[2], abs=3)


def test_a_sound_file_is_scored_only_where_the_participants_track_is_known(tmp_path):
    with av.open(str(tmp_path / "call.wav"), "w") as container:
        stream = container.add_stream("pcm_s16le", rate=16000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.ones((1, 32000), np.int16), "s16", "mono")
        frame.sample_rate = 16000
        container.mux(stream.encode(frame))
    unknown, known = (engagecut.analyze(tmp_path / "call.wav", participant=side) for side in (None, "all"))
    assert set(unknown.status) == {"no_face"}
    assert "--participant" in unknown.attrs["notes"][0]
    assert set(known.status) == {"voice_only"}
    assert known.score.notna().all()


def test_a_live_second_says_why_it_has_no_score():
    call = Call()
    call.play(1, talker)
    call.estimator.hear(Sound(0, 1.0, 16000, np.zeros((1, 16000), np.float32)), Side.PARTICIPANT)
    assert [call.estimator.close(1).status, call.estimator.close(2, dropped=15).status] == [
        "frozen",
        "overloaded",
    ]
    call.estimator.see(picture(talker(3), 3.5))
    assert call.estimator.close(3, dropped=14).model_dump(include={"coverage", "sampled_fps"}) == {
        "coverage": 0.25,
        "sampled_fps": 1,
    }
    assert Call(Options(affect=True)).estimator.model != call.estimator.model


@pytest.mark.parametrize(("rate", "wanted"), [(10, 100), (15, 150), (24, 150), (30, 150), (60, 150)])
def test_frames_are_wanted_at_the_sampling_rate_despite_jitter(rate, wanted):
    times_s = np.arange(10 * rate) / rate + np.random.default_rng(0).uniform(0, 0.012, 10 * rate)
    assert sum(map(Call().estimator.wants, times_s)) == pytest.approx(wanted, abs=3)
