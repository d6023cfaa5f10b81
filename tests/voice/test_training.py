"""The trainer, on synthetic people."""

import asyncio
import sys
from subprocess import run

import numpy as np
import pandas as pd
import pytest

from engagecut.errors import EngagecutError
from engagecut.ingest.send import send_file
from engagecut.models.learned import gan
from engagecut.models.learned.judge import fit, judge
from engagecut.models.learned.labels import read_examples
from engagecut.models.learned.runner import Learned
from engagecut.models.learned.train import train_estimator
from engagecut.models.table import CUES
from engagecut.models.words.scribe import Scribe
from engagecut.records import Options, Second, Status
from engagecut.settings import Settings
from engagecut.store.transcripts import read_words
from tests.live.calls import Call
from tests.support.browser import face_frames
from tests.support.media import face_clip, write_video
from tests.support.server import Server, wait_for
from tests.voice.speech import lay, say


def rows(people=4, each=40):
    """Labels from 10 to 50 that rise with a smile and a lively voice. Half are empty."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((people * each, 3)), columns=["smile", "liveliness", "score"]).round(3)
    label = (10 + 30 * table.smile + 10 * table.liveliness).round(1).where(table.index % 2 == 0)
    return table.assign(person=np.repeat([f"p{n}" for n in range(people)], each), label=label)


def read(tmp_path, table, **csv):
    table.to_csv(tmp_path / "labels.csv", index=False, **csv)
    return read_examples(tmp_path / "labels.csv", Settings(), Options())


@pytest.fixture(scope="module", autouse=True)
def _short_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gan, "STEPS", 60)
        yield


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    rows().to_csv(folder / "labels.csv", index=False)
    return train_estimator(folder / "labels.csv", folder / "ours.onnx"), folder / "ours.onnx"


def test_every_learned_method_beats_the_baselines_and_the_card_says_so(trained):
    card, path = trained
    rmse = {method: figure.value for method, figure in card.rmse.items()}
    assert max(rmse["ridge"], rmse["twin"], rmse["gan"]) < 0.5 * min(rmse["mean"], rmse["transparent"])
    assert rmse[card.method] == min(rmse.values())
    assert rmse["mean"] == pytest.approx(rows().label.std(), rel=0.1)
    ablations = {each.modalities: each.rmse.value for each in card.ablations}
    assert ablations["face", "voice"] < ablations["face",] < ablations["voice",]
    assert (card.labelled, card.unlabelled, card.people) == (80, 80, 4)
    assert "chance" not in card.verdict
    assert "did best" in path.with_suffix(".md").read_text()


def test_labels_that_only_tell_people_apart_fool_no_judge(tmp_path):
    person = np.repeat(np.arange(4), 20)
    table = pd.get_dummies(person, prefix="cue", dtype=float).assign(person=person, label=person % 2)
    card = judge(read(tmp_path, table))
    assert min(figure.value for figure in card.rmse.values()) > 0.5


def test_random_labels_earn_no_claim(tmp_path):
    verdict = judge(read(tmp_path, rows(3, 6).assign(label=np.random.default_rng(1).random(18)))).verdict
    assert "No learned model" in verdict or "may be chance" in verdict


def test_only_the_gan_learns_from_unlabelled_rows():
    inputs = np.random.default_rng(0).normal(size=(60, 2)).astype(np.float32)
    labels = np.where(np.arange(60) < 10, inputs[:, 0], np.nan)
    moved = np.concatenate([inputs[:10], inputs[10:] + 2])
    for method, same in (("twin", True), ("gan", False)):
        first, second = (gan.predict(fit(method, ("a", "b"), x, labels, 0), inputs) for x in (inputs, moved))
        assert np.array_equal(first, second) == same


def test_a_missing_modality_widens_the_uncertainty_and_does_not_shift_the_score(trained):
    def scored(**cues):
        return Learned(trained[1]).scorer()(
            Second(second=0, status=Status.OK, score=0.1, attention=0.1, cues=cues)
        )

    both, face = scored(smile=0.9, liveliness=0.5), scored(smile=0.9)
    assert both.score == pytest.approx(0.8, abs=0.08)
    assert face.score == pytest.approx(both.score, abs=0.02)
    assert face.uncertainty > both.uncertainty
    assert scored(smile=0.1).score < 0.3
    assert scored().score is None
    frozen = Second(second=0, status=Status.FROZEN, cues={"liveliness": 1})
    assert Learned(trained[1]).scorer()(frozen) == frozen


def test_the_file_scores_a_video_without_torch(trained):
    code = (
        "import sys, engagecut; table = engagecut.analyze(sys.argv[1], estimator=sys.argv[2]);"
        "print('torch' in sys.modules, table.model[0],"
        "(table.score != table.attention).all(), table.score.count())"
    )
    done = run([sys.executable, "-c", code, face_clip(), trained[1]], capture_output=True, text=True)
    torch, model, replaced, count = done.stdout.split() or pytest.fail(done.stderr)
    assert (torch, replaced, count) == ("False", "True", "4")
    assert Learned(trained[1]).name in model


def test_a_file_for_other_cues_or_of_another_kind_is_refused(trained, tmp_path):
    with pytest.raises(EngagecutError, match="other cues: smile"):
        Learned(trained[1]).check(set(CUES) - {"smile"}, Options(), "full")
    for content in (
        b"hello",
        trained[1].read_bytes()[:200],
        trained[1].read_bytes().replace(b"engagecut", b"elsewhere"),
    ):
        (tmp_path / "other.onnx").write_bytes(content)
        with pytest.raises(EngagecutError, match="not an estimator file"):
            Learned(tmp_path / "other.onnx")


def test_a_european_spreadsheet_gives_the_same_examples(tmp_path):
    plain = read(tmp_path, rows())
    saved = rows().rename(columns={"person": "Subject", "label": " Label"}).assign(room="Küche")
    saved = read(tmp_path, saved, sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n")
    np.testing.assert_array_equal(saved.values, plain.values)
    np.testing.assert_array_equal(saved.labels, plain.labels)
    assert "room" in saved.notes[0]


def test_rows_of_single_seconds_become_windows(tmp_path):
    table = rows(3, 12).assign(second=np.tile(np.arange(12), 3), label=np.arange(36) // 6)
    assert read(tmp_path, table).values[:, 0] == pytest.approx(table.smile.to_numpy().reshape(-1, 3).mean(1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[t.person < "p2"], "too few people: 2"),
        (lambda t: t.assign(label=3), "Every label in .* is 3"),
        (lambda t: t.assign(label=None), "too few people: 0"),
        (lambda t: t.drop(columns="person"), "no column named person"),
        (lambda t: t.assign(person=t.person.mask(t.index == 4)), "line 6: person"),
        (lambda t: t.assign(person=t.person.mask(t.index == 159, "Total")), "line 161: .* sums up"),
        (
            lambda t: t.assign(label=t.label.astype(object).mask(t.index == 1, "high")),
            "line 3: label is 'high'",
        ),
        (
            lambda t: t.assign(smile=t.smile.astype(object).mask(t.index == 1, "big")),
            "line 3: smile is 'big'",
        ),
        (lambda t: t[["person", "label"]], "no cue that varies"),
        (lambda t: t.assign(clip="gone.mp4"), "line 2: clip is 'gone.mp4'. There is no such file"),
        (lambda t: t.assign(clip="labels.csv"), "line 2: labels.csv is not a video"),
        (lambda t: t.assign(clip=face_clip(), start_s=t.index), "line 7: start_s is 5"),
    ],
)
def test_bad_labels_are_named_and_leave_no_output(tmp_path, change, message):
    change(rows()).to_csv(tmp_path / "labels.csv", index=False)
    with pytest.raises(EngagecutError, match=message):
        train_estimator(tmp_path / "labels.csv", tmp_path / "out" / "ours.onnx")
    assert not (tmp_path / "out").exists()


def test_the_file_scores_a_live_call_while_its_words_are_transcribed(trained, tmp_path):
    clip = write_video(
        tmp_path / "call.mp4", face_frames(), 15, lay(4, (0.3, say("I slept badly all week.")))
    )
    Scribe(Settings(whisper_model="tiny"), Options(), live=False)  # Loads the model.
    with Server(tmp_path / "data", ("role", "ingest"), estimator=trained[1], whisper_model="tiny") as server:
        kept, unkept = (
            Call(server, options=Options(words=True, keep_transcript=keep)) for keep in (True, False)
        )
        for call in (unkept, kept):
            asyncio.run(send_file(clip, call.link))
        words = wait_for(lambda: read_words(server.settings, kept.id))
    assert "week" in " ".join(word.text for word in words)
    assert read_words(server.settings, unkept.id) == []
    assert Learned(trained[1]).name in kept.session().model
    assert all(second.score != second.attention for second in kept.wait(count=3))


def test_a_table_that_could_be_misread_is_refused(tmp_path):
    with pytest.raises(EngagecutError, match="both subject and participant"):
        read(tmp_path, rows().rename(columns={"person": "participant"}).assign(subject="history"))
    clips = rows()[["person", "label"]].assign(clip=str(face_clip()))
    with pytest.raises(EngagecutError, match="column start_time, whose unit is not known"):
        read(tmp_path, clips.assign(**{"Start time": 1, "End time": 2}))
    with pytest.raises(EngagecutError, match="no such file"):  # A rater's own scale is no measured cue.
        read(tmp_path, clips.assign(clip="gone.mp4", attention=clips.index))


def test_a_learned_score_is_not_taken_for_the_baseline(tmp_path):
    table = rows().assign(model=np.repeat(["full+rules-1", "full+learned-0a1b"], 80))
    assert np.isnan(read(tmp_path, table).scores).tolist() == [False] * 80 + [True] * 80


def test_what_the_analysis_says_of_a_clip_reaches_the_card(tmp_path):
    write_video(tmp_path / "two.mp4", [np.hstack([each, each[:, ::-1]]) for each in face_frames()[:45]], 15)
    table = rows(each=6)[["person", "label"]].assign(
        clip="two.mp4", distance_from_camera=1, start_s=np.tile([0, 1, 2], 8)
    )
    assert "two.mp4 shows several faces" in " ".join(read(tmp_path, table).notes)
