"""How true camera moves are: python -m benchmarks.camera_accuracy DATA [paths|rotation|score]

DATA holds `rated_photos/images` and `camera_moves` (RealEstate10K clips with their poses).
"""

import argparse
import tempfile
from itertools import combinations, pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from engagecut.editors.camera.mimic import mimic_camera
from engagecut.editors.camera.read import read_camera_move
from engagecut.editors.camera.score import camera_score
from engagecut.editors.camera.words import describe, swings
from engagecut.errors import EngagecutError
from engagecut.media.images import load_image, save_image
from tests.camera import scenes
from tests.support.media import shipped, write_video

SIZE = (640, 360)
FRAMES = 50
MOVES = [
    {"pan": 0.3},
    {"zoom": 1.4},
    {"tilt": -0.12, "roll_deg": 6},
    {"pan": -0.2, "zoom": 0.8, "keystone": 0.12},
    {"pan": 0.15, "zoom": 1.2, "shake": 0.005},
    {"pan": -0.06},
]


def target_in(folder: Path) -> Path:
    """Detailed all over, so that SIFT can judge the result."""
    picture = load_image(shipped("scikit-image", "motorcycle_left.png")).rgb8[40:457]
    save_image(folder / "target.png", cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA))
    return folder / "target.png"


def photos(data: Path, count: int, seed: int) -> list[np.ndarray]:
    paths = sorted((data / "rated_photos/images").iterdir())
    return [
        load_image(paths[index]).rgb8 for index in np.random.default_rng(seed).permutation(len(paths))[:count]
    ]


def plain_views(frames: list[np.ndarray]) -> np.ndarray:
    """The baseline: a chain of frame-to-frame RANSAC homographies on the strongest corners."""
    views = [np.eye(3)]
    for before, after in pairwise(frames):
        points = cv2.goodFeaturesToTrack(before, 400, 0.01, 8)
        step = cv2.findHomography(
            cv2.calcOpticalFlowPyrLK(before, after, points, None)[0], points, cv2.RANSAC, 1
        )[0]
        views.append(views[-1] @ step)
    return np.array(views)


def paths(data: Path, folder: Path, count: int = 30, seed: int = 8) -> None:
    pictures, target, ours, plain = photos(data, 2 * count, seed), target_in(folder), [], []
    judged = np.linspace(0, FRAMES - 1, 6).astype(int)
    for case in range(count):
        views = scenes.path(SIZE, FRAMES, **MOVES[case % len(MOVES)])
        frames = scenes.film(pictures[2 * case], views, SIZE, pictures[2 * case + 1])
        reference = write_video(folder / "reference.mp4", frames, crf=23)
        plain.append(scenes.corner_error(plain_views(scenes.decode(reference, "gray")), views, SIZE))
        try:
            result = scenes.decode(
                mimic_camera(reference, target, folder / "out.mp4", keep_faces=False).path, "gray"
            )
        except EngagecutError as error:
            print(f"case {case}: {error}")
            result = []
        whole = len(result) == FRAMES
        ours.append(
            scenes.corner_error(scenes.sift_views([result[n] for n in judged]), views[judged], SIZE)
            if whole
            else np.inf
        )
    print("by case:", np.round(100 * np.array(ours), 2).tolist())
    for name, errors in (("ours", ours), ("plain chain", plain)):
        print(
            f"{name}: worst corner, median {np.median(errors):.2%}, "
            f"within 1% in {np.sum(np.less(errors, 0.01))} of {count}"
        )


