"""Ranges that no edit may touch."""

import streamlit as st

from engagecut.dashboard.review.desk import Desk, change
from engagecut.dashboard.widgets.text import plain
from engagecut.editors.screening.review import protect, release
from engagecut.jobs.kinds.screening_refresh import request_refresh
from engagecut.media.timecode import clock_of


def protect_tab(desk: Desk) -> None:
    screening, clock = desk.screening, clock_of(desk.info)
    st.caption(
        "Protect what has to stay as it is, such as a sponsor’s message. Suggestions then go around it."
    )
    if times_s := range_form(desk, desk.key("protect"), "Protect this range", range(0)):
        with change() as connection:
            protect(connection, screening.id, desk.info, *times_s)
            request_refresh(connection, screening.owner_id, screening.id)
    for start, end in screening.protected:
        row = st.container(horizontal=True, vertical_alignment="center")
        row.markdown(f":material/lock: {plain(f'{clock.timecode(start)} to {clock.timecode(end)}')}")
        if row.button("Release", key=desk.key(f"release-{start}-{end}")):
            with change() as connection:
                release(connection, screening.id, start, end)
                request_refresh(connection, screening.owner_id, screening.id)


def range_form(desk: Desk, key: str, action: str, frames: range) -> tuple[float, float] | None:
    """The start and end in seconds, once submitted. The steppers move by one frame."""
    with st.form(f"{key}-{frames.start}-{frames.stop}", border=False):
        start_s, end_s = (
            column.number_input(label, value=desk.seconds(frame), step=desk.seconds(1), format="%.3f")
            for column, label, frame in zip(
                st.columns(2), ("From (s)", "To (s)"), (frames.start, frames.stop), strict=True
            )
        )
        return (start_s, end_s) if st.form_submit_button(action) else None
