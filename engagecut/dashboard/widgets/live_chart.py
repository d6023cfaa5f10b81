"""The last minutes of a live call's score, with its gaps drawn as gaps."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import streamlit as st

from engagecut.records import Status
from engagecut.reports.live import LiveState
from engagecut.reports.wording import STATUSES

CLOCK_LABELS = "floor(datum.value / 60) + ':' + pad(datum.value % 60, 2, '0', 'left')"
_GREY = "#8a949e"


def live_chart(state: LiveState, window_s: int, height: int, markers: Sequence[int] = ()) -> None:
    # The axis moves in steps, which is calmer than a picture that slides every second.
    step_s = window_s // 5
    end = max(window_s, (state.second // step_s + 1) * step_s)
    known = {second: (status, score) for second, status, score in state.scores}
    last = max(state.second - 2, *known, -1) if known or state.second else -1
    shown = [
        (second, *known.get(second, (Status.FROZEN, None))) for second in range(end - window_s, last + 1)
    ]
    gaps = []
    for status, run in groupby(shown, lambda row: row[1] if row[2] is None else None):
        if status and (seconds := [row[0] for row in run]):
            wide = len(seconds) > window_s / 8
            gaps.append(
                {"t": seconds[0], "to": seconds[-1] + 1, "why": STATUSES[Status(status)] if wide else ""}
            )
    x = {
        "field": "t",
        "type": "quantitative",
        "title": None,
        "scale": {"domain": [end - window_s, end], "nice": False},
        "axis": {
            "labelExpr": CLOCK_LABELS,
            "values": list(range(end - window_s, end + 1, step_s)),
            "grid": False,
        },
    }
    y = {
        "field": "score",
        "type": "quantitative",
        "title": None,
        "scale": {"domain": [0, 1]},
        "axis": {"values": [0, 0.5, 1]},
    }
    line = {
        "type": "line",
        "color": "#3a8fad",
        "strokeWidth": 2.5,
        "invalid": "break-paths-show-domains",
        "aria": False,
    }
    label = {
        "type": "text",
        "align": "left",
        "baseline": "top",
        "dx": 6,
        "y": 6,
        "color": _GREY,
        "fontSize": 13,
    }
    layers = [
        _layer(gaps, {"type": "rect", "color": _GREY, "opacity": 0.18}, x=x, x2={"field": "to"}),
        _layer(gaps, label, x=x, text={"field": "why"}),
        _layer([{"t": second + 0.5, "score": score} for second, _, score in shown], line, x=x, y=y),
        _layer(
            [{"t": at} for at in markers if at >= end - window_s],
            {"type": "rule", "color": _GREY, "strokeDash": [4, 3]},
            x=x,
        ),
    ]
    description = "The score over the last minutes, from 0 to 1"
    st.vega_lite_chart(spec={"layer": layers, "height": height, "description": description}, width="stretch")


def _layer(values: list[dict[str, Any]], mark: dict[str, Any], **encoding: Any) -> dict[str, Any]:
    return {"data": {"values": values}, "mark": mark, "encoding": encoding}
