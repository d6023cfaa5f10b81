"""The player, with thumbnails, the audience curve and the suggestions on one time axis under it."""

import time
from pathlib import Path
from typing import Any

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.review.desk import Desk, read_desk
from engagecut.dashboard.widgets.files import file_url
from engagecut.editors.screening.decisions import offered
from engagecut.editors.screening.layout import STRIP, THUMBNAILS
from engagecut.editors.screening.overview import overview
from engagecut.reports.formats import counted
from engagecut.store.screenings import Screening, turnout

_EVERY_S = 2
_SECONDS_READ_A_SECOND = 300_000
"""A large audience is read less often."""

_player = st.components.v2.component(
    "engagecut_player",
    **{part: Path(__file__).with_suffix(f".{part}").read_text("utf-8") for part in ("html", "css", "js")},  # type: ignore[arg-type]
)


def seek(desk: Desk, frame: int) -> None:
    st.session_state[desk.key("seek")] = {"to_s": desk.seconds(frame), "asked_at": time.time()}


@st.fragment(run_every=_EVERY_S)
def player(shown: Desk) -> None:
    desk = read_desk(shown.screening.id)
    screening, video = desk.screening, desk.info.require_video()
    if (desk.review, screening.notes) != (shown.review, shown.screening.notes):
        st.rerun()
    with context().db.connect() as connection:
        count = turnout(connection, screening.id)
    every_s = max(1, count.viewers * screening.duration_s / _SECONDS_READ_A_SECOND)
    moment = time.time() // every_s if count.watching else 0
    marks = [
        {
            "name": f"{each.suggestion.rank} {each.suggestion.kind}",
            "kind": each.suggestion.kind,
            "decision": each.decision,
            "start_s": desk.seconds(each.suggestion.start_frame),
            "end_s": desk.seconds(each.suggestion.end_frame),
        }
        for each in offered(desk.review)
    ]
    marks += [
        {
            "name": "protected",
            "kind": "protected",
            "decision": "open",
            "start_s": desk.seconds(start),
            "end_s": desk.seconds(end),
        }
        for start, end in screening.protected
    ]
    data = {
        "video": file_url("screenings", screening.id, screening.playable or ""),
        "strip": file_url("screenings", screening.id, STRIP),
        "thumbnails": THUMBNAILS,
        "aspect": video.width / video.height,
        "frame_s": desk.seconds(1),
        "duration_s": screening.duration_s,
        "audience": counted(count.viewers, "viewer")
        + (f", {count.watching} watching" if count.watching else ""),
        "curve": _curve(
            screening, (screening.id, screening.refreshed_at, count.viewers, count.watching, moment)
        ),
        "retention": screening.retention,
        "marks": marks,
        "seek": st.session_state.get(desk.key("seek")),
    }
    _player(key=desk.key("player"), data=data)


@st.cache_data(max_entries=16, ttl=600, show_spinner=False)
def _curve(_screening: Screening, state: tuple[object, ...]) -> dict[str, Any]:
    with context().db.connect() as connection:
        return overview(connection, _screening)
