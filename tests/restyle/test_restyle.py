"""The command and the calls, with the real SigLIP as judge."""

import json

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

import engagecut
from engagecut import errors
from engagecut.editors.restyle import judging
from engagecut.editors.restyle.attributes import Attribute, phrase
from engagecut.editors.restyle.field import as_tensor, resized
from engagecut.editors.restyle.ratings import embed, fit_ratings, read_ratings
from engagecut.editors.restyle.siglip import Siglip
from engagecut.editors.restyle.student import LESSONS
from engagecut.errors import EngagecutError
from engagecut.media.images import load_image, save_image
from engagecut.models.face import find_faces
from tests.restyle.shallow import shallow_siglip
from tests.support.media import face_clip, portrait
from tests.support.server import engagecut as command

QUICK = {"evaluations": 128, "count": 2, "sampler": "metropolis"}


@pytest.fixture
def photo(tmp_path):
    save_image(tmp_path / "photo.jpg", cv2.resize(portrait(), (1300, 1100), interpolation=cv2.INTER_CUBIC))
    return tmp_path / "photo.jpg"


def judged_by(monkeypatch, score):
    """A judge that takes no time. Returns the list of what it was shown."""
    shown = []

    def judge(pictures):
        shown.extend(pictures)
        return score(pictures)

    attribute = Attribute("the judge", "points", judge)
    monkeypatch.setattr(judging, "_attribute", lambda *_: (attribute, []))
    return shown


def test_the_command_writes_full_size_variants_with_the_judges_true_gains(photo, tmp_path, settings):
    done = command(
        "restyle", photo, "--for", "Scary", "--out", tmp_path / "d", "--count", 3, "--evaluations", 192
    )
    assert done.returncode == 0, done.stderr
    assert "Searching styles" in done.stderr
    assert sorted(path.name for path in (tmp_path / "d").iterdir()) == [
        "01.jpg",
        "02.jpg",
        "03.jpg",
        "scores.json",
        "sheet.jpg",
    ]
    scores = json.loads((tmp_path / "d/scores.json").read_text())
    gains = [each["gain"] for each in scores["variants"]]
    assert gains == sorted(gains, reverse=True)
    assert scores["beats_original"]
    best, scary = load_image(tmp_path / "d/01.jpg").rgb, phrase(Siglip(), "scary").score
    assert best.shape == (1100, 1300, 3)
    assert float(scary(as_tensor(best)) - scary(as_tensor(load_image(photo).rgb))) == pytest.approx(
        gains[0], abs=0.25
    )
    assert len(find_faces(best, settings)) == 1


def test_the_search_never_asks_the_judge_and_a_loss_is_said(photo, tmp_path, monkeypatch):
    original = resized(as_tensor(load_image(photo).rgb))
    shown = judged_by(monkeypatch, lambda pictures: -(resized(pictures) - original).abs().mean((1, 2, 3)))
    asked_by_then = []

    def watch(done, step):
        if step == "Searching styles":
            asked_by_then.append(len(shown))

    result = engagecut.restyle(photo, "anything", tmp_path / "d", progress=watch, **QUICK)
    assert set(asked_by_then) == {1 + LESSONS}
    assert len(shown) == 1 + LESSONS + 1 + len(result.variants)
    assert not result.beats_original
    assert result.notes[0].startswith("Nothing beat the original")


def test_transparency_and_16_bits_are_kept(tmp_path, monkeypatch):
    judged_by(monkeypatch, lambda pictures: pictures.mean((1, 2, 3)))
    alpha = np.linspace(0, 65535, 200 * 200).astype(np.uint16).reshape(200, 200)
    save_image(tmp_path / "card.tif", portrait()[300:500, :200].astype(np.uint16) * 257, alpha)
    result = engagecut.restyle(tmp_path / "card.tif", "bright", tmp_path / "d", **QUICK)
    written = load_image(tmp_path / "d" / result.variants[0].file)
    assert written.rgb.dtype == np.uint16
    assert np.array_equal(written.alpha, alpha)


def test_a_white_title_is_judged_on_black_that_no_style_changes(tmp_path, monkeypatch):
    shown = judged_by(monkeypatch, lambda pictures: pictures[:, 0].mean((1, 2)))
    alpha = np.zeros((200, 400), np.uint8)
    alpha[60:140, 100:300] = 255
    save_image(tmp_path / "title.png", np.full((200, 400, 3), 230, np.uint8), alpha)
    engagecut.restyle(tmp_path / "title.png", "red", tmp_path / "d", **QUICK)
    assert max(float(each[:, :20].max()) for each in shown) == 0
    assert shown[-1].max() > 0.5


