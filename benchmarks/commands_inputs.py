"""Makes the inputs of `benchmarks.commands`: the same names in one folder for each scale."""

import shutil
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import engagecut
from benchmarks import clinic
from benchmarks.cost import ffmpeg
from benchmarks.grading_context import Rater, interview
from benchmarks.grading_speed import LOOK
from engagecut.accounts.backup import back_up
from engagecut.editors.grading.context.library import library_of
from engagecut.editors.grading.render import render
from engagecut.editors.grading.stills import some_pixels
from engagecut.media.images import load_image, save_image
from engagecut.progress import silent
from engagecut.settings import Settings
from engagecut.streaming.audience.simulate import simulate_scores
from tests.audience.made import write_viewers
from tests.camera import scenes
from tests.support.media import write_video
from tests.transitions.corpus import make_corpus, write_otio

SCALES = (1, 10)
_FIT = "scale=1280:720:force_original_aspect_ratio=increase,crop=1280:720,setsar=1"
_AS_RECORDED = ("-preset", "veryfast", "-g", 50, "-ac", 2, "-ar", 48000)


def prepare(data: Path, work: Path) -> None:
    photos = sorted((data / "rated_photos/images").iterdir())
    _pieces(data / "videos", photos[300], work)
    for scale in SCALES:
        folder = work / str(scale)
        folder.mkdir(exist_ok=True)
        _videos(work, folder, scale)
        _pictures(data, photos, folder, scale)
        _edits(folder, scale)
        _lessons(photos, folder, scale)
        _server(photos, folder, scale)


def _pieces(videos: Path, photo: Path, work: Path) -> None:
    """Each is encoded once, and then repeated to the length that is wanted."""
    work.mkdir(parents=True, exist_ok=True)
    speaker, film = videos / "grid/lrwp9a.mpg", videos / "edited/tears_of_steel_battle_clip.webm"
    call = "scale=-2:720,pad=1280:720:-1:-1:gray,setsar=1,noise=alls=5:allf=t"
    ffmpeg("-i", speaker, "-vf", call, "-b:v", "1.5M", *_AS_RECORDED, work / "call.mp4")
    ffmpeg("-ss", 20, "-t", 30, "-i", film, "-vf", _FIT, *_AS_RECORDED, work / "film.mp4")
    views = scenes.path((1280, 720), 60, pan=0.15, zoom=1.1)
    frames = scenes.film(load_image(photo).rgb8, np.vstack([views, views[::-1]]), (1280, 720))
    ffmpeg("-i", write_video(work / "rough.mp4", frames, 24), *_AS_RECORDED, work / "move.mp4")
    for number in range(5):
        ffmpeg("-ss", 5 * number, "-t", 2, "-i", work / "film.mp4", *_AS_RECORDED, work / f"{number}.mp4")


def _videos(work: Path, folder: Path, scale: int) -> None:
    lengths_s = {"call": ("call", 30), "short-call": ("call", 6), "cut": ("film", 30), "shot": ("film", 4)}
    for name, (piece, length_s) in (lengths_s | {"move": ("move", 5)}).items():
        looped = ("-stream_loop", -1, "-i", work / f"{piece}.mp4")
        ffmpeg(*looped, "-t", length_s * scale, "-c", "copy", folder / f"{name}.mp4")
    (folder / "clips").mkdir(exist_ok=True)
    for number in range(5 * scale):
        shutil.copy(work / f"{number % 5}.mp4", folder / f"clips/{number:03}.mp4")


def _pictures(data: Path, photos: list[Path], folder: Path, scale: int) -> None:
    """An enlargement with added grain, so that it compresses as a camera's photo does."""
    width, height = (round(side * (scale / 10) ** 0.5) for side in (6000, 4000))
    grain = np.random.default_rng(0).integers(0, 9, (height, width, 3), np.uint8)
    photo = cv2.add(cv2.resize(load_image(photos[400]).rgb8, (width, height)), grain)
    save_image(folder / "photo.jpg", photo)
    save_image(folder / "edited.jpg", render(LOOK, photo))
    save_image(folder / "still.jpg", cv2.resize(photo, (1920, 1280), interpolation=cv2.INTER_AREA))
    (folder / "look.json").write_text(LOOK.text())
    (folder / "faces").mkdir(exist_ok=True)
    for path in sorted((data / "head_pose").rglob("*.jpg"))[: 50 * scale]:
        shutil.copy(path, folder / "faces")


def _edits(folder: Path, scale: int) -> None:
    """Simulated viewers, with a dip in each half minute."""
    for name, viewers, length_s in (("viewers", 12, 30 * scale), ("crowd", 100 * scale, 30)):
        dips = [(at, at + 6, -0.25) for at in range(12, length_s, 30)]
        write_viewers(folder / name, simulate_scores(viewers, length_s, dips))
    engagecut.suggest(folder / "cut.mp4", folder / "viewers", folder / "project")
    clips = [(f"{number}.mp4", 0, 48) for number in range(200 * scale)]
    write_otio(folder / "edit.otio", clips, list(islice(cycle(["cut", "mix", "cut"]), len(clips) - 1)))


def _lessons(photos: list[Path], folder: Path, scale: int) -> None:
    """Made-up labels and a synthetic corpus: only the time that training takes is of interest."""
    rng, rows = np.random.default_rng(0), 300 * scale
    table = pd.DataFrame(rng.random((rows, 4)), columns=["attention", "smile", "eye_closure", "speech"])
    label = table @ [0.6, 0.2, -0.2, 0.1] + rng.normal(0, 0.1, rows)
    table.assign(person=np.arange(rows) % 10, label=label).to_csv(folder / "labels.csv", index=False)
    (folder / "photos").mkdir(exist_ok=True)
    for path in photos[: 10 * scale]:
        shutil.copy(path, folder / "photos")
    shutil.rmtree(folder / "corpus", ignore_errors=True)
    make_corpus(folder / "corpus", [load_image(path, 256).rgb8 for path in photos[:10]], 5 * scale)


def _server(photos: list[Path], folder: Path, scale: int) -> None:
    shutil.rmtree(folder / "data", ignore_errors=True)
    clinic.fill(folder / "data", 20 * scale)
    settings, rng = Settings(data_dir=folder / "data"), np.random.default_rng(0)
    library = library_of(settings, clinic.USER)
    for path in photos[:20]:
        library.add(path)
    pictures = {name: some_pixels([load_image(library.folder / name, 256)]) for name in library.names()}
    for question, chosen in interview(Rater(rng), pictures, 30 * scale, rng, active=False):
        library.choose(question, chosen)
    back_up(settings, folder / "backup.zip", silent)
