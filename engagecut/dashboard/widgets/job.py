"""Shows a background job: a bar and Cancel while it runs, and its error if it fails."""

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.text import plain
from engagecut.errors import NotFound
from engagecut.jobs.queue import Job, cancel, owned_job


def job_status(job_id: str) -> Job | None:
    """Returns the job once it has succeeded. The page runs again by itself when the job ends."""
    job = _read(job_id)
    if job.active:
        _watch(job_id)
    elif job.state == "failed":
        st.error(plain(job.error or ""), icon=":material/error:")
    elif job.state == "cancelled":
        st.info("Cancelled.", icon=":material/block:")
    return job if job.state == "done" else None


def _read(job_id: str) -> Job:
    with context().db.connect() as connection:
        return owned_job(connection, context().user.id, job_id)


@st.fragment(run_every=0.5)
def _watch(job_id: str) -> None:
    try:
        job = _read(job_id)
    except NotFound:
        st.rerun()
    if not job.active:
        st.rerun()
    step = "Waiting for its turn" if job.state == "waiting" else f"{job.step} ({job.done:.0%})"
    again = " Trying again after an interruption." if job.attempts > (job.state == "running") else ""
    bar, button = st.columns([5, 1], vertical_alignment="bottom")
    bar.progress(job.done, plain(step + again))
    if button.button("Cancel", key=f"cancel-{job_id}", width="stretch"):
        with context().db.begin() as connection:
            cancel(connection, context().user.id, job_id)
        st.rerun()
