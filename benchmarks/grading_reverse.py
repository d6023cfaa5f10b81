"""How well reverse design recovers edits.

    python -m benchmarks.grading_reverse DATA [retouch] [luts] [ffmpeg] [generated] [damaged] [unrelated]

`retouch` needs color-matcher on PYTHONPATH, `luts` OpenColorIO, and `ffmpeg` that program.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.operations import OPERATIONS
from engagecut.editors.grading.recipe import Recipe
from engagecut.editors.grading.render import render
from engagecut.editors.grading.reverse.align import align
from engagecut.editors.grading.reverse.design import psnr_db, reverse_grade
from engagecut.editors.grading.reverse.generate import PUSH, describe, random_edit
from engagecut.editors.grading.reverse.guess import first_guess
from engagecut.editors.grading.reverse.samples import sample
from engagecut.editors.grading.reverse.search import POLISH_PIXELS, refine
from engagecut.errors import EngagecutError
from engagecut.media.images import Photo, load_image, save_image

LOOKS = (
    "eq=contrast=1.25:brightness=0.04:saturation=1.3", "eq=gamma=1.4:gamma_r=1.1", "curves=preset=vintage",
    "curves=preset=cross_process", "curves=preset=strong_contrast", "colorbalance=rs=0.15:bs=-0.1:bh=0.15",
    "colorbalance=gm=0.12:rm=-0.1", "hue=h=25:s=1.2", "hue=h=-60:s=0.6",
)  # fmt: skip
# A film, and two moments of one shot in it.
SHOTS = (("big_buck_bunny_480p_30s.mp4", 12.2, 15.2), ("big_buck_bunny_480p_30s.mp4", 16.2, 22.0),
         ("tears_of_steel_battle_clip.webm", 1.0, 2.0))  # fmt: skip


def recover(source: Pixels, edited: Pixels) -> Recipe:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "source.png"), Path(folder, "edited.png")
        for path, pixels in zip(paths, (source, edited), strict=True):
            save_image(path, pixels)
        return reverse_grade(*paths).recipe


def photos(folder: Path, seed: int) -> Iterator[Pixels]:
    """In random order, leaving out grey ones: a change of hue cannot be seen in them."""
    for path in np.random.default_rng(seed).permutation(sorted(folder.glob("*.jpg"))):
        rgb = load_image(path).rgb
        if np.ptp(rgb[::8, ::8], axis=2).mean() > 10:
            yield rgb


def retouch(options: argparse.Namespace) -> None:
    from color_matcher import ColorMatcher

    scores = defaultdict(list)
    for path in sorted((options.data / "retouch_pairs/pairs").glob("*_before.jpg")):
        after = path.with_name(path.name.replace("before", "after"))
        source, edited = load_image(path).rgb, load_image(after).rgb
        recipe = reverse_grade(path, after).recipe
        scores["no edit"].append(psnr_db(source, edited))
        scores["engagecut"].append(psnr_db(render(recipe, source), edited))
        scores["(operations)"].append(len(recipe.steps))
        for method in ("hm", "mkl", "hm-mvgd-hm", "hm-mkl-hm"):
            matched = ColorMatcher().transfer(source.astype(float), edited.astype(float), method)
            scores[method].append(psnr_db(matched.real.round().clip(0, 255).astype(np.uint8), edited))
    for name, values in scores.items():
        print(f"{name:13}{np.mean(values):6.2f}   on the pairs not tuned to {np.mean(values[1::2]):.2f}")


def luts(options: argparse.Namespace) -> None:
    import PyOpenColorIO as ocio

    pictures, rows = photos(options.photos, options.seed), []
    for path in sorted((options.data / "luts").glob("*.cube")):
        processor = (
            ocio.Config.CreateRaw().getProcessor(ocio.FileTransform(str(path))).getDefaultCPUProcessor()
        )
        for _ in range(4):
            plain = [next(pictures), next(pictures)]
            graded = [rgb.astype(np.float32) / 255 for rgb in plain]
            for rgb in graded:
                processor.applyRGB(rgb)
            shown, wanted = (cv2.convertScaleAbs(rgb.clip(0, 1), alpha=255) for rgb in graded)
            rows.append(
                (psnr_db(render(recover(plain[0], shown), plain[1]), wanted), psnr_db(plain[1], wanted))
            )
        print(f"{path.stem:55}{np.mean(rows[-4:], axis=0)[0]:5.1f}")
    _summarise(rows, 32)


def ffmpeg(options: argparse.Namespace) -> None:
    rows = []
    for film, *moments in SHOTS:
        with tempfile.TemporaryDirectory() as folder:
            for index, at_s in enumerate(moments):
                command = [
                    "ffmpeg",
                    "-v",
                    "error",
                    "-ss",
                    str(at_s),
                    "-i",
                    options.data / "videos/edited" / film,
                ]
                for number, look in enumerate(("null", *LOOKS)):
                    command += ["-vf", look, "-frames:v", "1", f"{folder}/{number}-{index}.bmp"]
                subprocess.run(command, check=True)
            plain, *graded = (
                [load_image(Path(folder, f"{number}-{index}.bmp")).rgb for index in (0, 1)]
                for number in range(len(LOOKS) + 1)
            )
        for shown, wanted in graded:
            rows.append(
                (psnr_db(render(recover(plain[0], shown), plain[1]), wanted), psnr_db(plain[1], wanted))
            )
    for number, look in enumerate(LOOKS):
        print(f"{look:55}{np.round([row[0] for row in rows[number :: len(LOOKS)]], 1)}")
    _summarise(rows, 35)


def _summarise(rows: list[tuple[float, float]], goal_db: float) -> None:
    ours, unedited = np.array(rows).T
    print(f"mean {ours.mean():.1f} dB, least {ours.min():.1f}, {(ours >= goal_db).sum()} of {len(ours)} "
          f"reach {goal_db}; no edit {unedited.mean():.1f}")  # fmt: skip


def generated(options: argparse.Namespace, damage: bool = False) -> None:
    rng, pictures = np.random.default_rng(options.seed), photos(options.photos, options.seed)
    results = defaultdict(list)
    for number in range(options.count):
        source, edit = next(pictures), random_edit(rng)
        text, clean = describe(edit, rng), render(Recipe.of(edit), source)
        harm = ("JPEG 80", "resized, JPEG 90", "cropped, JPEG 90")[number % 3] if damage else ""
        try:
            samples = sample(align(Photo(source), Photo(_damage(clean, harm, rng))), POLISH_PIXELS)
        except EngagecutError:
            results[harm or "everything"].append((edit, {}, psnr_db(source, clean)))
            print("refused:", harm, Recipe.of(edit))
            continue
        told = first_guess(samples, text)
        ways = {harm or "everything": refine(samples, told.strengths, told.belief)}
        if not damage:
            untold = first_guess(samples)
            ways["no text"] = refine(samples, untold.strengths, untold.belief)
            ways["no network"] = refine(samples, {}, {})
            ways["no refinement"], ways["no refinement or text"] = told.strengths, untold.strengths
        for way, found in ways.items():
            results[way].append((edit, found, psnr_db(render(Recipe.of(found), source), clean)))
    for way, rows in results.items():
        hits = [(name, edit[name], found[name]) for edit, found, _ in rows for name in edit if name in found]
        true, claimed = (sum(len(row[side]) for row in rows) for side in (0, 1))
        errors = [abs(found[0] / value[0] - 1) for name, value, found in hits if name in PUSH]
        print(
            f"{way:22} F1 {2 * len(hits) / (true + claimed):.3f}  precision {len(hits) / claimed:.3f}  "
            f"recall {len(hits) / true:.3f}  strength error: median {np.median(errors):.1%}, "
            f"mean {np.mean(errors):.1%}  PSNR: median {np.median([row[2] for row in rows]):.1f}"
        )
        if way == "everything" or damage:
            tally = {n: [(n in e, n in f) for e, f, _ in rows] for n in OPERATIONS}
            print(
                "   missed/invented:",
                *(f"{n} {t.count((True, False))}/{t.count((False, True))}" for n, t in tally.items()),
            )


def _damage(rgb: Pixels, harm: str, rng: np.random.Generator) -> Pixels:
    if "resized" in harm:
        rgb = cv2.resize(rgb, None, None, *[rng.uniform(0.5, 0.9)] * 2, cv2.INTER_AREA)
    if "cropped" in harm:
        top, bottom, left, right = (rng.uniform(0.02, 0.2, 4) * np.repeat(rgb.shape[:2], 2)).astype(int)
        rgb = rgb[top:-bottom, left:-right]
    if harm:
        jpeg = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(harm[-2:])])[1]
        rgb = cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)
    return rgb


def damaged(options: argparse.Namespace) -> None:
    generated(options, damage=True)


def unrelated(options: argparse.Namespace) -> None:
    """Neighbours in the folder, which mostly share a theme."""
    paths, refused = sorted(options.photos.glob("*.jpg"))[: options.count + 1], 0
    for first, second in pairwise(paths):
        try:
            align(load_image(first), load_image(second))
            print("accepted:", first.name, second.name)
        except EngagecutError:
            refused += 1
    print(f"refused {refused} of {len(paths) - 1}")


def main() -> None:
    parts = {part.__name__: part for part in (retouch, luts, ffmpeg, generated, damaged, unrelated)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    options.photos = options.photos or options.data / "rated_photos/images"
    cv2.setNumThreads(1)
    for name in options.parts or parts:
        print(f"== {name}")
        parts[name](options)


if __name__ == "__main__":
    main()
