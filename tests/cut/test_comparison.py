"""On simulated viewers."""

import numpy as np
import pytest

from engagecut.reports.comparison import compare_cuts
from tests.cut.simulated import SHARED, screenings


def test_removing_a_dip_is_no_gain_and_false_alarms_stay_near_one_in_twenty():
    rng = np.random.default_rng(0)
    results = [compare_cuts(*screenings(rng), SHARED) for _ in range(300)]
    assert abs(np.mean([result.difference for result in results])) < 0.006
    assert 0.02 < np.mean([not result.noise for result in results]) < 0.08
    assert np.mean([any(not part.noise for part in result.stretches) for result in results]) < 0.08
    assert "cannot be told from noise" in next(result for result in results if result.noise).verdict


def test_a_real_difference_is_found_and_placed():
    rng = np.random.default_rng(1)
    lifted = compare_cuts(*screenings(rng, 40, lift=0.1), SHARED)
    assert 0 < lifted.low < 0.1 < lifted.high and "scored higher" in lifted.verdict
    local = compare_cuts(*screenings(rng, 40, lift_after_cut=0.2), SHARED)
    assert [(part.start_s, part.end_s) for part in local.stretches if not part.noise] == [(41, 51)]
    assert "better at 0:41–0:51" in local.verdict


def test_only_seconds_that_both_cuts_have_count():
    first, second = screenings(np.random.default_rng(2))
    before = compare_cuts(first, second, SHARED)
    first.scores[:, 40:51] = -100
    second.scores[:, 40] = 100
    after = compare_cuts(first, second, SHARED)
    assert after.difference == before.difference and len(after.first.mean) == len(after.seconds) == 108


def test_viewers_who_leave_before_the_weak_part_are_no_gain():
    first, second = screenings(np.random.default_rng(3), 400)
    second.scores[:200, 25:] = np.nan
    assert np.nanmean(second.scores, axis=1).mean() - np.delete(first.scores, range(40, 51), 1).mean() > 0.03
    assert compare_cuts(first, second, SHARED).difference == pytest.approx(0, abs=0.015)


def test_too_few_viewers_and_nothing_shared():
    first, second = screenings(np.random.default_rng(4))
    assert "share no material" in compare_cuts(first, second, []).verdict
    second.scores[1:] = np.nan
    result = compare_cuts(first, second, SHARED)
    assert result.difference is None and result.noise and "2 more viewers of the second cut" in result.verdict
