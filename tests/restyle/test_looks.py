"""The shipped networks, the guard and the search, without a judge."""

import shutil

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from scipy.stats import spearmanr

from engagecut.editors.restyle.attributes import Attribute
from engagecut.editors.restyle.field import CHANNELS, SIDE, Canvas, as_tensor, resized, to_ycc
from engagecut.editors.restyle.finish import Finisher
from engagecut.editors.restyle.guard import Guard
from engagecut.editors.restyle.networks import LATENT, SHIPPED, Networks, style_of
from engagecut.editors.restyle.request import Search
from engagecut.editors.restyle.scene import LEAST_DIFFERENCE, Scene, Trials
from engagecut.editors.restyle.search import search
from engagecut.editors.restyle.student import distil
from engagecut.editors.restyle.training.painter import style_distance
from engagecut.editors.restyle.training.run import train_restyle
from engagecut.errors import EngagecutError
from engagecut.media.images import load_image, save_image
from engagecut.records import Box
from tests.support.media import face_clip, portrait, shipped

FACE = Box(left=0.34, top=0.14, width=0.2, height=0.2)
REDNESS = Attribute("redness", "levels", lambda pictures: 255 * to_ycc(pictures)[:, 2].mean((1, 2)))


@pytest.fixture(scope="module")
def scene():
    return Scene(Networks.load(), as_tensor(portrait()), [FACE])


def random_fields(scene, count, strength=1.0):
    noise = torch.randn(count, LATENT, generator=torch.Generator().manual_seed(7))
    return scene.fields(scene.networks.prior(noise), torch.full([count], strength))


def test_the_painter_moves_a_picture_towards_another_pictures_style(scene):
    model = resized(as_tensor(load_image(shipped("scikit-image", "rocket.jpg")).rgb))
    style, original = style_of(scene.networks.painter.encode(model)), scene.canvas.pictures
    half, full = scene.canvas.paint(scene.fields(style.expand(2, -1), torch.tensor([0.5, 1]))).split(1)
    torch.manual_seed(0)
    before, midway, after = (float(style_distance(each, model)) for each in (original, half, full))
    assert after < 0.4 * before
    assert after < midway < before


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("working_side", [1024, 200])
def test_strength_zero_is_the_picture_itself(scene, kind, working_side):
    rgb = portrait()[:301].astype(kind) * (np.iinfo(kind).max // 255)
    result = Finisher(rgb, working_side)(random_fields(scene, 1, 0.0))
    assert result.dtype == kind
    assert np.abs(result.astype(int) - rgb).max() <= np.iinfo(kind).max // 1000


def test_a_large_picture_keeps_the_detail_that_its_working_copy_lacks(scene):
    for field in random_fields(scene, 3).split(1):
        direct, via_copy = (Finisher(portrait(), side)(field) for side in (512, 170))
        fine = [
            cv2.Laplacian(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY), cv2.CV_32F).ravel()
            for each in (direct, via_copy)
        ]
        assert cv2.PSNR(direct, via_copy) > 34
        assert np.corrcoef(fine)[0, 1] > 0.9
        assert fine[1].std() > 0.85 * fine[0].std()


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 2), (5, 7)])
def test_any_shape_can_be_finished(scene, shape):
    rgb = cv2.resize(portrait(), shape[::-1])
    assert Finisher(rgb)(random_fields(scene, 1)).shape == rgb.shape


def test_the_guard_refuses_flat_inverted_burnt_drowned_and_faceless_pictures(scene):
    original = scene.canvas.pictures
    faceless = original.clone()
    faceless[..., 16:46, 42:72] = 0.6
    cyan = torch.tensor([0.0, 1, 1]).view(1, 3, 1, 1).expand_as(original)
    drowned = original * torch.tensor([0.8, 0.8, 0.1]).view(3, 1, 1) + torch.tensor([0.2, 0.1, 0]).view(
        3, 1, 1
    )
    assert Guard(drowned).harm(drowned) == 0
    assert (scene.guard.harm(torch.cat([cyan, 1 - original, original + 0.4, drowned, faceless])) > 0).all()
    assert scene.guard.harm(torch.cat([original, original * 0.8 + 0.05])).tolist() == [0, 0]
    assert Guard(original).harm(faceless) == 0


