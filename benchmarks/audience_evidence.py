"""How often the evidence is right: on simulated audiences, and between halves of TVSum's raters.

python -m benchmarks.audience_evidence [--trials N] [--rated FOLDER]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from engagecut.streaming.audience.curve import curve_of, deviations
from engagecut.streaming.audience.evidence import weigh
from engagecut.streaming.audience.retention import Retention, find_in_retention
from engagecut.streaming.audience.simulate import simulate_scores, straight_through
from engagecut.streaming.audience.viewers import gather

SECONDS = 600


def audience_of(rows, seconds):
    return gather([straight_through(row) for row in rows], seconds)


def dips(audience):
    return [(each.start_s, each.end_s) for each in weigh(audience).stretches if each.kind == "dip"]


def naive_dips(audience):
    """The baseline: wherever the curve's own 95% interval stays under zero for 3 s."""
    curve = curve_of(deviations(audience))
    edges = np.flatnonzero(np.diff(curve.mean + curve.margin < 0, prepend=False, append=False))
    return [(start, end) for start, end in edges.reshape(-1, 2) if end - start >= 3]


def tiring(scores, random):
    fall = random.uniform(0, 0.3, (len(scores), 1)) * (1 - np.exp(-np.arange(SECONDS) / 300))
    return (scores + 0.1 - fall).clip(0, 1)


def glancing(scores, random):
    for row in scores:
        for start in random.integers(SECONDS, size=random.poisson(5)):
            row[start : start + random.integers(2, 20)] = 0.1
    return scores


def leaving(scores, random):
    return [row[: 1 + int(1500 * random.weibull(0.6))] for row in scores]


def simulated(name, trials, seed, viewers=12, seconds=SECONDS, habit=lambda scores, random: scores):
    random, errors, false, naive = np.random.default_rng(seed), [], 0, 0

    def audience(*changes):
        scores = simulate_scores(viewers, seconds, changes, seed=int(random.integers(2**32)))
        return audience_of(habit(scores, random), seconds)

    for _ in range(trials):
        start = int(random.integers(seconds - 8))
        with_dip, without = audience((start, start + 8, -0.15)), audience()
        errors += [(a - start, b - start - 8) for a, b in dips(with_dip) if a < start + 4 < b]
        false += bool(dips(without))
        naive += bool(naive_dips(without))
    found = f"{len(errors) / trials:.1%} | {np.mean(np.abs(errors)):.1f} s"
    print(f"| {name} | {trials} | {found} | {false / trials:.1%} | {naive / trials:.0%} |", flush=True)


def retention(trials, seed):
    print("\n| Simulated retention export | Extra loss of 5% found | Any false dip |")
    for views in (300, 3000, 30_000):
        random, found, false = np.random.default_rng(seed), 0, 0
        for _ in range(trials):
            at = int(random.integers(10, 90))
            for extra in (0.05, 0):
                rate = 0.006 + 0.15 * np.exp(-np.arange(100)) + extra * (np.arange(100) == at)
                staying = views - np.cumsum(
                    random.multinomial(views, -np.diff(np.cumprod([1, *(1 - rate), 0])))
                )
                watching = [views, *staying[:99]] + random.normal(0, 0.15, 100) * np.sqrt(
                    [views, *staying[:99]]
                )
                curve = Retention(position=tuple(range(100)), watching=tuple(100 * watching / views))
                spans = [each for each in find_in_retention(curve, 100) if each.kind == "dip"]
                found += bool(extra) and any(each.start_s < at + 0.5 < each.end_s for each in spans)
                false += not extra and bool(spans)
        print(f"| {views} views | {found / trials:.0%} | {false / trials:.1%} |")


def rated(folder, seed, splits=5):
    """A dip holds if the other half is below its own level there, by its 95% interval."""
    videos, runs = pd.read_csv(folder / "videos.csv").set_index("video"), pd.read_csv(folder / "scores.csv")
    random, outcomes = np.random.default_rng(seed), {"ours": [], "baseline": [], "same length, anywhere": []}
    for video, rows in runs.groupby("video"):
        seconds = int(videos.seconds[video])
        frames = (np.arange(seconds) + 0.5) * videos.frames[video] / videos.seconds[video]
        ratings = rows.filter(like="rater").to_numpy()[np.searchsorted(rows.start_frame, frames, "right") - 1]
        for _ in range(splits):
            first, second = (
                audience_of(half, seconds) for half in np.split(random.permutation((ratings.T - 1) / 4), 2)
            )
            other, again, ours = deviations(second), dips(second), dips(first)
            moved = [(at := random.uniform(0, seconds - (b - a)), at + b - a) for a, b in ours]
            for name, spans in zip(outcomes, (ours, naive_dips(first), moved), strict=True):
                for a, b in spans:
                    there = curve_of(
                        other[:, round(a) : max(round(b), round(a) + 1)].mean(axis=1, keepdims=True)
                    )
                    found = any(a < end and start < b for start, end in again)
                    outcomes[name].append((there.mean[0] < 0, there.mean[0] + there.margin[0] < 0, found))
    print(
        "\n| TVSum, 10 raters against 10 | Dips | Other half below its level | Significantly | Finds it too |"
    )
    for name, rows in outcomes.items():
        print(
            f"| {name} | {len(rows)} | "
            + " | ".join(f"{share:.0%}" for share in np.mean(rows, axis=0))
            + " |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--rated", type=Path, help="a folder with TVSum's videos.csv and scores.csv")
    arguments = parser.parse_args()
    fewer, seed = arguments.trials * 3 // 10, arguments.seed
    print("| Simulated audience | Trials | Dip found | Mean edge error | Any false dip | Baseline's |")
    simulated("12 viewers", arguments.trials, seed)
    for count in (3, 6, 50):
        simulated(f"{count} viewers", fewer, seed, viewers=count)
    simulated("12 viewers, one minute", fewer, seed, seconds=60)
    for each in (tiring, glancing, leaving):
        simulated(f"12 viewers, {each.__name__}", fewer, seed, habit=each)
    retention(fewer, seed)
    if arguments.rated:
        rated(arguments.rated, seed)