def rotation(data: Path, folder: Path) -> None:
    """Each clip as it is, and then backwards and mirrored, which nothing was tuned on."""
    mirror = np.diag([-1, 1, 1])
    for flipped in (False, True):
        errors, verbs_right, verbs = [], [0, 0], [0, 0]
        for clip in sorted((data / "camera_moves").glob("*.mp4")):
            rows = np.loadtxt(clip.with_suffix(".txt"), skiprows=1)
            poses = rows[:, 7:].reshape(-1, 3, 4)
            if flipped:
                poses = mirror @ poses[::-1] @ np.diag([-1, 1, 1, 1])
                clip = write_video(
                    folder / clip.name, [f[:, ::-1] for f in scenes.decode(clip)[::-1]], rate=8, crf=10
                )
            across, down = np.degrees(2 * np.arctan(0.5 / rows[0, 1:3]))
            move = read_camera_move(clip, fov_deg=across, vertical_fov_deg=down)
            truth = Rotation.from_matrix(poses[0, :, :3] @ poses[-1, :, :3].T)
            errors.append(
                np.degrees((truth.inv() * Rotation.from_rotvec(move.turn_deg, degrees=True)).magnitude())
            )
            for blind, read in enumerate((move, read_camera_move(clip))):
                said = [_agrees(swing, poses[read.start_frame :]) for swing in swings(read)]
                verbs_right[blind], verbs[blind] = verbs_right[blind] + sum(said), verbs[blind] + len(said)
            print(f"  {clip.stem[:6]} {errors[-1]:5.2f}°  {describe(move, amounts=False)}")
        print(
            f"{'flipped' if flipped else 'as given'}: median {np.median(errors):.2f}°, "
            f"worst {max(errors):.2f}°; "
            f"verbs true {verbs_right[0]}/{verbs[0]} with the lens, {verbs_right[1]}/{verbs[1]} without"
        )


def _agrees(swing, poses: np.ndarray) -> bool:
    """Whether the true camera went the way that the verb says, over the same frames."""
    turns = poses[swing.first_frame : max(swing.last_frame, swing.first_frame + 1) + 1, :, :3]
    places = -np.einsum("nji,nj->ni", turns, poses[swing.first_frame :][: len(turns), :, 3])
    up, right, clockwise = Rotation.from_matrix(turns[:-1] @ turns[1:].swapaxes(1, 2)).as_rotvec().sum(axis=0)
    x, y, z = np.einsum("nij,nj->i", turns[:-1], np.diff(places, axis=0))
    return bool({0: right, 1: -up, 2: z, 3: clockwise, 8: x, 9: y, 10: z}[swing.channel] * swing.amount > 0)


def score(data: Path, folder: Path) -> None:
    target = target_in(folder)
    frozen = write_video(folder / "static.mp4", [load_image(target).rgb] * 16)
    push_in = mimic_camera("push-in", target, folder / "push.mp4", seconds=2, keep_faces=False).path
    rivals = [read_camera_move(video, allow_still=True) for video in (frozen, push_in)]
    rows = []
    for clip in sorted((data / "camera_moves").glob("*.mp4")):
        made = mimic_camera(clip, target, folder / "out.mp4", keep_faces=False)
        rows.append([camera_score(made.move, each) for each in (made.path, *rivals)] + [made.strength])
    print("real references; ours, static frame, plain push-in, strength:", np.median(rows, axis=0).round(2))
    print("  ours is closest in", sum(row[0] < min(row[1:3]) for row in rows), "of", len(rows))

    def filmed(picture: np.ndarray, move: dict, size: tuple[int, int], rate: int):
        frames = scenes.film(picture, scenes.path(size, 2 * rate, **move), size)
        return read_camera_move(write_video(folder / "filmed.mp4", frames, rate))

    first, second = (load_image(shipped("scikit-image", name)).rgb8 for name in ("coffee.png", "chelsea.png"))
    here = [filmed(first, move, SIZE, 25) for move in MOVES]
    same = [
        camera_score(read, filmed(second, move, (480, 270), 30))
        for read, move in zip(here, MOVES, strict=True)
    ]
    other = [camera_score(a, b) for a, b in combinations(here, 2)]
    print(f"same move, other content, size and rate: at most {max(same):.2f}")
    print(f"other move, same content: at least {min(other):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["paths", "rotation", "score"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            {"paths": paths, "rotation": rotation, "score": score}[part](arguments.data, Path(scratch))
