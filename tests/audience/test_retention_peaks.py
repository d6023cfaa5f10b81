import numpy as np
import pytest

from engagecut.streaming.audience.retention import Retention, find_in_retention


@pytest.mark.parametrize(
    ("over_level", "said"),
    [
        (1.002, "Fewer viewers left here than usual"),
        (1.1, "Retention rises from 54.1% to 58.9% here: viewers"),
    ],
)
def test_only_a_curve_that_rises_is_put_down_to_replays(over_level, said):
    watching = 80 * 0.99 ** np.arange(100)
    watching[41:45] = over_level * watching[40]
    (peak,) = find_in_retention(Retention(position=tuple(range(100)), watching=tuple(watching)), 100)
    assert peak.kind == "peak" and peak.summary.startswith(said)
