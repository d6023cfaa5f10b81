from dataclasses import replace

import numpy as np
import pytest

from benchmarks.grading_context import Rater, agreement, interview, likings
from engagecut.editors.contract import Finding
from engagecut.editors.footage import measure_footage
from engagecut.editors.grading.advise import advise
from engagecut.editors.grading.colour import YCBCR, luma
from engagecut.editors.grading.context.harmonise import SKIN_HUE_DEG, harmonise
from engagecut.editors.grading.context.style import context_grade
from engagecut.editors.grading.context.surroundings import page, random_page, shots
from engagecut.editors.grading.context.taste import Report, load_taste
from engagecut.editors.grading.luts import exact_cdl
from engagecut.editors.grading.recipe import Recipe, load_recipe, parse_recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.design import psnr_db
from engagecut.editors.grading.stills import some_pixels
from engagecut.errors import EngagecutError
from engagecut.media.images import Photo, load_image, save_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from tests.support.media import portrait, shipped, write_video
from tests.support.server import engagecut

PHOTO = portrait()[::4, ::4].copy()
PIXELS = some_pixels([Photo(PHOTO)])
FAULTS = {"darker": {"exposure": -1.6}, "flatter": {"contrast": -0.9}, "more blue": {"temperature": -0.5}}


def test_the_standard_grade_follows_the_page():
    on = {name: harmonise(PIXELS, page(name)).colours(PIXELS) for name in ("white", "black", "orange", "36f")}
    assert luma(on["white"]).mean() > luma(on["black"]).mean() + 0.03
    assert (on["orange"][0] - on["orange"][2]).mean() > (on["36f"][0] - on["36f"][2]).mean() + 0.02
    assert page("white", font="Times New Roman, serif").font == "serif"
    with pytest.raises(EngagecutError, match="not a colour"):
        page("blurple")


def test_the_standard_grade_is_mild_and_a_cdl_for_any_page_and_picture():
    rng = np.random.default_rng(0)
    for pixels in [PIXELS, PIXELS * 0.1, PIXELS * 0, PIXELS * 0 + 1] * 10:
        recipe = harmonise(pixels, random_page(rng))
        assert (
            exact_cdl(parse_recipe(recipe.data())) and np.abs(recipe.colours(pixels) - pixels).mean() < 0.16
        )


def test_green_neighbours_do_not_turn_a_face_green():
    def hue_off(pixels):
        blue, red = YCBCR[1:] @ pixels.mean(axis=1)
        return abs(np.degrees(np.arctan2(red, blue)) - SKIN_HUE_DEG)

    face, wall = some_pixels([Photo(portrait()[90:160, 195:255])]), PIXELS * 0 + luma(PIXELS)
    green = shots([PIXELS * [[0.5], [1], [0.5]]])
    assert hue_off(harmonise(face, green).colours(face)) < hue_off(face) + 8
    assert hue_off(harmonise(wall, green).colours(face)) > hue_off(face) + 20


def test_brightening_a_dark_shot_does_not_burn_out_a_small_face():
    face = some_pixels([Photo(portrait()[90:160, 195:255])], 60)
    wall = np.tile(np.linspace(0.05, 0.3, 4000, dtype=np.float32), (3, 1))
    bright = shots([PIXELS * 0.8 + 0.2])
    assert np.mean(harmonise(wall, bright).colours(face)[0] > 0.99) > 0.5
    assert np.mean(harmonise(np.hstack([wall, face]), bright).colours(face)[0] > 0.99) < 0.2


def test_the_command_brings_a_shot_closer_to_its_neighbours(tmp_path):
    spoilt = render(Recipe.of({"exposure": -1, "temperature": -0.3}), PHOTO)
    save_image(tmp_path / "shot.png", spoilt)
    neighbour = write_video(tmp_path / "next.mp4", [PHOTO] * 4)
    result = engagecut("grade", "context", tmp_path / "shot.png", neighbour, "--out", tmp_path / "r.json")
    assert result.returncode == 0, result.stderr
    assert psnr_db(render(load_recipe(tmp_path / "r.json"), spoilt), PHOTO) > psnr_db(spoilt, PHOTO) + 6