def test_a_video_or_a_variant_that_would_be_replaced_is_refused_before_the_search(
    photo, tmp_path, monkeypatch
):
    monkeypatch.delattr(judging, "judge_looks")
    with pytest.raises(EngagecutError, match=r"photo\.jpg is a file, so it cannot hold results"):
        engagecut.restyle(photo, "calm", photo / "d")
    with pytest.raises(EngagecutError, match=r"is a video.*--at"):
        engagecut.restyle(face_clip(), "calm", tmp_path / "d")
    with pytest.raises(EngagecutError, match="is also an input"):
        engagecut.restyle(photo.rename(tmp_path / "01.jpg"), "calm", tmp_path)


def test_a_look_that_loses_a_face_is_left_out(photo, tmp_path, monkeypatch):
    judged_by(monkeypatch, lambda pictures: pictures.mean((1, 2, 3)))
    answers = iter([find_faces])
    monkeypatch.setattr(judging, "find_faces", lambda *given: next(answers, lambda *_: [])(*given))
    result = engagecut.restyle(photo, "dark", tmp_path / "d", **QUICK)
    assert result.variants == []
    assert "Keep the original" in result.notes[0]


@pytest.mark.parametrize(
    ("attribute", "options", "message"),
    [
        (" \n", {}, "Say how the picture should look"),
        ("x" * 201, {}, "at most 200 characters"),
        ("calm", {"strength": 1.5}, "strength is wrong"),
        ("calm", {"sampler": "gibbs"}, "sampler is wrong"),
        ("calm", {"colour": 1}, "no option colour"),
    ],
)
def test_a_wrong_request_is_refused_and_leaves_nothing(photo, tmp_path, attribute, options, message):
    with pytest.raises(EngagecutError, match=message):
        engagecut.restyle(photo, attribute, tmp_path / "d", **options)
    assert not (tmp_path / "d").exists()


@pytest.mark.parametrize(
    ("missing", "attribute", "message"),
    [
        ("torch", "calm", r"pip install 'engagecut\[learn\]'"),
        ("resmem", "Memorable", r"non-commercial.*\[memorability\]"),
    ],
)
def test_a_missing_extra_names_its_command(photo, tmp_path, monkeypatch, missing, attribute, message):
    monkeypatch.setattr(errors, "find_spec", lambda name: None if name == missing else name)
    with pytest.raises(EngagecutError, match=message):
        engagecut.restyle(photo, attribute, tmp_path / "d")


def test_a_missing_model_names_its_command(tmp_path):
    with pytest.raises(EngagecutError, match="hf download google/siglip"):
        Siglip(tmp_path)


@pytest.fixture
def rated(tmp_path):
    """Twenty crops, every other one nearly dark."""
    (tmp_path / "rated").mkdir()
    for number in range(20):
        crop = portrait()[12 * number :, 9 * number :][:200, :200]
        Image.fromarray(crop // (8 if number % 2 else 1)).save(tmp_path / f"rated/{number}.png")
    return [(f"rated\\{number}.png", 5 if number % 2 else 1) for number in range(20)]


def table(folder, rows, header="My ratings\n\nFile;Very moody"):
    (folder / "ratings.csv").write_text("\n".join([header, *(f"{name};{value}" for name, value in rows)]))
    return folder / "ratings.csv"


def test_ratings_become_an_attribute_unless_they_are_noise(tmp_path, rated):
    siglip = Siglip(shallow_siglip(tmp_path / "siglip"))
    ratings = read_ratings(table(tmp_path, rated), "very moody")
    embeddings = embed(siglip, list(ratings), tmp_path / "cache")
    attribute, agreement = fit_ratings(siglip, embeddings, list(ratings.values()))
    unseen = as_tensor(portrait()[::2, ::-2])
    light, dark = attribute.score(torch.cat([unseen, unseen / 8])).tolist()
    assert agreement > 0.7
    assert dark > light + 1
    assert np.array_equal(embed(None, list(ratings), tmp_path / "cache"), embeddings)
    with pytest.raises(EngagecutError, match="chance could give"):
        fit_ratings(siglip, embeddings, [1, 1, 5, 5] * 5)


def test_faulty_ratings_are_named(tmp_path, rated):
    for rows, message in [
        (rated[:19], "rates 19 pictures, and it takes from 20"),
        ([(name, 3) for name, _ in rated], "the same rating"),
        ([*rated, ("gone.png", 2)], "line 24: file is 'gone.png'"),
    ]:
        with pytest.raises(EngagecutError, match=message):
            read_ratings(table(tmp_path, rows), "very moody")


def test_uploaded_ratings_reach_only_uploaded_pictures(tmp_path, rated):
    with pytest.raises(EngagecutError, match="Upload it too"):
        read_ratings(table(tmp_path, rated), "very moody", given={})


def test_two_uploads_of_one_name_are_not_taken_for_one_picture(tmp_path, rated):
    given = {path.name: path for path in (tmp_path / "rated").iterdir()}
    with pytest.raises(EngagecutError, match="Another has that name"):
        read_ratings(table(tmp_path, [*rated, ("night/0.png", 3)]), "very moody", given)
