"""How a new cut's audience compares with the first cut's."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engagecut.dashboard.context import context
from engagecut.dashboard.review.desk import Desk
from engagecut.dashboard.widgets.links import link_to
from engagecut.dashboard.widgets.live_chart import CLOCK_LABELS
from engagecut.dashboard.widgets.text import plain
from engagecut.editors.screening.overview import compare_screenings, comparison_rows
from engagecut.store.screenings import Screening, related_screenings


def comparison(desk: Desk, headline: DeltaGenerator) -> None:
    """The verdict goes into `headline`, at the top of the page."""
    with context().db.connect() as connection:
        related = related_screenings(connection, desk.screening)
    for other in related:
        is_first = other.id == desk.screening.recut_of
        st.subheader("Both audiences" if is_first else "Second screening", anchor=False)
        link_to("review", plain(other.title), ":material/movie:", screening=other.id)
        if is_first:
            _compare(other, desk.screening, headline)


def _compare(first: Screening, second: Screening, headline: DeltaGenerator) -> None:
    verdict, rows = _compared(first, second, (first.id, first.refreshed_at, second.id, second.refreshed_at))
    headline.markdown(f"**Against the first cut:** {plain(verdict)}")
    if any(row["mean"] is not None for row in rows if row["cut"] == "New cut"):
        st.vega_lite_chart(_chart(rows), height=260, width="stretch")
        st.caption("Engagement against each viewer’s own level. The bands are 95% intervals.")


@st.cache_data(max_entries=16, ttl=600, show_spinner=False)
def _compared(
    _first: Screening, _second: Screening, state: tuple[object, ...]
) -> tuple[str, list[dict[str, Any]]]:
    with context().db.connect() as connection:
        found = compare_screenings(connection, _first, _second)
    return found.verdict, comparison_rows(found)


def _chart(rows: list[dict[str, Any]]) -> dict[str, Any]:
    cut = {"field": "cut", "type": "nominal", "title": None}
    colour = {**cut, "scale": {"range": ["#8a949e", "#3a8fad"]}}
    time = {"field": "second", "type": "quantitative", "title": "Time in the new cut"}
    level = {"type": "quantitative", "title": "Engagement"}
    band = {
        "transform": [
            {"calculate": f"isValid(datum.margin) ? datum.mean {sign} datum.margin : null", "as": name}
            for sign, name in (("-", "low"), ("+", "high"))
        ],
        "mark": {"type": "area", "opacity": 0.15},
        "encoding": {
            "y": {"field": "low", **level},
            "y2": {"field": "high"},
            "color": {**colour, "legend": None},
        },
    }
    key = {
        "color": {**colour, "legend": {"orient": "top"}},
        "strokeDash": {**cut, "legend": {"orient": "top"}},
    }
    line = {"mark": "line", "encoding": {"y": {"field": "mean", **level}, **key}}
    both = {
        "data": {"values": rows},
        "encoding": {"x": {**time, "axis": {"labelExpr": CLOCK_LABELS, "tickMinStep": 1}}},
    }
    layers = {
        **both,
        "layer": [band, line],
        "resolve": {"scale": {"color": "independent", "strokeDash": "independent"}},
    }
    return {"layer": [layers], "description": "Both audiences, with 95% intervals"}
