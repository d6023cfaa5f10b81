"""Makes a sample of every stored format, from synthetic input: python -m tests.formats.make FOLDER [PART...]

Run it for a new version of a format, and keep only that sample. Released samples are never made again.
"""

import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import av
import numpy as np
import pandas as pd
import torch

import engagecut
from engagecut.accounts.backup import MANIFEST, back_up
from engagecut.accounts.erasure_list import FILE
from engagecut.demo.film import draw_film
from engagecut.editors.camera.move import Move, save_move
from engagecut.editors.camera.presets import preset
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.reverse.train import train_reverse
from engagecut.editors.restyle.effect import edit_of
from engagecut.editors.restyle.field import CHANNELS, KNOTS, STEADY_CELLS
from engagecut.editors.restyle.training.run import train_restyle
from engagecut.editors.transitions.learned.run import train
from engagecut.editors.transitions.style import Style, save_style
from engagecut.media.images import save_image
from engagecut.models.table import seconds_table
from engagecut.progress import silent
from engagecut.records import Second, Status
from engagecut.settings import Settings
from engagecut.sheets import write_sheet
from tests.formats.inputs import picture, viewer_scores
from tests.formats.make_server import fill_server
from tests.transitions.corpus import make_corpus

ELSEWHERE = "/srv/engagecut-sample"
"""Stands for the folder in which the samples were made."""


def small_film(work, path):
    """The demo's film, which draws every kind of suggestion, in about 100 kB."""
    draw_film(work / "large.mp4", silent)
    with av.open(work / "large.mp4") as source, av.open(path, "w") as target:
        video = target.add_stream("libx264", rate=12, options={"crf": "36"}, width=192, height=108)
        audio = target.add_stream("aac", rate=8000, layout="mono", bit_rate=4000)
        for frame in source.decode():
            if isinstance(frame, av.AudioFrame):
                target.mux(audio.encode(frame))
            elif round(frame.time * 24) % 2 == 0:
                frame.pict_type = 0
                target.mux(video.encode(frame))
        target.mux([*video.encode(None), *audio.encode(None)])


def viewer_file(path, scores):
    seen = [
        Second(second=n, status=Status.OK, coverage=1, score=score, attention=score, model="simulated")
        for n, score in enumerate(scores.tolist())
    ]
    seen[3] = Second(second=3, status=Status.NO_FACE, model="simulated")
    with path.open("w") as stream:
        write_sheet(seconds_table(seen), stream)
    return path


def project(work, out):
    viewers = [viewer_file(work / f"viewer-{n}.csv", row) for n, row in enumerate(viewer_scores())]
    shutil.copy(viewers[0], out / "seconds.csv")
    (work / "cut.srt").write_text("1\n00:00:30,000 --> 00:00:32,000\nÜber den Hügeln\n", "utf-8")
    engagecut.suggest(out / "cut.mp4", viewers, out / "project", work / "cut.srt")
    manifest = out / "project" / "project.json"
    manifest.write_text(manifest.read_text("utf-8").replace(str(out), ELSEWHERE), "utf-8")


def server(work, out):
    settings = Settings(data_dir=work / "data")
    fill_server(settings, work, out)
    back_up(settings, work / "backup.zip")
    shutil.copy(settings.data_dir / FILE, out)
    with zipfile.ZipFile(work / "backup.zip") as made, zipfile.ZipFile(out / "backup.zip", "w") as kept:
        for member in made.infolist():
            content = made.read(member)
            if member.filename == MANIFEST:
                content = json.dumps({**json.loads(content), "data_dir": ELSEWHERE}).encode()
            assert str(work).encode() not in content, member
            kept.writestr(member, content)


def small_files(out):
    strengths = {
        name: np.full(each.size, 0.05 * (1 + n % 3)) for n, (name, each) in enumerate(OPERATIONS.items())
    }
    (out / "recipe.json").write_text(Recipe.of(strengths).text(fit="A note, which readers skip."))
    save_style(
        Style(description="Calm", pace=1.4, variety=2, weights={"cut": 6, "mix": 3, "cube": 1}), "style", out
    )
    move = preset("pan-right")
    save_move(
        Move(move.path[::10], preset("handheld").shake[::10], move.rate / 10, 16 / 9), out / "move.json"
    )


def models(work, out):
    turn_deg, smile = np.random.default_rng(0).uniform((0, 0), (40, 1), (120, 2)).T
    rows = {"person": np.arange(120) % 6, "turn_deg": turn_deg, "smile": smile}
    pd.DataFrame(rows | {"label": 4 - turn_deg / 20 + smile}).to_csv(work / "rated.csv", index=False)
    engagecut.train_estimator(work / "rated.csv", work / "estimator.onnx")
    shutil.copy(work / "estimator.onnx", out)

    for seed in range(8):
        save_image(work / "pictures" / f"{seed}.png", picture(seed))
    train_reverse(work / "pictures", out / "reverse.onnx", edits=3000, epochs=10)
    corpus = make_corpus(work / "corpus", [picture(seed) for seed in range(6)], 10)
    train(corpus, work / "no styles", steps=30, style_videos=1)[0].save(out / "transitions.pt")


def restyle(work, out):
    """Barely trained networks, and an edit that lifts black by 0.1 and leaves white alone."""
    for seed in range(5):
        save_image(work / "paintings" / f"{seed}.png", picture(seed))
    train_restyle(work / "paintings", [out / "cut.mp4"], out / "restyle", False, steps=30, batch=4)
    field = torch.zeros(1, CHANNELS, STEADY_CELLS, STEADY_CELLS)
    field[0, :KNOTS] = torch.linspace(0.1, 0, KNOTS).view(-1, 1, 1)
    field[0, 2 * (KNOTS + 2) :][:KNOTS, :, 2:] = 0.05  # The right half is redder.
    (out / "restyle" / "edit.json").write_text(json.dumps(edit_of(field)))


def main(out, *parts):
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch).resolve()
        if not (out / "cut.mp4").exists():
            small_film(work, out / "cut.mp4")
        small_files(out)
        for part in (project, server, models, restyle):
            if part.__name__ in parts or not parts:
                part(work, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
