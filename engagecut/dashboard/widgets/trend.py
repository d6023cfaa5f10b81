"""Charts of a person's sessions over time, and of scores against a questionnaire."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import streamlit as st

from engagecut.dashboard.widgets.text import plain
from engagecut.reports.formats import zone_named
from engagecut.reports.trends import Correlation
from engagecut.reports.wording import correlation_sentence
from engagecut.store.history import Call

MEASURES: dict[str, tuple[Callable[[Call], float | None], str]] = {
    "Engagement": (lambda call: call.score, ".2f"),
    "Time in drops": (lambda call: call.drop_share, ".0%"),
    "Talk share": (lambda call: call.talk_share, ".0%"),
    "Response time (s)": (lambda call: call.response_s, ".1f"),
}
_COLOUR = "#2b8a94"


def trend_chart(calls: Sequence[Call], measure: str) -> None:
    value_of, form = MEASURES[measure]
    values = [{"at": call.at * 1000, "value": value_of(call)} for call in calls]
    if all(row["value"] is None for row in values):
        st.info("This was not measured in these sessions.")
        return
    scale = {"domain": [0, 1]} if measure in ("Engagement", "Talk share") else {}
    ticks = "day" if calls[-1].at - calls[0].at < 6 * 86_400 else 6  # Finer ticks would repeat a date.
    first = datetime.fromtimestamp(calls[0].at, zone_named(st.context.timezone))
    since = {"domainMin": {"year": first.year, "month": first.month, "date": first.day}}  # It gets a tick.
    when = {"field": "at", "type": "temporal", "title": None}
    value = {"field": "value", "type": "quantitative", "title": measure}
    _chart(
        values,
        {"type": "line", "color": _COLOUR, "point": {"size": 80, "color": _COLOUR}},
        f"{measure} in each session",
        x={**when, "axis": {"format": "%-d %b %Y", "tickCount": ticks}, "scale": since | {"padding": 20}},
        y={**value, "scale": scale, "axis": {"format": form}},
        tooltip=[{**when, "title": "Date"}, {**value, "format": form}],
    )


def correlation_chart(found: Correlation, unit: str, units: str | None = None) -> None:
    st.markdown(plain(correlation_sentence(found, unit, units)))
    if found.r is not None:
        score = {"field": "score", "type": "quantitative", "title": "Engagement"}
        total = {"field": "total", "type": "quantitative", "title": "Questionnaire total"}
        fitted = {"scale": {"zero": False, "padding": 20}}
        _chart(
            [{"score": one, "total": other} for one, other in found.pairs],
            {"type": "circle", "size": 110, "color": _COLOUR, "opacity": 0.85},
            f"Engagement against the questionnaire, one point for each {unit}",
            x=score | fitted,
            y=total | fitted,
            tooltip=[{**score, "format": ".2f"}, total],
        )
        st.caption(
            "Pearson’s r with Fisher’s interval, which takes the points as independent. It shows no cause."
        )


def _chart(values: list[dict[str, Any]], mark: dict[str, Any], description: str, **encoding: Any) -> None:
    # Inside a layer the values stay JSON. At the top, Streamlit would load pandas and Arrow to convert them.
    layer = {"data": {"values": values}, "mark": mark, "encoding": encoding}
    st.vega_lite_chart({"layer": [layer], "description": description}, height=280, width="stretch")
