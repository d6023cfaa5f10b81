import json
import subprocess

import numpy as np
import pytest

import engagecut
from engagecut.editors.footage import measure_footage
from engagecut.editors.trim import propose_trim
from engagecut.errors import EngagecutError
from engagecut.media.probe import probe
from engagecut.media.reader import read_sound
from engagecut.streaming.audience.simulate import simulate_scores
from tests.audience.made import CUTS_S, RATE, SECONDS, dip, write_film, write_viewers
from tests.support.media import edited_clip, write_video
from tests.support.needs import program
from tests.support.server import engagecut as run


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return write_film(tmp_path_factory.mktemp("film") / "film.mp4")


@pytest.fixture(scope="module")
def viewers(tmp_path_factory):
    scores = simulate_scores(10, SECONDS, [(16, 22, -0.3), (32, 37, 0.25)], noise=0.03)
    return write_viewers(tmp_path_factory.mktemp("viewers"), scores)


def test_footage_holds_what_the_video_does(film):
    footage = measure_footage(probe(film))
    assert [shot.start for shot in footage.shots] == [0, *(RATE * cut for cut in CUTS_S)]
    dull, lively = slice(380, 570), slice(200, 370)
    assert footage.motion[dull].max() < 0.002 < footage.motion[lively].min()
    assert footage.loudness_db[dull].max() < -60
    assert footage.loudness_db[lively] == pytest.approx(-17, abs=1)
    assert footage.colour[dull].mean(axis=0) == pytest.approx([48, 0, 0], abs=3)


def test_shots_of_real_footage_are_those_of_pyscenedetect():
    from scenedetect import AdaptiveDetector, detect

    footage = measure_footage(probe(edited_clip()))
    theirs = [start.frame_num for start, _ in detect(str(edited_clip()), AdaptiveDetector())]
    assert [shot.start for shot in footage.shots] == theirs and len(theirs) > 3
    assert footage.loudness_db is None


def test_a_trim_of_spoken_words_cuts_between_them(tmp_path):
    pieces, words, at = [], [], 0
    for text in ("remember", "photography", "what happened next", "September", "nobody expected it"):
        subprocess.run([program("espeak-ng"), "-z", "-w", tmp_path / "word.wav", text], check=True)
        spoken = np.trim_zeros(
            np.hstack([sound.samples[0] for sound in read_sound(probe(tmp_path / "word.wav"))]).round(3)
        )
        pieces += [spoken, np.zeros(4000)]
        words.append((at / 16_000, (at + len(spoken)) / 16_000))
        at += len(spoken) + 4000
    sound = np.tile(np.hstack(pieces), 2) + np.random.default_rng(0).normal(0, 0.001, 2 * at)
    words += [(start + at / 16_000, end + at / 16_000) for start, end in words]
    frames = [np.full((32, 32, 3), 128, np.uint8)] * (2 * at * RATE // 16_000)
    footage = measure_footage(probe(write_video(tmp_path / "talk.mp4", frames, RATE, sound)))
    for start in range(20, 120, 7):
        trim = propose_trim(footage, dip(start, start + 90), "", ())
        cuts_s = trim.start_frame / RATE, trim.end_frame / RATE
        assert not any(first < cut_s < last for first, last in words for cut_s in cuts_s)


def test_the_command_suggests_and_export_takes_its_ids(film, viewers, tmp_path):
    result = run("suggest", film, "--audience", *viewers, "--out", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    found = json.loads((tmp_path / "out/suggestions.json").read_text())
    (trim,), (keep,) = ([each for each in found if each["kind"] == kind] for kind in ("trim", "keep"))
    assert (trim["start_frame"], trim["end_frame"], trim["timecode"]) == (375, 575, "00:00:15:00")
    assert "silent" in trim["cause"] and "hardly moves" in trim["cause"]
    assert trim["evidence"]["viewers"] == 10 and trim["evidence"]["interval"][1] < 0
    assert (keep["start_frame"], keep["end_frame"]) == pytest.approx((800, 925), abs=13)
    assert [each["rank"] for each in found] == list(range(1, len(found) + 1))
    assert all(each["rank"] < trim["rank"] for each in found if each["fit"] > 0.5)
    assert trim["id"] in result.stdout
    assert [each.id for each in engagecut.suggest(film, viewers[::-1])] == [each["id"] for each in found]

    engagecut.export(tmp_path / "out", [trim["id"]], tmp_path / "recut.mp4")
    assert probe(tmp_path / "recut.mp4").video.frames == SECONDS * RATE - 200


def test_a_jump_cut_gets_a_transition_that_needs_its_trim(film, tmp_path):
    found = engagecut.suggest(
        film, write_viewers(tmp_path, simulate_scores(6, SECONDS, [(26, 29, -0.4)], noise=0.02))
    )
    (trim,) = (each for each in found if each.kind == "trim")
    follower = found[trim.rank]
    assert (follower.kind, follower.evidence["requires"]) == ("transition", trim.id)


def test_too_few_viewers_give_an_empty_list_and_the_reason(film, viewers, tmp_path):
    found = engagecut.suggest(film, viewers[:2], tmp_path)
    assert found == json.loads((tmp_path / "suggestions.json").read_text()) == []
    assert "At least 1 more is needed" in found.notes[0]


def test_bad_input_leaves_nothing(film, viewers, tmp_path):
    (long,) = write_viewers(tmp_path, simulate_scores(1, 2 * SECONDS))
    with pytest.raises(EngagecutError, match=r"viewer0\.csv, line 44.*past the video's end"):
        engagecut.suggest(film, [*viewers, long], tmp_path / "out")
    with pytest.raises(EngagecutError, match="does not exist"):
        engagecut.suggest(film, viewers, tmp_path / "out", subtitles=tmp_path / "missing.srt")
    assert not (tmp_path / "out").exists()
