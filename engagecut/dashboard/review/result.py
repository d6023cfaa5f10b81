"""What the accepted edits make: a download, or a second screening."""

from typing import Any

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.review.desk import Desk
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.links import go_to
from engagecut.dashboard.widgets.text import plain
from engagecut.editors.export.files import FORMATS
from engagecut.editors.screening.decisions import accepted
from engagecut.editors.timeline.combine import combine
from engagecut.jobs.queue import Job, latest_job
from engagecut.jobs.screenings import start_second_screening
from engagecut.reports.formats import clock, counted
from engagecut.store.text import one_line


def export_tab(desk: Desk) -> None:
    here, screening, edits = context(), desk.screening, accepted(desk.review)
    plan = combine(desk.info, edits)
    if edits:
        lengths = f"{clock(round(desk.seconds(plan.frames)))}, from {clock(round(screening.duration_s))}"
        st.markdown(f"**{counted(len(edits), 'suggestion')} accepted.** The new cut runs {lengths}.")
    else:
        st.markdown("**Nothing is accepted yet,** so this gives the cut as it is.")
    for note in plan.notes:
        st.caption(plain(note))
    suffix = st.radio("Format", list(FORMATS), format_func=FORMATS.__getitem__, key=desk.key("format"))
    media_path = ""
    if suffix != ".mp4":
        media_path = st.text_input(
            "The video’s full path on your computer (optional)",
            max_chars=1000,
            help="Without it, your editing program asks where the video is when it opens the timeline.",
        )
    bodies = [edit.model_dump(mode="json") for edit in edits]
    if st.button("Export", type="primary"):
        params = {
            "suffix": suffix,
            "edits": bodies,
            "media_path": one_line(media_path, "path", 1000, False),
        }
        desk.submit("screening_export", params, quick=suffix != ".mp4")
    with here.db.connect() as connection:
        latest = latest_job(connection, here.user.id, "screening_export", screening_id=screening.id)
    if latest and (job := job_status(latest.id)):
        _downloads(job, bodies)
    if edits and not screening.simulated:
        st.divider()
        st.caption("Show the new cut to other viewers, and see whether it holds them better.")
        if st.button("Start a second screening"):
            go_to("review", screening=start_second_screening(here.db, here.settings, screening, edits).id)


def _downloads(job: Job, edits: list[dict[str, Any]]) -> None:
    if _essence(job.params["edits"]) != _essence(edits):
        st.warning("Your decisions have changed since this export. Export again to include them.")
    for name in job.result["files"]:
        address = file_url("jobs", job.id, name, download=True)
        st.link_button(plain(f"Download {name}"), address, icon=":material/download:")
    for note in job.result["notes"]:
        st.caption(plain(note))


def _essence(edits: list[dict[str, Any]]) -> dict[str, object]:
    """Without the rank and evidence, which new viewers change."""
    return {edit["id"]: (edit["start_frame"], edit["end_frame"], edit["edit"]) for edit in edits}
