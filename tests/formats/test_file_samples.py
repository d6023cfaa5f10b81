"""The files that users kept from version 1 open, and mean what they meant. The inputs are in `make`."""

import numpy as np
import pytest
import torch

import engagecut
from engagecut.editors.camera.move import load_move
from engagecut.editors.camera.words import describe
from engagecut.editors.grading.context.scenes import Scenes
from engagecut.editors.grading.context.surroundings import page
from engagecut.editors.grading.context.taste import Taste, load_report, load_taste
from engagecut.editors.grading.recipe import Recipe, load_recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.align import align
from engagecut.editors.grading.reverse.guess import first_guess
from engagecut.editors.grading.reverse.samples import sample
from engagecut.editors.grading.stills import some_pixels
from engagecut.editors.project import load_project
from engagecut.editors.transitions.learned.model import Model
from engagecut.editors.transitions.learned.networks import FEATURES, START
from engagecut.editors.transitions.style import read_style
from engagecut.media.images import Photo
from engagecut.media.probe import probe
from engagecut.models.learned.labels import read_examples
from engagecut.models.learned.runner import Learned
from engagecut.records import Options, Second, Status
from engagecut.streaming.audience.files import read_audience
from tests.formats.inputs import V1, picture


def test_a_project_is_found_beside_its_video_and_renders(tmp_path):
    found = load_project(V1 / "project").suggestions
    assert [(each.id, each.start_frame, each.end_frame) for each in found] == [
        ("camera-192", 192, 312),
        ("trim-192", 192, 312),
        ("grade-576", 576, 672),
        ("trim-576", 576, 672),
        ("transition-576", 576, 587),
        ("keep-408", 408, 492),
    ]
    drawn = engagecut.export(V1 / "project", "camera-192,grade-576,transition-576", tmp_path / "drawn.mp4")
    assert probe(drawn.path).require_video().frames == 864
    assert engagecut.export(V1 / "project", "trim-192,trim-576", tmp_path / "cut.edl").frames == 864 - 216
    retimed = (tmp_path / "cut.retimed.srt").read_text("utf-8")
    assert "00:00:20,000 --> 00:00:22,000\nÜber den Hügeln" in retimed


def test_seconds_csv():
    audience, _ = read_audience([V1 / "seconds.csv"], 72)
    assert audience.scores.shape == (1, 72)
    assert audience.scores[0, :4] == pytest.approx([0.56, 0.58, 0.61, np.nan], abs=1e-3, nan_ok=True)
    assert np.flatnonzero(audience.absent).tolist() == [3]


def test_labels_csv(settings):
    examples = read_examples(V1 / "labels.csv", settings, Options())
    assert {"tilt_deg", "smile"} <= set(examples.names) and "format_version" not in examples.names
    rated = ~np.isnan(examples.labels)
    assert sorted(examples.labels[rated]) == [1] * 3 + [4] * 3 + [5] * 6
    assert examples.values[examples.labels == 1, examples.names.index("tilt_deg")].tolist() == [-30] * 3
    assert len(examples.labelled_people) == 3


def test_a_recipe_of_every_operation_gives_the_same_pixels():
    recipe = load_recipe(V1 / "recipe.json")
    assert len(recipe.steps) == 16
    graded = render(recipe, picture(0))
    assert graded[[5, 60, 120, 200], [5, 250, 160, 40], 1].tolist() == pytest.approx(
        [244, 216, 168, 205], abs=1
    )
    assert graded.mean() == pytest.approx(198.4, abs=0.5)


def test_a_style():
    style = read_style(V1 / "style.json")
    assert (style.description, style.pace, style.variety) == ("Calm", 1.4, 2)
    assert style.weights == {"cut": 6, "mix": 3, "cube": 1}


def test_a_camera_move():
    move = load_move(V1 / "move.json")
    assert (move.rate, move.seconds, move.aspect) == (3, 4, pytest.approx(16 / 9))
    assert describe(move) == "pans right by 25% of the width, with handheld shake"
    assert move.shake[1, :4] == pytest.approx([-0.002483, -0.000268, 0, 0.002906])


def test_an_estimator_scores_as_its_labels_did():
    learned = Learned(V1 / "estimator.onnx")
    assert (learned.card.people, learned.card.labelled) == (6, 120)
    low, high = learned.card.label_low, learned.card.label_high
    for turn_deg, smile in ((5, 0.8), (30, 0.2)):
        second = Second(second=0, status=Status.OK, score=0.5, cues={"turn_deg": turn_deg, "smile": smile})
        label = 4 - turn_deg / 20 + smile
        assert learned.scorer()(second).score == pytest.approx((label - low) / (high - low), abs=0.02)


def test_a_taste_for_brighter_pictures():
    report = load_report(V1 / "taste")
    assert (report.choices, report.kinds, report.useful) == (40, ("page",), True)
    taste, rgb = load_taste(V1 / "taste"), picture(0)
    pixels, white = some_pixels([Photo(rgb, None)]), page("white")
    styled = render(taste.style(pixels, white), rgb)
    assert styled.mean() > render(Taste(taste.scores).style(pixels, white), rgb).mean() + 20
    scenes = Scenes.of([(pixels, white, Recipe(()))])
    dark, bright = (taste.scores(scenes.view(np.array([[step, 0, 0]]))).mean() for step in (-0.5, 0.5))
    assert dark < bright


def test_a_reverse_design_network():
    before = picture(1)
    pair = align(Photo(before, None), Photo((before * 0.7).astype(np.uint8), None))
    guess = first_guess(sample(pair, 4000), "darker", V1 / "reverse.onnx")
    assert list(guess.strengths) == ["exposure"]
    assert guess.strengths["exposure"] == pytest.approx([2.2 * np.log2(0.7)], abs=0.1)


def test_a_transitions_model():
    model = Model.load(V1 / "transitions.pt")
    clips = model.network.centre + model.network.spread * torch.arange(3.0 * FEATURES).sin().reshape(1, 3, -1)
    with torch.no_grad():
        logits = model.network.logits(
            model.network.decode(model.network.encode(clips), torch.tensor([[START, 1]]))
        )
    expected = [0.9664, -0.7843, -1.4379, 4.9559, 1.3194, -1.4465]
    assert logits[0, :, :3].flatten().tolist() == pytest.approx(expected, abs=0.01)
    assert sorted(model.styles) == ["anime", "influencer", "nature", "slideshow", "vlog"]
    assert model.likeness([0, 1], model.styles["anime"]) == pytest.approx(0.9965, abs=1e-3)
