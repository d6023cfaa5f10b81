"""One session's report, its downloads, and what a clinician adds to it or takes away."""

import streamlit as st

from engagecut.accounts.audit import audit
from engagecut.accounts.consent import withdraw
from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.erase import erase_button
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.links import download_url, go_to, link_to
from engagecut.dashboard.widgets.text import plain
from engagecut.errors import EngagecutError
from engagecut.records import Consent, Way
from engagecut.reports import formats
from engagecut.reports.html import main_moments, render_report
from engagecut.reports.report import Report
from engagecut.reports.session import load_report
from engagecut.reports.wording import reasons_of
from engagecut.store import markers
from engagecut.store.history import assign_call, questionnaire_names, set_total
from engagecut.store.sessions import Session, owned_session
from engagecut.store.uploaded_calls import delete_copy, find_uploaded_call, recording_of
from engagecut.streaming.sink import summarise

ALLIANCE = "Working Alliance Inventory"


def show() -> None:
    here = context()
    if "session" not in st.query_params:
        go_to("sessions")
    with here.db.begin() as connection:
        session = owned_session(connection, here.user.id, st.query_params["session"])
        report = load_report(connection, here.settings, session)
        uploaded = find_uploaded_call(connection, session.id)
        audit(connection, here.user.id, "view_session", session.id)
    address = f"/api/sessions/{session.id}/report"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.link_button("Print or save as PDF", download_url(f"{address}.html"), icon=":material/print:")
        for form in ("html", "csv", "json"):
            st.link_button(
                form.upper(), download_url(f"{address}.{form}", download="1"), icon=":material/download:"
            )
        if session.person_id:
            link_to("people", "This person over time", ":material/timeline:", person=session.person_id)
        if uploaded and not uploaded.checked and not (report.consent and report.consent.withdrawn_at):
            link_to("upload_call", "**Confirm the results**", ":material/fact_check:", session=session.id)
    st.iframe(render_report(report, formats.zone_named(st.context.timezone)), alt="The session’s report")

    parts = {
        "Questionnaire": _questionnaire,
        "Markers": _markers,
        "Name and title": _names,
        "Consent and erasure": _consent,
    }
    if session.options.keep_recording:
        parts["Recording"] = _recording
    first = "Consent and erasure" if st.query_params.get("tab") == "consent" else None
    for tab, part in zip(st.tabs(list(parts), default=first), parts.values(), strict=True):
        with tab:
            try:
                part(session, report)
            except EngagecutError as error:
                st.error(plain(str(error)))


def _recording(session: Session, report: Report) -> None:
    recording = recording_of(context().settings, session.id)
    if recording is None:
        st.markdown("The recording has been deleted, since its time was up.")
    elif st.toggle("Show the recording"):  # Each view goes into the audit log.
        places = {0: "the beginning"}
        places |= {one.start_second: reasons_of(one) or one.kind for one in main_moments(report.moments)}
        places |= {marker.second: marker.note or "marker" for marker in report.markers}
        start_s = st.selectbox(
            "Start at",
            sorted(places),
            format_func=lambda at: f"{formats.clock(at)} · {places[at]}",
            width=460,
        )
        st.html("<style>video {max-height: 60vh; background: #000}</style>")
        st.video(file_url("sessions", session.id, recording.name), start_time=start_s)


def _questionnaire(session: Session, report: Report) -> None:
    db = context().db
    with db.connect() as connection:
        names = questionnaire_names(connection, session.owner_id)
    with st.form("questionnaire", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Questionnaire", list(dict.fromkeys([*names, ALLIANCE])), accept_new_options=True)
        total = st.number_input(
            "Total", value=None, step=1.0, format="%g", help="Leave it empty to remove a total."
        )
        saved = st.form_submit_button("Save total", type="primary")
    if saved:
        with db.begin() as connection:
            set_total(connection, session.id, name or "", total)
        st.rerun()
    for name, total in report.questionnaires.items():
        st.markdown(f"Saved: {plain(name)}, **{total:g}**")


def _markers(session: Session, report: Report) -> None:
    db = context().db
    for marker in report.markers:
        with st.form(marker.id, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            note = st.text_input(f"Note at {formats.clock(marker.second)}", marker.note)
            saved, removed = st.form_submit_button("Save"), st.form_submit_button("Remove")
        if saved or removed:
            with db.begin() as connection:
                if removed:
                    markers.remove_marker(connection, session.id, marker.id)
                else:
                    markers.set_note(connection, session.id, marker.id, note)
            st.rerun()
    with (
        st.form(f"marker-{len(report.markers)}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        at = st.text_input("New marker at", placeholder="12:30", width=140)
        note = st.text_input("Its note")
        added = st.form_submit_button("Add marker")
    if added:
        with db.begin() as connection:
            markers.add_marker(
                connection, session.id, formats.read_clock(at, report.summary.duration_s), note
            )
        st.rerun()


def _names(session: Session, report: Report) -> None:
    with st.form("names", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "With", report.person or "", help="Another name moves this session to that person."
        )
        title = st.text_input("Title", session.title)
        saved = st.form_submit_button("Save name and title")
    if saved:
        with context().db.begin() as connection:
            assign_call(connection, session, name, title)
        st.rerun()


def _consent(session: Session, report: Report) -> None:
    consent = report.consent
    st.markdown(_consent_record(consent) if consent else "No consent was recorded, so nothing was measured.")
    if consent:
        st.container(border=True).markdown("\n\n".join(map(plain, consent.paragraphs)))
    with st.container(horizontal=True):
        if consent and not consent.withdrawn_at and _asks_to_withdraw(session):
            with context().db.begin() as connection:
                withdraw(connection, session.id, session.owner_id)
                summarise(connection, session)
                if session.way is Way.UPLOAD:  # This stops an analysis that is under way.
                    delete_copy(connection, context().settings, session.id)
            st.rerun()
        what_goes = "this session with its scores, markers, questionnaire totals and any recording"
        erase_button("Erase this session", what_goes, "sessions", session.id, then="sessions")


def _asks_to_withdraw(session: Session) -> bool:
    with st.popover("Record a withdrawal", icon=":material/block:"):
        st.markdown("This is final. What was measured stays until you erase the session.")
        if session.way is Way.UPLOAD:
            keep = session.options.keep_recording
            st.markdown(
                "So does the kept recording." if keep else "Any copy of the recording is deleted now."
            )
        return st.button("They withdrew consent")


def _consent_record(consent: Consent) -> str:
    zone = formats.zone_named(st.context.timezone)
    who = "You attested to" if consent.attested_by else "The participant agreed to"
    record = (
        f"{who} this text, version {consent.version}, on {formats.day_and_time(consent.given_at, zone)}. "
        f"The session will be erased by {formats.day(consent.erase_by, zone)}."
    )
    if consent.withdrawn_at:
        record += f" Consent was withdrawn on {formats.day_and_time(consent.withdrawn_at, zone)}."
    return plain(record)