@pytest.fixture(scope="module")
def redder(scene):
    return distil(REDNESS, scene, seed=0)


def test_a_judge_is_distilled_into_a_student_that_ranks_other_styles(scene, redder):
    restyled = scene.canvas.paint(random_fields(scene, 32, 0.7)).clamp(0, 1)
    assert spearmanr(redder(restyled), REDNESS.score(restyled)).statistic > 0.8


@pytest.mark.parametrize("sampler", ["langevin", "metropolis", "hamiltonian"])
def test_a_search_finds_different_harmless_looks_that_the_judge_prefers(scene, redder, sampler):
    trials = Trials(scene, redder)
    search(trials, Search(sampler=sampler, evaluations=128))
    results = scene.canvas.paint(torch.cat([look.field for look in trials.best(4)]))
    at_random = REDNESS.score(scene.canvas.paint(random_fields(scene, 16, 0.5)))
    assert 64 < len(trials) <= 128
    assert REDNESS.score(results).mean() > at_random.mean() + at_random.std()
    assert scene.guard.harm(results).max() < 1e-4
    assert torch.pdist(results.flatten(1)).min() / (3 * SIDE**2) ** 0.5 > LEAST_DIFFERENCE / 3


def test_a_shots_looks_keep_the_content_of_its_other_frames():
    """The middle frame has no highlights, so nothing in it speaks for a pale title that comes later."""
    middle, title = as_tensor(portrait() // 2), np.full((128, 128, 3), 255, np.uint8)
    for line in range(20, 128, 20):
        cv2.putText(title, "THE END", (0, line), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (205, 205, 205), 2)
    title, lost = as_tensor(title), []
    for later in (middle, title):
        trials = Trials(Scene(Networks.load(), middle, shot=[(later, [])]), lambda each: each.mean((1, 2, 3)))
        search(trials, Search(sampler="metropolis", evaluations=128))
        fields = torch.cat([look.field for look in trials.best(3)])
        lost.append(float(Guard(title).lost(Canvas(title).paint(fields).clamp(0, 1)).max()))
    assert lost[0] > 0.1
    assert lost[1] == 0


def test_a_fixed_strength_is_kept_and_a_seed_repeats(scene, redder):
    runs = [Trials(scene, redder), Trials(scene, redder)]
    for trials in runs:
        search(trials, Search(sampler="metropolis", strength=0.4, evaluations=128))
    first, again = (trials.best(3) for trials in runs)
    assert [look.strength for look in first] == pytest.approx([0.4] * 3)
    assert [look.predicted_gain for look in first] == [look.predicted_gain for look in again]


def test_a_field_is_the_same_at_any_size():
    field = 0.05 * torch.randn(1, CHANNELS, 4, 4, generator=torch.Generator().manual_seed(0))
    picture = as_tensor(portrait())
    large, small = resized(Canvas(picture).paint(field)), Canvas(resized(picture)).paint(field)
    assert (large - small).abs().mean() < 0.15 * (small - resized(picture)).abs().mean()


def test_training_writes_weights_that_load(tmp_path):
    for number in range(5):
        save_image(tmp_path / "paintings" / f"{number}.jpg", portrait()[80 * number :][:150])
    measures = train_restyle(tmp_path / "paintings", [face_clip()], tmp_path / "weights", False, 8, 4)
    distance, _ = measures.values()
    assert distance["painter"] < distance["unchanged"]
    assert Networks.load(tmp_path / "weights").painter.last.weight.abs().max() > 0


def test_missing_or_newer_weights_are_named(tmp_path):
    with pytest.raises(EngagecutError, match=r"painter\.safetensors is missing or damaged"):
        Networks.load(tmp_path)
    shutil.copytree(SHIPPED, tmp_path / "new")
    save_file(load_file(SHIPPED / "prior.safetensors"), tmp_path / "new/prior.safetensors", {"version": "2"})
    with pytest.raises(EngagecutError, match="newer engagecut"):
        Networks.load(tmp_path / "new")
