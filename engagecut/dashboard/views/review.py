"""One screening: its player and audience curve, its suggestions, and the way out to an editing program."""

import streamlit as st

from engagecut.accounts.audit import audit
from engagecut.dashboard.context import context
from engagecut.dashboard.review.audience import audience_tab, erase_screening
from engagecut.dashboard.review.cards import preview, suggestions_tab
from engagecut.dashboard.review.comparison import comparison
from engagecut.dashboard.review.desk import change, read_desk
from engagecut.dashboard.review.player import player
from engagecut.dashboard.review.protect import protect_tab
from engagecut.dashboard.review.restyle import restyle_tab
from engagecut.dashboard.review.result import export_tab
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.text import plain
from engagecut.jobs.queue import latest_job
from engagecut.jobs.screenings import prepare
from engagecut.store.screenings import Screening, owned_screening


def show() -> None:
    here = context()
    with here.db.begin() as connection:
        screening = owned_screening(connection, here.user.id, st.query_params.get("screening", ""))
        audit(connection, here.user.id, "view_screening", screening.id)
    st.subheader(plain(screening.title), anchor=False)
    if screening.playable is None:
        _getting_ready(screening)
        return
    if screening.simulated:
        st.caption(
            ":material/science: **Simulated audience.** The viewers in this sample are made by a program."
        )
    desk = read_desk(screening.id)
    headline = st.container()  # Both are always there, so that the player keeps its place and plays on.
    with st.container():
        preview(desk)
    left, right = st.columns([3, 2])
    with left:
        player(desk)
    with right:
        first = st.session_state.setdefault(
            desk.key("first-tab"), "Suggestions" if desk.review else "Audience"
        )
        tabs = st.tabs(["Audience", "Suggestions", "Restyle", "Protect", "Export"], default=first)
        for tab, fill in zip(
            tabs, (audience_tab, suggestions_tab, restyle_tab, protect_tab, export_tab), strict=True
        ):
            with tab:
                fill(desk)
    comparison(desk, headline)


def _getting_ready(screening: Screening) -> None:
    with context().db.connect() as connection:
        job = latest_job(connection, screening.owner_id, "screening_prepare", screening_id=screening.id)
    if job and job_status(job.id):
        st.rerun()
    if job and job.active:
        st.caption("The link for viewers appears when this is done. You can leave this page meanwhile.")
        return
    # A second screening's edits are kept only with its job.
    if (job or not screening.recut_of) and st.button("Try again", type="primary"):
        with change() as connection:
            prepare(connection, screening, job.params["edits"] if job else ())
    erase_screening(screening)
