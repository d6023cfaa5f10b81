"""A recorded call: upload it and attest, pick the participant, then confirm the results."""

from datetime import datetime

import streamlit as st

from engagecut.accounts.audit import audit
from engagecut.accounts.consent import has_consent
from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.call_form import ask_attestation, ask_options, ask_person
from engagecut.dashboard.widgets.erase import erase_button
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.links import go_to, link_to
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.errors import EngagecutError
from engagecut.jobs import uploaded_call as steps
from engagecut.jobs.queue import Job, latest_job
from engagecut.records import Way
from engagecut.reports import formats
from engagecut.reports.html import render_report
from engagecut.reports.session import load_report
from engagecut.store.sessions import Session, owned_session
from engagecut.store.uploaded_calls import find_uploaded_call, recording_of

_AGAIN = "choose-again"


def show() -> None:
    here = context()
    st.title("Upload a call")
    if "session" not in st.query_params:
        return _ask_for_recording()
    with here.db.connect() as connection:
        session = owned_session(connection, here.user.id, st.query_params["session"])
        call = find_uploaded_call(connection, session.id)
        search = latest_job(connection, here.user.id, steps.FIND_FACES, session_id=session.id)
        analysis = latest_job(connection, here.user.id, steps.ANALYSE, session_id=session.id)
        consented = has_consent(connection, session.id)
    if call is None or call.checked or not consented:
        go_to("report", session=session.id)
    usable = recording_of(here.settings, session.id) is not None
    again = st.session_state.get(_AGAIN) == (session.id, session.ended_at)
    failed = analysis is not None and analysis.state != "done"
    if analysis and analysis.active:
        _step(3, "Measuring")
        job_status(analysis.id)
        st.caption("You can leave this page. The call waits for you under Sessions.")
    elif session.model and not (usable and (again or failed)):  # Only an analysis names its models.
        _check_results(session, search, analysis, usable)
    elif not usable:
        st.warning("Its copy was deleted before it was analysed. Erase this upload, and upload it again.")
    else:
        _step(2, "Which one is the participant?")
        if analysis:
            job_status(analysis.id)
        if search and job_status(search.id):
            _ask_for_participant(session, search)
        elif not (search and search.active) and st.button("Look for faces again", type="primary"):
            with here.db.begin() as connection:
                steps.find_faces(connection, session)
            st.rerun()
    st.divider()
    link_to("upload_call", "Upload another call", ":material/upload:")
    link_to(
        "report", "Its consent record, or a withdrawal", ":material/block:", session=session.id, tab="consent"
    )
    if usable and not session.options.keep_recording:
        day = formats.day(call.check_by, formats.zone_named(st.context.timezone))
        st.caption(f"The server deletes its copy when you confirm the results, or on {day}.")
    return erase_button(
        "Erase this upload", "the server’s copy and any results", "sessions", session.id, "sessions"
    )


def _step(number: int, title: str) -> None:
    st.subheader(f"Step {number} of 3: {title}", anchor=False)


def _ask_for_recording() -> None:
    here = context()
    _step(1, "The recording and consent")
    today = datetime.now().astimezone(formats.zone_named(st.context.timezone))
    about = st.container(width=720)
    with about:
        files = upload("Recording of the call", "call", "video/*,audio/*,.mkv,.mts")
        name, gaze = ask_person()
        day = st.date_input("Day of the call", today.date(), max_value=today.date())
        options = ask_options(gaze)
        attested = ask_attestation(options, Way.UPLOAD)
    if not about.button("Continue", type="primary"):
        return
    needs = {"choose a recording": files, "say who it is with": name, "attest to consent": attested}
    if missing := [need for need, given in needs.items() if not given]:
        about.error(f"First {' and '.join(missing)}.")
        return
    at = datetime.combine(day, today.timetz()).timestamp()
    try:
        with here.db.begin() as connection:
            session = steps.begin(connection, here.settings, here.user.id, files[0], str(name), at, options)
    except EngagecutError as error:
        about.error(plain(str(error)))
    else:
        go_to("upload_call", session=session.id)


def _ask_for_participant(session: Session, search: Job) -> None:
    faces = {f"Face {number}": face for number, face in enumerate(search.result["faces"], start=1)}
    with st.container(horizontal=True):
        for label, face in faces.items():
            st.image(file_url("jobs", search.id, face["picture"]), label, width=140)
    voices = _voice_choices(search.result["channels"] if session.options.voice else [])
    with st.form("participant", border=False):
        if faces:
            chosen = st.radio("The participant is", [*faces, "Not on camera"], None, horizontal=True)
            st.caption("Only this person is scored. If they appear twice, either will do.")
        else:
            chosen = "Not on camera"
            st.info(
                "No face was found in this recording. If the participant’s voice is the only one, or has "
                "a channel or track of its own, say so below, and it can still be scored."
            )
        voice = st.selectbox("Their voice is", list(voices), width=460) if voices else None
        if not st.form_submit_button("Analyse", type="primary"):
            return
    try:
        if chosen is None:
            raise EngagecutError("Choose the participant first.")
        with context().db.begin() as connection:
            steps.analyse(connection, session, faces.get(chosen, {}).get("pick"), voices.get(voice or ""))
    except EngagecutError as error:
        st.error(plain(str(error)))
    else:
        st.rerun()


def _voice_choices(channels: list[int]) -> dict[str, str | None]:
    if not channels:
        return {}
    choices = {"Mixed with the other side’s, as in most recordings": None, "The only one heard": "all"}
    if channels[0] == 2:
        choices |= {f"Alone on the {side} channel": side for side in ("left", "right")}
    if len(channels) > 1:
        choices |= {f"Alone on track {number}": f"track:{number}" for number in range(1, len(channels) + 1)}
    return choices


def _check_results(session: Session, search: Job | None, analysis: Job | None, usable: bool) -> None:
    """Results outlast their jobs and the copy, and can still be confirmed."""
    here = context()
    _step(3, "Check the results")
    with here.db.begin() as connection:
        report = load_report(connection, here.settings, session)
        audit(connection, here.user.id, "view_session", session.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        for face in search.result.get("faces", ()) if search else ():
            if search and analysis and face["pick"] == analysis.params["pick"]:
                st.image(file_url("jobs", search.id, face["picture"]), "Followed", width=96)
        deletes = usable and not session.options.keep_recording
        confirmed = st.button(
            "Confirm, and delete the copy" if deletes else "Confirm the results", type="primary"
        )
        if usable and st.button("Choose the participant again"):
            st.session_state[_AGAIN] = session.id, session.ended_at
            st.rerun()
    if not usable:
        st.caption(
            "The copy and its pictures of faces have been deleted. Confirm only if you know whom you picked."
        )
    if confirmed:
        with here.db.begin() as connection:
            steps.confirm(connection, here.settings, session)
        go_to("report", session=session.id)
    st.iframe(render_report(report, formats.zone_named(st.context.timezone)), alt="The results")
