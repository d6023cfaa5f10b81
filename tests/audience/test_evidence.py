import numpy as np
import pandas as pd
import pytest

from engagecut.streaming.audience.curve import curve_of, deviations
from engagecut.streaming.audience.evidence import weigh
from engagecut.streaming.audience.files import read_audience
from engagecut.streaming.audience.simulate import simulate_scores
from tests.audience.made import audience_of, write_viewers


def found(rows, seconds=600):
    return [(each.kind, each.start_s, each.end_s) for each in weigh(audience_of(rows, seconds)).stretches]


def near(kind, start_s, end_s, within_s=1.5):
    return kind, pytest.approx(start_s, abs=within_s), pytest.approx(end_s, abs=within_s)


def test_a_moderate_dip_is_found_nine_times_in_ten():
    starts = range(5, 585, 6)
    results = [found(simulate_scores(12, 600, [(at, at + 8, -0.15)], seed=at)) for at in starts]
    hits = [
        any(kind == "dip" and a < at + 4 < b for kind, a, b in each)
        for at, each in zip(starts, results, strict=True)
    ]
    assert np.mean(hits) >= 0.9


def test_noise_alone_rarely_gives_a_dip():
    results = [found(simulate_scores(12, 600, seed=seed)) for seed in range(100)]
    assert sum(any(kind == "dip" for kind, _, _ in each) for each in results) <= 5


def test_drift_is_no_dip_and_hides_none():
    scores = simulate_scores(200, 600, [(100, 110, 0.12), (400, 460, -0.12)]) + np.linspace(0.15, -0.15, 600)
    assert found(scores) == [near("peak", 100, 110), near("dip", 400, 460)]


def test_a_long_dip_at_the_end_of_a_short_video_is_not_taken_for_a_trend():
    assert found(simulate_scores(10, 30, [(20, 30, -0.3)], noise=0.05), 30) == [near("dip", 20, 30, 0.5)]


def test_one_viewer_who_walks_off_is_no_dip():
    scores = simulate_scores(5, 120, noise=0.01)
    scores[0, 50:60] = 0
    assert found(scores, 120) == []


def test_viewers_who_agree_exactly_give_exact_edges():
    assert found(simulate_scores(3, 30, [(10, 16, -0.3)], noise=0), 30) == [near("dip", 10, 16, 0.05)]


def test_a_viewer_with_a_low_level_leaving_does_not_move_the_curve():
    curve = curve_of(deviations(audience_of([np.full(20, 0.9), np.full(20, 0.8), np.full(10, 0.2)], 20)))
    assert np.abs(curve.mean).max() < 1e-3
    assert curve.viewers.tolist() == [3] * 10 + [2] * 10


def test_the_interval_holds_the_truth_about_95_times_in_100():
    curve = curve_of(deviations(audience_of(simulate_scores(8, 6000), 6000)))
    assert (np.abs(curve.mean) < curve.margin).mean() == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(("viewers", "needed"), [(0, "3 more are"), (1, "2 more are"), (2, "1 more is")])
def test_too_few_viewers_give_no_finding_and_a_number(viewers, needed):
    evidence = weigh(audience_of(simulate_scores(viewers, 600, [(100, 110, -0.5)]), 600))
    assert evidence.stretches == ()
    assert f"At least {needed} needed" in evidence.notes[0]


def test_a_small_audience_is_told_how_many_more_it_takes():
    small, large = (weigh(audience_of(simulate_scores(viewers, 600), 600)) for viewers in (5, 20))
    assert 4 <= small.more_needed <= 7 and f"About {small.more_needed} more" in small.notes[0]
    assert large.more_needed == 0


def test_leaving_together_is_a_dip_and_leaving_apart_is_not():
    scores = simulate_scores(12, 600, noise=0.02)
    together = [row[:stop] for row, stop in zip(scores, [301, 303, 304, 306] + [600] * 8, strict=True)]
    apart = [row[:stop] for row, stop in zip(scores, [3, 5, 6, 90, 250, 480] + [600] * 6, strict=True)]
    (stretch,) = weigh(audience_of(together, 600)).stretches
    assert (stretch.kind, stretch.start_s, stretch.end_s) == near("dip", 298, 306)
    assert "4 of the 12 viewers" in stretch.summary
    assert found(apart) == []


def retention(tmp_path, change):
    position = np.arange(100)
    watching = 82 * 0.994**position + 25 * np.exp(-position) + np.random.default_rng(0).normal(0, 0.12, 100)
    watching *= change(position) * np.where(position > 97, 0.6, 1)
    rows = "".join(f"{at},{'' if at == 2 else round(value, 2)}\n" for at, value in enumerate(watching))
    path = tmp_path / "retention.csv"
    path.write_text("Video position (%),Absolute audience retention (%)\n" + rows, "utf-8-sig")
    return [(each.kind, each.start_s, each.end_s) for each in weigh(*read_audience([path], 200)).stretches]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda at: 1, []),
        (lambda at: np.interp(at, [40, 43], [1, 0.85]), [near("dip", 80, 86, 2)]),
        (lambda at: np.interp(at, [20, 21, 28, 29], [1, 0.8, 0.8, 0.98]), [near("dip", 40, 58, 2)]),
        (lambda at: np.where((at >= 60) & (at < 63), 1.1, 1), [near("peak", 120, 126, 2)]),
    ],
    ids=["opening and ending", "leaving", "skipping", "replaying"],
)
def test_retention_is_read_against_its_own_trend(tmp_path, change, expected):
    assert retention(tmp_path, change) == expected


def test_viewers_without_any_noise_between_them_end_the_search():
    row = 0.5 + 0.125 * (np.arange(60) % 2) - 0.25 * (np.arange(60) // 10 == 2)
    assert near("dip", 20, 30) in found(np.array([row] * 4), 60)
    assert found(np.full((4, 60), 0.5), 60) == []


def test_copies_of_one_viewers_file_count_once(tmp_path):
    scores = np.random.default_rng(0).uniform(0.4, 0.9, (2, 30))
    write_viewers(tmp_path, scores[[0, 0, 0, 1]])
    assert len(read_audience([tmp_path], 30)[0].scores) == 2


def test_a_folder_gives_its_workbooks_too_and_not_their_lock_files(tmp_path):
    (tmp_path / "a.csv").write_text("second,score\n0,0.25\n")
    pd.DataFrame({"second": [0], "score": [0.75]}).to_excel(tmp_path / "b.xlsx")
    (tmp_path / "~$b.xlsx").write_text("open in Excel")
    assert read_audience([tmp_path], 1)[0].scores.tolist() == [[0.25], [0.75]]
