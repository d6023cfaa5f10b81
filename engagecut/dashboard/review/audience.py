"""Where a screening's audience comes from: its link, or files."""

import streamlit as st

from engagecut.accounts.links import make_link
from engagecut.dashboard.context import context
from engagecut.dashboard.review.desk import Desk, change
from engagecut.dashboard.widgets.erase import erase_button
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.links import download_url
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.jobs.kinds.screening_refresh import request_refresh
from engagecut.reports.formats import counted
from engagecut.store.screenings import Screening, change_screening


def audience_tab(desk: Desk) -> None:
    screening = desk.screening
    if not screening.simulated:
        _link(desk)
        for note in screening.notes:
            st.caption(plain(note))
        with st.expander("Add an audience from files"):
            _files(desk)
    else:
        st.info("This sample takes no real viewers. For a link to send, start a screening of your own.")
    with st.container(horizontal=True):
        address = download_url(f"/api/screenings/{screening.id}/audience.csv")
        st.link_button("Download the numbers", address, icon=":material/download:")
        erase_screening(screening)


def erase_screening(screening: Screening) -> None:
    what = "the video, every viewer’s data and your decisions"
    erase_button("Erase this screening", what, "screenings", screening.id, then="screenings")


def _link(desk: Desk) -> None:
    here, screening = context(), desk.screening
    if screening.closed:
        st.info("This screening is closed: its links admit nobody new.")
    else:
        if desk.key("link") not in st.session_state:
            with here.db.begin() as connection:
                st.session_state[desk.key("link")] = make_link(
                    connection, here.settings, "watch", screening.id
                )
        st.markdown("**Send this link to your viewers.** One link serves them all, on a computer or a phone.")
        st.code(f"{here.settings.base_url}/watch/{st.session_state[desk.key('link')]}", None, wrap_lines=True)
        reach = (
            ""
            if here.settings.public_url
            else " It opens on this computer only, until the server has a public address."
        )
        st.caption(
            f"It works for {here.settings.link_hours:g} hours. Reload this page for a newer one.{reach}"
        )
    if st.button("Open it again" if screening.closed else "Close to new viewers"):
        with change() as connection:
            change_screening(connection, screening.id, closed=not screening.closed)


def _files(desk: Desk) -> None:
    screening, key = desk.screening, desk.key("import")
    st.caption("A YouTube Studio retention export, or one seconds.csv or .xlsx for each viewer of this cut.")
    files = upload("Audience files", f"{key}-files", ".csv,.tsv,.txt,.xlsx", multiple=True)
    attested = "These viewers consented to this use, or the file is a retention export."
    agreed = st.checkbox(attested, key=f"{key}-agreed-{st.session_state.get(key)}")  # Anew for each batch.
    if st.button("Add to this screening", disabled=not (files and agreed)):
        st.session_state[key] = desk.submit("screening_import", {"uploads": [file.id for file in files]})
    if key in st.session_state and (job := job_status(st.session_state[key])):
        read, added = counted(job.result["files"], "file"), counted(job.result["viewers"], "viewer")
        st.success(f"Read {read}, and added {added}.")
    if screening.retention and st.button("Remove the retention export"):
        with change() as connection:
            change_screening(connection, screening.id, retention=None)
            request_refresh(connection, screening.owner_id, screening.id)
