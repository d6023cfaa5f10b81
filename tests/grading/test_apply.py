import json

import av
import numpy as np
import PyOpenColorIO as ocio
import pytest

from engagecut.editors.grading import effect
from engagecut.editors.grading.apply import apply_grade
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.recipe import Recipe, Step, load_recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.design import psnr_db
from engagecut.editors.grading.reverse.generate import random_edit
from engagecut.errors import EngagecutError
from engagecut.media.colours import Colours, Converter
from engagecut.media.images import load_image, save_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from tests.support.media import portrait, write_video
from tests.support.server import engagecut

PHOTO = portrait()[::2, ::2].copy()
SIMPLE = Recipe.of({"exposure": 0.4, "contrast": 0.2, "temperature": 0.2, "tint": -0.1, "saturation": 0.3})
CURVED = Recipe.of({"shadows": 0.5, "hue": 15, "colour_curves": np.linspace(-0.05, 0.05, 18)})


def through_ocio(path):
    transform = ocio.FileTransform(str(path), interpolation=ocio.INTERP_TETRAHEDRAL)
    pixels = PHOTO.astype(np.float32) / 255
    ocio.Config.CreateRaw().getProcessor(transform).getDefaultCPUProcessor().applyRGB(pixels)
    return pixels.clip(0, 1) * 255


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - {"black_and_white"}))
def test_an_operation_does_nothing_at_zero_and_something_beyond(name):
    size = OPERATIONS[name].size
    assert np.array_equal(render(Recipe((Step(name, (0.0,) * size),)), PHOTO), PHOTO)
    assert psnr_db(render(Recipe.of({name: [30 if name == "hue" else 0.8] * size}), PHOTO), PHOTO) < 48


def test_operations_go_the_way_that_they_say():
    def on(colour, **strengths):
        return render(Recipe.of(strengths), np.full((9, 9, 3), colour, np.uint8)).astype(int)

    assert on(100, exposure=1)[0, 0, 0] == 137
    assert np.all(np.diff(on(128, temperature=0.3)[0, 0]) < 0)
    assert on(128, tint=0.3)[0, 0].argmin() == 1
    assert on((200, 40, 40), hue=30)[0, 0, 1] > 40
    assert on(128, vignette=0.5)[0, 0, 0] < 100 < on(128, vignette=0.5)[4, 4, 0]
    assert np.ptp(on((200, 40, 40), black_and_white=[0, 0])) == 0
    only_blues = np.eye(18)[6 + 4]
    assert np.array_equal(on((200, 40, 40), colour_bands=only_blues), on((200, 40, 40)))


@pytest.mark.parametrize(
    "recipe,name,levels", [(SIMPLE, "a.cdl", 0.51), (SIMPLE, "a.cube", 2), (CURVED, "a.cube", 2)]
)
def test_opencolorio_reproduces_our_pixels(tmp_path, recipe, name, levels):
    assert apply_grade(recipe, out=tmp_path / name) == []
    errors = np.abs(through_ocio(tmp_path / name) - render(recipe, PHOTO))
    assert errors.max() < levels and errors.mean() < 0.3


def test_exports_name_what_they_cannot_hold(tmp_path):
    recipe = Recipe.of({"shadows": 0.6, "vignette": 0.3})
    assert "vignette" in apply_grade(recipe, out=tmp_path / "a.cube")[0]
    left_out, rough = apply_grade(recipe, out=tmp_path / "a.cdl")
    assert "vignette" in left_out and "shadows" in rough
    wanted = render(Recipe.of({"shadows": 0.6}), PHOTO).astype(int)
    assert np.abs(through_ocio(tmp_path / "a.cdl") - wanted).mean() < 0.5 * np.abs(PHOTO - wanted).mean()
    native = effect.native(recipe.data(), 64, 64, 1)
    assert native.cdl is None and native.lost == "the vignette"
    assert effect.native(SIMPLE.data(), 64, 64, 1).cdl.saturation == 1.3


def test_recipes_survive_a_file_as_editors_save_it(tmp_path):
    rng = np.random.default_rng(0)
    for encoding in ["utf-8", "utf-8-sig", "utf-16"] * 10:
        recipe = Recipe.of(random_edit(rng))
        (tmp_path / "a.json").write_text(recipe.text(fit="a note"), encoding, newline="\r\n")
        assert load_recipe(tmp_path / "a.json") == recipe


