"""Judges pose, the score and the following of one person on public data. Nothing is fitted here.

python -m benchmarks.face_accuracy [pose | stills | copies | clips | callers]
"""

import sys
from itertools import permutations

import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.face_inputs import DATA, SOURCES, VIDEOS, ffmpeg, stock
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames
from engagecut.models.analysis import analyze
from engagecut.models.face.canvas import Canvas
from engagecut.models.face.finder import load_networks
from engagecut.models.face.follower import Follower
from engagecut.models.frames import score_still
from engagecut.records import Box
from engagecut.settings import Settings

SETTINGS = Settings()
COPIES = {
    "darker": ("-vf", "lutrgb=r=val*0.4:g=val*0.4:b=val*0.4"),
    "grey, low contrast": ("-vf", "hue=s=0,eq=contrast=0.6"),
    "mirrored": ("-vf", "hflip"),
    "half size": ("-vf", "scale=trunc(iw/4)*2:-2"),
    "CRF 40": ("-crf", 40),
}


def by_person(table, statistic):
    """With a 95% interval from drawing whole people again."""
    people, random = [group for _, group in table.groupby("subject")], np.random.default_rng(0)
    draws = [
        statistic(pd.concat(people[i] for i in random.choice(len(people), len(people)))) for _ in range(500)
    ]
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return f"{statistic(table):.3f} ({low:.3f} to {high:.3f})"


def scored(images):
    networks = load_networks(SETTINGS)
    return pd.DataFrame([score_still(networks, rgb) or {} for rgb in images])


def pose():
    table = pd.read_csv(DATA / "head_pose" / "labels.csv")
    paths = [str(DATA / "head_pose" / name) for name in table.file]
    ours = scored(cv2.imread(path, cv2.IMREAD_COLOR_RGB) for path in paths)
    table = table.join(ours[["yaw_deg", "pitch_deg"]])
    x, y, z = stock(*paths)["facing"].T
    table["stock_yaw_deg"], table["stock_pitch_deg"] = np.degrees(
        [np.arctan2(-x, z), np.arctan2(y, np.hypot(x, z))]
    )
    print(f"faces in {len(table)}: ours {table.yaw_deg.count()}, stock {table.stock_yaw_deg.count()}")
    both = table.dropna(subset=["yaw_deg", "stock_yaw_deg"])
    for name, part in (
        ("all", both),
        ("near", both[(both.pan_deg.abs() <= 45) & (both.tilt_deg.abs() <= 30)]),
    ):
        for column in ("yaw_deg", "stock_yaw_deg", "pitch_deg", "stock_pitch_deg"):
            errors = part.assign(
                error=(part[column] - part["pan_deg" if "yaw" in column else "tilt_deg"]).abs()
            )
            print(name, len(part), column, by_person(errors, lambda rows: rows.error.mean()))


def stills():
    """Each still becomes 100 by 100 and grey, since its format gives its label away."""
    folder = DATA / "engagement_stills"
    table = pd.read_csv(folder / "labels.csv")
    greys = (cv2.imread(str(folder / name), cv2.IMREAD_GRAYSCALE) for name in table.file)
    uniform = (cv2.resize(grey, (100, 100), interpolation=cv2.INTER_AREA) for grey in greys)
    table = table.join(scored(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) for grey in uniform))
    found = table.attention.notna()
    print(f"face found: {found.mean():.1%}; among the not engaged: {found[table.label == 1].mean():.1%}")
    table = table[found].assign(
        ours=-table.attention, baseline=table.yaw_deg.abs() / 90 - table.eye_open / 0.4
    )
    unseen = table[table.subject.isin(sorted(table.subject.unique())[1::2])]
    for name, part in (("all people", table), ("people not looked at when the rules were set", unseen)):
        for column in ("ours", "baseline"):
            auc = by_person(part, lambda rows, column=column: roc_auc_score(rows.label == 1, rows[column]))
            print(f"{name}, {len(part)} stills, {column}: AUC {auc}")


def copies():
    for name, source in (SOURCES | {"glance": VIDEOS / "proctoring" / "center_left_center.mp4"}).items():
        original, shifts = analyze(source).score, []
        for copy, arguments in COPIES.items():
            encoding = ("-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p")
            score = analyze(ffmpeg(f"{name}-{copy}.mp4", "-i", source, *arguments, *encoding)).score
            shifts.append(f"{copy} {score.mean() - original.mean():+.3f} ({score.count()})")
        print(f"{name}: {original.mean():.3f} ({original.count()} seconds)", *shifts, sep=" | ")


def clips():
    """Real recordings whose content is known."""
    glance, level = (
        analyze(VIDEOS / "proctoring" / f"center_{name}.mp4") for name in ("left_center", "focus")
    )
    print(f"glance: {glance.attention[:5].mean():.2f} before, {glance.attention[6:10].mean():.2f} during")
    print(f"level: {level.attention.min():.2f} to {level.attention.max():.2f}")
    for path in [*sorted(VIDEOS.glob("intel/asl_*")), *sorted(VIDEOS.glob("pyfeat/*no*face*"))]:
        table = analyze(path)
        print(
            path.name, table.score.notna().astype(int).tolist(), f"face width {table.face_width.mean():.1%}"
        )


def callers():
    """Made-up calls from every pair of seven speakers, who all sit before the same blue wall."""
    names = ("bbaf2n", "brbk7n", "lbax4n", "lbbc2a", "lrwp9a", "pwij3p", "sbia1a")
    clips = [
        [picture.rgb() for picture in read_frames(probe(VIDEOS / "grid" / f"{name}.mpg"))][::5]
        for name in names
    ]
    # Each layout has the left, top and height of the participant's tile, then the clinician's.
    layouts = {
        "side by side": ((0, 36, 256), (320, 36, 256)),
        "swapped": ((320, 36, 256), (0, 36, 256)),
        "clinician alone, in their place": (None, (320, 36, 256)),
        "participant small": ((500, 0, 112), (0, 0, 360)),
        "participant large": ((0, 0, 360), (500, 0, 112)),
        "clinician large, alone": (None, (0, 0, 360)),
    }
    rows = []
    for pair in permutations(clips, 2):
        follower, tick = Follower(load_networks(SETTINGS), must_pick=True), 0
        follower.follow(Box(left=0.15, top=0.35, width=0.2, height=0.35))
        for layout, tiles in layouts.items():
            for _ in range(8):
                frame = np.full((360, 640, 3), 30, np.uint8)
                for clip, tile in zip(pair, tiles, strict=True):
                    if tile:
                        left, top, height = tile
                        size = height * 5 // 4, height
                        small = cv2.resize(clip[tick % len(clip)], size, interpolation=cv2.INTER_AREA)
                        frame[top : top + height, left : left + size[0]] = small
                sighting, tick = follower.see(Canvas(frame), tick / 5, 0.3), tick + 1
                own = sighting and tiles[0] and 0 < sighting.face.region.x - tiles[0][0] < tiles[0][2] * 5 / 4
                rows.append((layout, "participant" if own else "clinician" if sighting else "unknown"))
    print(pd.crosstab(*np.array(rows).T, rownames=["layout"], colnames=["followed"]).loc[list(layouts)])


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for step in sys.argv[1:] or ("pose", "stills", "copies", "clips", "callers"):
        {"pose": pose, "stills": stills, "copies": copies, "clips": clips, "callers": callers}[step]()
