"""One call while it runs: calm enough to glance at while talking."""

import time

import streamlit as st

from engagecut.accounts.audit import audit
from engagecut.accounts.consent import withdraw
from engagecut.accounts.links import make_link
from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.full_disk import warned_of_full_disk
from engagecut.dashboard.widgets.links import go_to, link_to
from engagecut.dashboard.widgets.live_chart import live_chart
from engagecut.dashboard.widgets.text import plain
from engagecut.errors import NotFound
from engagecut.ingest.admission import join_url
from engagecut.records import Ended, Way
from engagecut.reports.formats import clock, figure
from engagecut.reports.live import cue_lines, live_state
from engagecut.store.markers import add_marker, read_markers, set_note
from engagecut.store.people import owned_person
from engagecut.store.sessions import Session, owned_session, pause_session
from engagecut.store.text import MAX_NOTE_CHARACTERS
from engagecut.streaming.sink import apply

_WINDOW_S = 300


def show_call(session_id: str) -> None:
    here = context()
    with here.db.begin() as connection:
        session = owned_session(connection, here.user.id, session_id)
        audit(connection, here.user.id, "view_live", session.id)
        person = session.person_id and owned_person(connection, here.user.id, session.person_id)
    link_to("home", "All live sessions", ":material/arrow_back:")
    st.title(plain(person.name if person else session.title or "Session"), anchor=False)
    if session.ended_at is not None:
        st.info("This session has ended.")
        link_to("report", "Read its report", session=session.id)
        return
    if session.started_at is None:
        with st.container(border=True):
            _invitation(session)
    _now(session.id, session.started_at is not None)
    _controls(session)
    if session.started_at is not None:
        with st.expander("Share the tab again" if session.way is Way.TAB else "The participant’s link"):
            _invitation(session)


def _invitation(session: Session) -> None:
    here, key = context(), f"link-{session.id}"
    if key not in st.session_state:
        with here.db.begin() as connection:
            st.session_state[key] = join_url(
                here.settings, make_link(connection, here.settings, "join", session.id)
            )
    if session.way is Way.TAB:
        st.link_button("Open the sharing page", st.session_state[key], type="primary")
        return
    st.markdown("**Send this link to the participant.** Measuring starts when they agree.")
    st.code(st.session_state[key], language=None, wrap_lines=True)
    st.link_button("Open it on this computer", st.session_state[key])
    if here.settings.public_url is None:
        st.caption(
            "This link works only on this computer, because the server has no public address. For somebody "
            "elsewhere, share the tab of your call, or upload a recording afterwards."
        )
        with st.container(horizontal=True):
            link_to("home", "Share a tab instead")
            link_to("upload_call", "Upload a recording")


@st.fragment(run_every=1)
def _now(session_id: str, had_started: bool) -> None:
    here = context()
    try:
        with here.db.connect() as connection:
            session = owned_session(connection, here.user.id, session_id)
            state = live_state(connection, session, time.time(), _WINDOW_S)
            markers = [marker.second for marker in read_markers(connection, session_id)]
    except NotFound:
        st.rerun()
    if session.ended_at is not None or had_started != (session.started_at is not None):
        st.rerun()
    if warned_of_full_disk(here.settings):
        return
    if not had_started:
        st.markdown(f"{state.status}…")
        return
    score, details = st.columns([1, 4], vertical_alignment="center")
    score.metric("Score", figure(state.score))
    cues = " · ".join(f"{name}: {text}" for name, text in cue_lines(state.latest).items())
    elapsed = clock(state.latest.second + 1 if state.latest else state.second)
    # The notice takes the place of the status, so that nothing on the page jumps.
    headline = f":orange-background[▼ {state.notice}]" if state.notice else state.status
    details.markdown(f"**{headline}**  \n{cues or '&nbsp;'}  \n:gray[{elapsed} · Link: {state.link}]")
    live_chart(state, 60 if state.second < 60 else _WINDOW_S, 280, markers)


def _controls(session: Session) -> None:
    here = context()
    with st.container(horizontal=True):
        if session.started_at is not None and st.button("Mark this moment", shortcut="M"):
            with here.db.begin() as connection:
                add_marker(connection, session.id, int(time.time() - session.started_at))
        if st.button("Resume" if session.paused else "Pause"):
            with here.db.begin() as connection:
                pause_session(connection, session.id, not session.paused)
            st.rerun()
        with st.popover("End…"):
            if st.button("End the session", type="primary"):
                _end(session, withdrawn=False)
            if st.button("End it: they withdrew consent"):
                _end(session, withdrawn=True)
    with here.db.connect() as connection:
        markers = read_markers(connection, session.id)
    for marker in reversed(markers):
        label = f"Note at {clock(marker.second)}"
        note = st.text_input(
            label, marker.note, MAX_NOTE_CHARACTERS, key=marker.id, placeholder="Optional", width=720
        )
        if note != marker.note:
            with here.db.begin() as connection:
                set_note(connection, session.id, marker.id, note)


def _end(session: Session, withdrawn: bool) -> None:
    here = context()
    with here.db.begin() as connection:
        if withdrawn:
            withdraw(connection, session.id, here.user.id)
        apply(connection, [Ended(session_id=session.id, ended_at=time.time())])
    go_to("report", session=session.id)