def test_learns_a_simulated_raters_taste(tmp_path):
    from engagecut.editors.grading.context.train import train_taste

    rng = np.random.default_rng(0)
    seen, unseen = {}, {}
    for name in ("astronaut.png", "chelsea.png", "rocket.jpg", "coffee.png"):
        rgb = load_image(shipped("scikit-image", name), 192).rgb
        for number, tile in enumerate(
            t for half in np.array_split(rgb, 3) for t in np.array_split(half, 3, 1)
        ):
            (unseen if name == "coffee.png" else seen)[f"{name}{number}"] = some_pixels([Photo(tile)], 512)
    rater = Rater(rng)
    report = train_taste(seen, interview(rater, seen, 120, rng, active=False), tmp_path)
    taste = load_taste(tmp_path)
    ours, baseline = agreement(rater, taste, unseen, 100, rng)
    liked = likings(rater, taste, unseen, rng)
    assert report.useful and ours > max(0.72, baseline)
    assert liked["policy"].mean() > max(liked["no edit"].mean(), liked["standard grade"].mean())

    save_image(tmp_path / "a.png", PHOTO)
    standard = context_grade(tmp_path / "a.png", background="navy").recipe
    assert context_grade(tmp_path / "a.png", background="navy", taste=tmp_path).recipe != standard
    no_better = Report(choices=200, kinds=("page",), agreement=0.6, baseline=0.7)
    (tmp_path / "taste.json").write_text(no_better.model_dump_json())
    assert context_grade(tmp_path / "a.png", background="navy", taste=tmp_path).recipe == standard


def test_a_lead_that_chance_could_give_does_not_replace_the_standard_grade():
    lead = {"kinds": ("page",), "agreement": 0.6, "baseline": 0.5}
    assert [Report(choices=count, **lead).useful for count in (20, 200)] == [False, True]


def three_shots(folder, fault):
    middle = render(Recipe.of(fault), PHOTO[::-1].copy())
    clip = write_video(folder / "film.mp4", [PHOTO] * 25 + [middle] * 25 + [PHOTO[:, ::-1]] * 25)
    return measure_footage(probe(clip))


def dip(start, end):
    return [Finding(kind="dip", start_frame=start, end_frame=end, evidence={})]


@pytest.mark.parametrize("cause", FAULTS)
def test_a_dip_on_an_odd_shot_gets_a_grade_that_mends_it(tmp_path, cause):
    footage = three_shots(tmp_path, FAULTS[cause])
    ((_, proposal),) = advise(footage, dip(28, 48))
    assert (proposal.start_frame, proposal.end_frame) == (25, 50) and cause in proposal.cause
    spoilt = next(read_frames(footage.media, 30)).rgb()
    clean = PHOTO[::-1].copy()
    assert psnr_db(render(parse_recipe(proposal.edit), spoilt), clean) > psnr_db(spoilt, clean) + 5
    assert advise(footage, dip(2, 22)) == []


def test_a_very_dark_shot_gets_back_both_its_light_and_its_contrast(tmp_path):
    footage = three_shots(tmp_path, {"exposure": -4})
    ((_, proposal),) = advise(footage, dip(28, 48))
    assert "darker" in proposal.cause and "flatter" in proposal.cause and "contrast -" not in proposal.action
    graded = render(parse_recipe(proposal.edit), next(read_frames(footage.media, 30)).rgb())
    assert graded.mean() > 0.75 * PHOTO.mean() and graded.std() > 0.75 * PHOTO.std()


def test_a_shot_of_dark_things_that_keeps_its_highlights_gets_none(tmp_path):
    night = render(Recipe.of(FAULTS["darker"]), PHOTO)
    night[:12, :40] = 250
    clip = write_video(tmp_path / "film.mp4", [PHOTO] * 25 + [night[::-1]] * 25 + [PHOTO[:, ::-1]] * 25)
    footage = measure_footage(probe(clip))
    assert len(footage.shots) == 3 and advise(footage, dip(28, 48)) == []


def test_a_refresh_decodes_nothing(tmp_path):
    footage = replace(three_shots(tmp_path, FAULTS["darker"]), folder=tmp_path / "kept")
    first = advise(footage, dip(28, 48))
    footage.media.path.unlink()
    assert first and advise(footage, dip(28, 48)) == first


def test_a_dip_on_an_ordinary_shot_gets_none(tmp_path):
    assert advise(three_shots(tmp_path, {"exposure": -0.2}), dip(28, 48)) == []


def test_a_grade_reaches_the_render_and_the_timeline(tmp_path):
    from engagecut.editors.export.files import write_timeline
    from engagecut.editors.timeline.build import build_timeline

    footage = three_shots(tmp_path, FAULTS["darker"])
    timeline = build_timeline(footage.media, [advise(footage, dip(28, 48))[0][1]])
    for name in ("cut.edl", "cut.mp4"):
        write_timeline(timeline, tmp_path / name)
    assert "ASC_SOP" in (tmp_path / "cut.edl").read_text()
    before, after = (
        np.array([picture.gray().mean() for picture in read_frames(probe(tmp_path / name))])
        for name in ("film.mp4", "cut.mp4")
    )
    assert np.flatnonzero(np.abs(after - before) > 3).tolist() == list(range(25, 50))
    assert np.ptp(after[25:50]) < 0.5
