"""Restyling: `python -m benchmarks.restyle phrases|gains|speed|sheet DATA`.

DATA holds `rated_photos` (OASIS) and `paintings`. Memorability needs the `memorability` extra.
Settings were chosen on themes from A to H, so photos here come from I to Z.
"""

import json
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import torch
from scipy.stats import bootstrap, spearmanr
from sklearn.model_selection import GroupKFold, cross_val_predict

import engagecut
from benchmarks.cost import cost_of, seconds
from engagecut.editors.restyle import attributes, ratings
from engagecut.editors.restyle.effect import build, edit_of
from engagecut.editors.restyle.field import CHANNELS, STEADY_CELLS, Canvas, as_tensor
from engagecut.editors.restyle.networks import Networks, style_of
from engagecut.editors.restyle.request import Search
from engagecut.editors.restyle.scene import Scene, Trials
from engagecut.editors.restyle.search import search
from engagecut.editors.restyle.sheet import contact_sheet
from engagecut.editors.restyle.siglip import Siglip
from engagecut.editors.restyle.student import distil
from engagecut.editors.restyle.training.pictures import models, read_paintings
from engagecut.media.images import load_image, save_image
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from engagecut.models.face import find_faces
from engagecut.settings import load_settings
from tests.support.media import film_clip, shipped

TOPS = (1, 5, 10)
PHRASES = {"valence": "pleasant", "arousal": "exciting", "beauty": "beautiful"}


def interval(statistic, *samples):
    found = bootstrap(
        samples, statistic, paired=True, vectorized=False, n_resamples=2000, method="percentile", rng=0
    )
    return "{:.2f} ({:.2f} to {:.2f})".format(statistic(*samples), *found.confidence_interval)


def rank_correlation(a, b):
    return spearmanr(a, b).statistic


def photos(data):
    table = pd.read_csv(data / "rated_photos/ratings.csv")
    return table.assign(path=[data / "rated_photos" / name for name in table["file"]])


def unseen(data, count):
    """One photo from each of `count` themes, drawn at random."""
    table = photos(data)
    return (
        table[table["theme"].str[0] >= "I"]
        .groupby("theme")
        .head(1)
        .sample(count, random_state=0)["path"]
        .tolist()
    )


def phrases(data):
    table, siglip = photos(data), Siglip()
    embeddings = ratings.embed(siglip, table["path"].tolist(), load_settings().cache_dir)
    brightness = [load_image(path, 64).rgb.mean() for path in table["path"]]
    print("| Rating | Phrase | Its correlation | Fitted, themes held out | Brightness |")
    for column, words in PHRASES.items():
        by_phrase = embeddings @ attributes.direction_of(siglip, words).numpy()
        people = table[column].to_numpy()
        fitted = cross_val_predict(
            ratings.predictor(), embeddings, people, groups=table["theme"], cv=GroupKFold(5)
        )
        figures = (
            interval(rank_correlation, np.array(each), people) for each in (by_phrase, fitted, brightness)
        )
        print(f"| {column} | {words} | {' | '.join(figures)} |")


