"""All of a user's calls, newest first."""

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.erase import erasure_outcome
from engagecut.dashboard.widgets.links import link_to
from engagecut.dashboard.widgets.rows import PAGE_ROWS, call_rows, pager
from engagecut.reports.formats import counted
from engagecut.store.history import count_calls, list_calls
from engagecut.store.people import list_people


def show() -> None:
    here = context()
    st.title("Sessions")
    erasure_outcome()
    with here.db.connect() as connection:
        if not count_calls(connection, here.user.id):
            st.markdown("Each call that you measure will be listed here, with its report.")
            link_to("live", "Start a call", ":material/videocam:")
            link_to("upload_call", "Upload a recording", ":material/upload:")
            return
        names = {person.id: person.name for person in list_people(connection, here.user.id)}
        with st.container(horizontal=True, vertical_alignment="bottom"):
            person_id = st.selectbox(
                "Person", list(names), None, names.__getitem__, placeholder="Everybody", width=360
            )
            total = count_calls(connection, here.user.id, person_id)
            skip = pager(total, person_id or "all")
        calls = list_calls(connection, here.user.id, person_id, PAGE_ROWS, skip)
    call_rows(calls)
    st.caption(counted(total, "session"))
