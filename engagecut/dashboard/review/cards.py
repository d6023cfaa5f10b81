"""The list of suggestions, and the before and after of one."""

import math

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.review.desk import Desk, change
from engagecut.dashboard.review.player import seek
from engagecut.dashboard.review.protect import range_form
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.text import plain
from engagecut.editors.contract import Suggestion
from engagecut.editors.render.preview import CONTEXT_S, LONGEST_S
from engagecut.editors.screening.decisions import Decision, Reviewed, offered
from engagecut.editors.screening.review import adjust, decide, find
from engagecut.jobs.kinds.screening_refresh import request_refresh
from engagecut.jobs.queue import latest_job

_PAGE = 12
_TITLES = {"camera": "Camera move"}
_BADGES = {
    "accepted": ":green-badge[:material/check: Accepted]",
    "rejected": ":gray-badge[:material/close: Rejected]",
}
_CHOICES: dict[bool, dict[str, Decision]] = {
    True: {"Accept": "accepted", "Reject": "rejected"},
    False: {"Undo": "open"},
}


def suggestions_tab(desk: Desk) -> None:
    with context().db.connect() as connection:
        job = latest_job(
            connection, desk.screening.owner_id, "screening_refresh", screening_id=desk.screening.id
        )
    if job and job.state == "failed" and (job.ended_at or 0) >= (desk.screening.refreshed_at or 0):
        st.error(plain(f"The suggestions could not be updated. {job.error}"), icon=":material/error:")
    review = offered(desk.review)
    for note in desk.screening.notes:
        (st.caption if review else st.info)(plain(note))
    if not review:
        return
    count = st.session_state.get(desk.key("cards"), _PAGE)
    undecided = sum(each.decision == "open" for each in review)
    st.caption(
        f"**{len(review)} suggestion{'s' * (len(review) > 1)}**, {undecided} to decide."
        + " Scroll for more." * (len(review) > 2)
    )
    with st.container(height=560, border=False):
        for each in review[:count]:
            with st.container(border=True, gap="xsmall", key=f"card-{each.suggestion.id}"):
                _card(desk, each)
        if len(review) > count and st.button(f"Show more ({len(review) - count} left)"):
            st.session_state[desk.key("cards")] = count + _PAGE
            st.rerun()
    st.caption(
        "The evidence shows where viewers drifted. Only a second screening shows whether an edit helps."
    )


def preview(desk: Desk) -> None:
    if (asked := st.session_state.get(desk.key("preview"))) is None:
        return
    title, job_id, paused_at_s = asked
    with st.container(border=True):
        st.markdown(f"**Preview of {plain(title)}**")
        if job := job_status(job_id):
            for column, side in zip(st.columns(2), ("before", "after"), strict=True):
                column.caption(side.title())
                column.video(file_url("jobs", job.id, job.result[side]), start_time=paused_at_s)
            st.caption("Both are paused inside the edit. Rewind to see the seconds that lead up to it.")
        st.button("Close preview", on_click=st.session_state.pop, args=(desk.key("preview"), None))


def _inside_s(desk: Desk, edit: Suggestion) -> int:
    """A second of the preview at which before and after differ. `st.video` takes only whole ones."""
    lead_s = min(CONTEXT_S, desk.seconds(edit.edit.get("after_trim", [edit.start_frame])[0]))
    if edit.kind == "transition":
        return round(lead_s)
    # After a trim, the preview holds only a few more seconds.
    into_s = (
        min(desk.seconds(edit.end_frame - edit.start_frame), CONTEXT_S if edit.kind == "trim" else LONGEST_S)
        / 2
    )
    return max(math.ceil(lead_s), math.floor(lead_s + into_s))


def _card(desk: Desk, reviewed: Reviewed) -> None:
    each, key = reviewed.suggestion, desk.key(reviewed.suggestion.id)
    title = f"{_TITLES.get(each.kind, each.kind.title())} at {each.timecode}"
    badges = _BADGES.get(reviewed.decision, "") + " :blue-badge[Adjusted]" * ("adjusted" in each.evidence)
    st.markdown(f"**{each.rank}\\. {plain(title)}** {badges}")
    st.markdown(f"{plain(each.cause)} **{plain(each.action)}**")
    if "outdated" in each.evidence:
        st.caption(":material/history: The audience so far no longer supports this. Your decision stands.")
    elif not reviewed.requires:
        icon = "palette" if "requested" in each.evidence else "groups"
        st.caption(f":material/{icon}: {plain(each.evidence['summary'])}")
    row = st.container(horizontal=True, gap="xxsmall")
    for label, decision in _CHOICES[reviewed.decision == "open"].items():
        if row.button(label, key=f"{label}-{key}", type="primary" if label == "Accept" else "secondary"):
            with change() as connection:
                decide(connection, desk.screening.id, desk.info, each.id, decision)
    row.button("Go to", key=f"go-{key}", on_click=seek, args=(desk, each.start_frame))
    if each.kind != "keep" and row.button("Preview", key=f"preview-{key}"):
        edits = [each, *([find(desk.review, reviewed.requires).suggestion] if reviewed.requires else [])]
        params = {"edits": [edit.model_dump(mode="json") for edit in edits]}
        st.session_state[desk.key("preview")] = (
            title.lower(),
            desk.submit("screening_preview", params, quick=True),
            _inside_s(desk, each),
        )
        st.rerun()
    if each.kind != "transition":
        with row.popover("Adjust"):
            if times_s := range_form(desk, f"adjust-{key}", "Apply", range(each.start_frame, each.end_frame)):
                with change() as connection:
                    adjust(connection, desk.screening.id, desk.info, each.id, *times_s)
                    request_refresh(connection, desk.screening.owner_id, desk.screening.id)
