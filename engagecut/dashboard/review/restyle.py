"""Thumbnails from the audience's peaks, and the way to restyle one of them or a shot."""

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.review.desk import Desk
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.links import go_to
from engagecut.dashboard.widgets.text import plain
from engagecut.editors.thumbnails import thumbnails_of
from engagecut.media.timecode import clock_of


def restyle_tab(desk: Desk) -> None:
    screening, last = desk.screening, desk.info.require_video().frames - 1
    folder = context().settings.folder("screenings", screening.id)
    offered = thumbnails_of(each.suggestion for each in desk.review)
    stills = {frame: name for frame, name in offered.items() if (folder / name).is_file()}
    st.markdown("**Thumbnails** from the moments that held the audience")
    if not stills:
        st.caption("No moment stands out yet. You can still restyle any frame below.")
    columns = st.columns(2)
    for number, (frame, name) in enumerate(stills.items()):
        with columns[number % 2]:
            st.image(file_url("screenings", screening.id, name), plain(clock_of(desk.info).timecode(frame)))
            row = st.container(horizontal=True, gap="xxsmall")
            if row.button("Restyle", key=desk.key(f"thumbnail-{frame}")):
                go_to("restyle", screening=screening.id, frame=str(frame))
            row.link_button("Download", file_url("screenings", screening.id, name, download=True))
    with st.form(desk.key("restyle"), border=False):
        at_s = st.number_input("**Another moment,** in seconds", 0.0, desk.seconds(last), step=1.0)
        frame, row = round(at_s * desk.info.require_video().rate), st.container(horizontal=True)
        if row.form_submit_button("Restyle its whole shot"):
            go_to("restyle", screening=screening.id, frame=str(frame), shot="1")
        if row.form_submit_button("Restyle it as a thumbnail"):
            go_to("restyle", screening=screening.id, frame=str(frame))
