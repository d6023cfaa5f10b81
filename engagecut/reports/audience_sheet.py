"""A screening's audience as CSV: a row for each second, and a column for each viewer."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# There are millions of cells and only a thousand scores, so each is written once. None needs quoting.
_SCORES = np.array([*(str(thousandths / 1000) for thousandths in range(1001)), ""], object)
_ROWS_AT_A_TIME = 200


def audience_csv(series: Mapping[str, NDArray[Any]], scores: NDArray[np.float32], who: str) -> Iterator[str]:
    """`scores` are viewers by seconds, from 0 to 1. What is unknown is NaN, and becomes an empty cell."""
    viewers = (f"{who}_{number + 1}" for number in range(len(scores)))
    yield ",".join(["second", *series, *viewers, "format_version"]) + "\n"
    columns = [range(scores.shape[1]), *(values.round(3).tolist() for values in series.values())]
    heads = [["" if math.isnan(cell) else str(cell) for cell in row] for row in zip(*columns, strict=True)]
    for start in range(0, len(heads), _ROWS_AT_A_TIME):
        rows = slice(start, start + _ROWS_AT_A_TIME)
        codes = np.nan_to_num(np.rint(scores[:, rows].T.clip(0, 1) * 1000), nan=-1).astype(int)
        cells = zip(heads[rows], _SCORES[codes].tolist(), strict=True)
        yield "".join(",".join(head + tail) + ",1\n" for head, tail in cells)
