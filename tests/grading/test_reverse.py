import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.recipe import Recipe, load_recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.align import align
from engagecut.editors.grading.reverse.design import reverse_grade
from engagecut.editors.grading.reverse.features import text_features
from engagecut.editors.grading.reverse.guess import first_guess
from engagecut.editors.grading.reverse.samples import sample
from engagecut.errors import EngagecutError
from engagecut.media.images import Photo, load_image, save_image
from tests.support.media import portrait, shipped

PHOTO = portrait()
WARM = {"exposure": 0.5, "temperature": 0.25, "vignette": 0.3}


@pytest.fixture
def reverse(tmp_path):
    def run(edited, source=PHOTO, name="edited.png", alpha=None, **options):
        save_image(tmp_path / "source.png", source)
        save_image(tmp_path / name, edited, alpha)
        return reverse_grade(tmp_path / "source.png", tmp_path / name, **options)

    return run


def strengths(recipe):
    return {step.op: step.values[0] for step in recipe.steps}


@pytest.mark.parametrize(
    "edit",
    [
        {},
        WARM,
        {"contrast": 0.3, "saturation": -0.4, "sharpen": 1.0},
        {"shadows": 0.6, "hue": -20, "blur": 0.3},
        {"black_and_white": [0.2, 0.0], "highlights": -0.6},
        {"exposure": -2.5},
        {"hue": 150},
    ],
    ids=lambda edit: "-".join(edit),
)
def test_finds_just_the_operations_and_their_strengths(reverse, edit):
    found = reverse(render(Recipe.of(edit), PHOTO))
    assert strengths(found.recipe) == pytest.approx(strengths(Recipe.of(edit)), rel=0.1)
    assert not found.shows and found.psnr_db > 45


@pytest.mark.parametrize("moved", [False, True])
def test_copes_with_a_resized_cropped_and_compressed_edit(reverse, moved):
    edited = render(Recipe.of(WARM), PHOTO)
    edited = cv2.resize(edited[40:430, 90:] if moved else edited, None, None, 0.7, 0.7, cv2.INTER_AREA)
    found = reverse(edited, name="edited.jpg")
    assert strengths(found.recipe) == pytest.approx(WARM, abs=0.04)
    assert found.moved == moved


def test_reports_a_local_change_and_ignores_what_is_transparent(reverse, tmp_path):
    edited, alpha = render(Recipe.of(WARM), PHOTO), np.full(PHOTO.shape[:2], 255, np.uint8)
    edited[20:120, 390:490], alpha[20:120, 390:490] = (0, 90, 200), 0
    found = reverse(edited, unexplained=tmp_path / "left.png")
    assert strengths(found.recipe) == pytest.approx(WARM, abs=0.02)
    assert 0.03 < found.unexplained_share < 0.05 and "top right" in str(found)
    assert tuple(load_image(tmp_path / "left.png").rgb[70, 440]) == (255, 170, 0)
    assert not reverse(edited, alpha=alpha).shows


def test_grey_sixteen_bit_pictures(reverse):
    grey = np.repeat(PHOTO[..., 1:2], 3, axis=2) * np.uint16(257)
    found = reverse(render(Recipe.of({"contrast": -0.4}), grey), grey)
    assert strengths(found.recipe) == pytest.approx({"contrast": -0.4}, abs=0.01)


@pytest.mark.parametrize("other", ["coffee.png", None])
def test_unrelated_pictures_get_no_recipe(reverse, tmp_path, other):
    edited = load_image(shipped("scikit-image", other)).rgb if other else np.full_like(PHOTO, 90)
    with pytest.raises(EngagecutError, match="unrelated"):
        reverse(edited, out=tmp_path / "recipe.json")
    assert not (tmp_path / "recipe.json").exists()


def test_the_description_moves_the_first_guess():
    samples = sample(align(Photo(PHOTO), Photo(render(Recipe.of({"highlights": 0.12}), PHOTO))), 1024)
    told, untold = (first_guess(samples, text).belief for text in ("brighten the highlights", "sharpen it"))
    assert told["highlights"] > untold["highlights"] and told["sharpen"] < untold["sharpen"]


def test_the_command_runs_without_torch(tmp_path):
    save_image(tmp_path / "a.png", PHOTO)
    save_image(tmp_path / "b.png", render(Recipe.of(WARM), PHOTO))
    program = "import sys; sys.modules['torch'] = None; from engagecut.cli.app import main; main()"
    command = [sys.executable, "-c", program, "grade", "reverse", "a.png", "b.png", "--text", "warmer"]
    result = subprocess.run([*command, "--out", "r.json"], cwd=tmp_path, capture_output=True, text=True)
    assert "exposure +0.50 stops" in result.stdout, result.stderr
    assert strengths(load_recipe(tmp_path / "r.json")) == pytest.approx(WARM, abs=0.01)


def test_training_beats_its_baselines_and_its_network_runs(tmp_path):
    from engagecut.editors.grading.reverse.train import train_reverse

    for name in ("coffee.png", "astronaut.png", "chelsea.png"):
        Image.open(shipped("scikit-image", name)).reduce(2).save(tmp_path / name)
    scores = train_reverse(tmp_path, tmp_path / "net.onnx", edits=1200, epochs=25)
    assert scores["network"] > scores["every operation"] + 0.1
    samples = sample(align(Photo(PHOTO), Photo(PHOTO)), 1024)
    assert first_guess(samples, "", tmp_path / "net.onnx").belief.keys() == OPERATIONS.keys()
    with pytest.raises(EngagecutError, match="not a network"):
        first_guess(samples, "", tmp_path / "coffee.png")


def test_words_that_the_network_never_saw_say_nothing():
    assert not text_features("zebra quokka wedding").any()
    assert np.array_equal(text_features("brighten, zebra"), text_features("brighten"))
    assert text_features("brightening").any()