def gains(data, *names):
    networks, options = Networks.load(), Search()
    torch.manual_seed(0)
    paintings, _ = read_paintings(data / "paintings/images", "cpu")
    batches = options.evaluations // 32
    real = [style_of(networks.painter.encode(paintings.crops(32))) for _ in range(batches)]
    recoloured = [style_of(networks.painter.encode(models(paintings, 32))) for _ in range(batches)]

    def tried(styles, strengths):
        def method(trials):
            for batch in styles:
                trials.run(batch, strengths())

        return method

    methods = {
        "Random style": None,
        "Best real style": tried(real, lambda: torch.full([32], 0.5)),
        "Best training style, any strength": tried(recoloured, lambda: 0.3 + 0.7 * torch.rand(32)),
        "BAE": lambda trials: search(trials, Search(strength=0.5)),
        "ABAE": lambda trials: search(trials, options),
    }
    for name in names or ("scary", "memorable"):
        attribute = attributes.memorability() if name == "memorable" else attributes.phrase(Siglip(), name)
        found = {method: [] for method in methods}
        for path in unseen(data, 12):
            rgb = load_image(path).rgb8
            picture = as_tensor(rgb)
            scene, canvas = Scene(networks, picture, find_faces(rgb, load_settings())), Canvas(picture)
            student, original = distil(attribute, scene, 0), attribute.score(picture)
            for method, run in methods.items():
                if run is None:
                    fields = scene.fields(real[0][torch.randperm(32)[:10]], torch.full([10], 0.5))
                else:
                    run(trials := Trials(scene, student))
                    fields = torch.cat([look.field for look in trials.best(10)])
                predicted = student(scene.canvas.paint(fields).clamp(0, 1))
                judged = attribute.score(canvas.paint(fields).clamp(0, 1)) - original
                found[method].append(
                    [float(each[:top].mean()) for each in (predicted, judged) for top in TOPS] + [len(fields)]
                )
            print(path.name, *(f"{rows[-1][3]:.2f}" for rows in found.values()), file=sys.stderr, flush=True)
        print(f"\n| {name} | Student: top 1 | 5 | 10 | {attribute.judge}: top 1 | 5 | 10 |")
        columns = {method: np.array(rows).T for method, rows in found.items()}
        for method, values in columns.items():
            cells = " | ".join(interval(np.mean, each) for each in values[:6])
            print(f"| {method} | {cells} | at least {values[6].min():.0f} looks")
        for baseline in list(methods)[1:3]:
            pairs = zip(columns["ABAE"][3:6], columns[baseline][3:6], strict=True)
            print(
                f"ABAE over {baseline}:",
                *(interval(lambda a, b: a.mean() / b.mean(), *pair) for pair in pairs),
                flush=True,
            )


def speed(data, *names):
    program = Path(sys.executable).with_name("engagecut")
    with tempfile.TemporaryDirectory() as scratch:
        folder, rgb = Path(scratch), load_image(shipped("scikit-image", "astronaut.png")).rgb
        for size in ((1920, 1080), (6000, 4000)):
            noise = np.random.default_rng(0).integers(0, 6, (*size[::-1], 3), np.uint8)
            save_image(
                folder / "in.jpg", cv2.add(cv2.resize(rgb, size, interpolation=cv2.INTER_CUBIC), noise)
            )
            for name in names or ("scary", "memorable"):
                cost = cost_of(program, "restyle", folder / "in.jpg", "--for", name, "--out", folder / "out")
                print(f"{size} {name}: {cost}", flush=True)
    frames = [each.upright(1920, 1080) for each in read_frames(probe(film_clip()), 0, 50)]
    effect = build(edit_of(0.05 * torch.randn(1, CHANNELS, STEADY_CELLS, STEADY_CELLS)), 1920, 1080, 50)
    taken_s = seconds(lambda: [effect(frame, 0).reformat(format="yuv420p") for frame in frames])
    print(f"A shot in 1080p, without the encoder: {len(frames) / taken_s:.1f} frames a second")


def sheet(data):
    """Writes the manual's examples, from public-domain photos that scikit-image ships."""
    cells = []
    for name in ("astronaut.png", "rocket.jpg", "coffee.png"):
        source = shipped("scikit-image", name)
        cells.append((load_image(source).rgb8, "Original"))
        for words in ("scary", "calm", "memorable"):
            with tempfile.TemporaryDirectory() as folder:
                best = engagecut.restyle(source, words, folder).variants[0]
                cells.append((load_image(Path(folder, best.file)).rgb8, f"{words}  {best.gain:+.2f}"))
            print(name, words, json.dumps(best.model_dump()), flush=True)
    alike = [
        (cv2.resize(rgb[: rgb.shape[1] * 2 // 3], (480, 320), interpolation=cv2.INTER_AREA), text)
        for rgb, text in cells
    ]
    page = cv2.resize(contact_sheet(alike, 4), None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA)
    cv2.imwrite("docs/images/restyle-examples.jpg", page[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])


if __name__ == "__main__":
    command = {each.__name__: each for each in (phrases, gains, speed, sheet)}[sys.argv[1]]
    command(Path(sys.argv[2]), *sys.argv[3:])
