import json

import pytest
import torch

from engagecut.editors.transitions.api import transitions
from engagecut.editors.transitions.learned.corpus import read_corpus
from engagecut.editors.transitions.learned.networks import FEATURES
from engagecut.editors.transitions.learned.run import train
from engagecut.errors import EngagecutError
from engagecut.progress import silent
from tests.support.media import write_video
from tests.transitions.corpus import STYLES, make_corpus, moving
from tests.transitions.footage import PHOTOS, photo


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("corpus"), [photo(n) for n in range(len(PHOTOS))], 40)


@pytest.fixture(scope="module")
def trained(corpus):
    torch.set_num_threads(1)
    return train(corpus, corpus / "no styles", steps=180, style_videos=2)


def test_it_beats_the_baselines_on_unseen_synthetic_footage(trained):
    _, report = trained
    assert list(report.recall) == ["model", "frequency", "markov", "default"]
    assert report.beats_baselines and not report.notes, report.table()


def test_conditioning_raises_the_likeness_to_each_style(trained):
    _, report = trained
    assert set(report.likeness) == set(STYLES)
    for likeness in report.likeness.values():
        assert likeness.plain < likeness.steered <= likeness.swapped, report.table()


def test_the_decoder_cannot_see_later_choices(trained):
    network = trained[0].network
    latent = network.encode(torch.zeros(1, 5, FEATURES))
    one, other = (network.decode(latent, torch.tensor([[31, 1, 2, last]]))[0] for last in (3, 9))
    assert torch.allclose(one[:3], other[:3], atol=1e-5) and not torch.allclose(one[3], other[3], atol=1e-3)


def test_a_saved_model_chooses_for_more_than_eight_clips(trained, corpus, tmp_path):
    trained[0].save(tmp_path / "model.pt")
    clips = sorted((corpus / "media").iterdir())
    choices = transitions(clips, "anime", model=tmp_path / "model.pt")
    assert len(choices) == 9 and all("trained model" in choice.reason for choice in choices)
    with pytest.raises(EngagecutError, match="not a transitions model"):
        transitions(clips[:2], model=clips[0])


def test_held_out_videos_share_no_footage(corpus):
    videos, _ = read_corpus(corpus, None, set(STYLES), silent)
    sides = [{shot.path for v in videos if v.held_out == side for shot in v.shots} for side in (False, True)]
    assert all(sides) and not sides[0] & sides[1]


def test_auto_transition_layout(tmp_path):
    marks = [("mix", 800, 1200), ("direct_cut", 1600, 1600), ("swirl", 2000, 2100)]
    template = {"transition": [{"name": n, "start": a, "end": b, "duration": b - a} for n, a, b in marks]}
    for key in "abcde":
        (tmp_path / "template_download" / key).mkdir(parents=True)
        write_video(tmp_path / "template_download" / key / "out.mp4", moving(photo(0), "in", frames=60))
    splits = {"train": dict.fromkeys("abcdz", template), "test": {"e": template}}
    (tmp_path / "annotation.json").write_text(json.dumps({"templates": splits}))
    videos, notes = read_corpus(tmp_path, None, set(), silent)
    assert [video.held_out for video in videos] == [False] * 4 + [True]
    assert videos[0].joins == [("mix", 0.4), ("cut", 0)]
    assert [shot.frames for shot in videos[0].shots] == [range(20), range(30, 40), range(40, 50)]
    assert "1 videos that are missing" in notes[0]
    assert (
        train(tmp_path / "annotation.json", tmp_path / "none", steps=30, style_videos=1)[1].held_out_joins
        == 2
    )


def test_too_few_videos_are_refused(tmp_path):
    with pytest.raises(EngagecutError, match="holds 0 edited videos"):
        read_corpus(tmp_path, None, set(), silent)