@pytest.mark.parametrize(
    "steps,message",
    [
        ('\n{"op": "tint" "amount": 1}', "line 2"),
        ('{"op": "exposur", "stops": 1}', "operation 1.*Use: exposure"),
        ('{"op": "tint", "amount": 0}, {"op": "exposure", "amount": 1}', "operation 2.*'amount'.*\"stops\""),
        ('{"op": "exposure", "stops": NaN}', '"stops" must be a number from -4 to 4'),
        ('{"op": "exposure", "stops": true}', '"stops" must be'),
        ('{"op": "exposure"}', 'needs the field "stops"'),
        ('{"op": "tone_curve", "shift": [0]}', '"shift" must be a list of 10'),
        ("3", 'needs the field "op"'),
        pytest.param("[" * 100_000, "cannot be read", id="nested"),
    ],
)
def test_a_broken_recipe_names_its_line_or_field(tmp_path, steps, message):
    (tmp_path / "a.json").write_text(f'{{"operations": [{steps}]}}')
    with pytest.raises(EngagecutError, match=message):
        apply_grade(tmp_path / "a.json", out=tmp_path / "a.cube")
    assert not (tmp_path / "a.cube").exists()


def test_the_strongest_recipe_still_renders():
    assert (
        render(Recipe((Step("exposure", (4.0,)),) * 49 + (Step("tone_curve", (0.0,) * 10),)), PHOTO).max()
        == 255
    )


def test_an_image_keeps_its_depth_and_alpha_and_is_never_replaced(tmp_path):
    save_image(tmp_path / "a.png", PHOTO * np.uint16(257), PHOTO[..., 0] * np.uint16(257))
    apply_grade(SIMPLE, tmp_path / "a.png", out=tmp_path / "b.tif")
    graded = load_image(tmp_path / "b.tif")
    assert len(np.unique(graded.rgb)) > 256 and np.array_equal(graded.alpha // 257, PHOTO[..., 0])
    assert psnr_db(graded.rgb8, render(SIMPLE, PHOTO)) > 55
    with pytest.raises(EngagecutError, match="also an input"):
        apply_grade(SIMPLE, tmp_path / "a.png", out=tmp_path / "a.png")


@pytest.mark.parametrize("colours", [Colours(), Colours(6, 6, 6, full_range=True)])
@pytest.mark.parametrize("recipe", [CURVED, Recipe.of({"exposure": 0.5, "vignette": 0.4, "blur": 0.5})])
def test_a_frame_is_graded_like_an_image(colours, recipe):
    frame = Converter(colours)(av.VideoFrame.from_ndarray(PHOTO[:250, :202].copy(), "rgb24"))
    colours.tag(frame)
    before = frame.to_ndarray(format="rgb24")
    after = effect.build(recipe.data(), 202, 250, 1)(frame, 0).to_ndarray(format="rgb24")
    assert psnr_db(after, render(recipe, before)) > 40 > psnr_db(after, before) + 10
    assert np.array_equal(frame.to_ndarray(format="rgb24"), before)


def test_the_command_grades_a_video_and_keeps_its_sound(tmp_path):
    clip = write_video(tmp_path / "a.mp4", [PHOTO] * 5, sound=np.sin(np.arange(3200) / 5))
    (tmp_path / "a.json").write_text(json.dumps(SIMPLE.data()))
    result = engagecut("grade", "apply", tmp_path / "a.json", clip, "--out", tmp_path / "b.mp4")
    assert result.returncode == 0 and "b.mp4" in result.stderr, result.stderr
    info = probe(tmp_path / "b.mp4")
    assert info.video.frames == 5 and info.audio
    assert psnr_db(next(read_frames(info)).rgb(), render(SIMPLE, next(read_frames(probe(clip))).rgb())) > 33


def test_a_lut_is_not_taken_for_a_recipe(tmp_path):
    apply_grade(SIMPLE, out=tmp_path / "look.cube")
    with pytest.raises(EngagecutError, match="is a LUT, not a recipe"):
        load_recipe(tmp_path / "look.cube")
