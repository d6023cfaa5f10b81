"""All of a user's open calls at a glance, and where a new one starts."""

import time

import streamlit as st

from engagecut.accounts.audit import audit
from engagecut.accounts.consent import record_consent
from engagecut.dashboard.context import context
from engagecut.dashboard.views.live_call import show_call
from engagecut.dashboard.widgets.call_form import ask_attestation, ask_options, ask_person
from engagecut.dashboard.widgets.full_disk import warned_of_full_disk
from engagecut.dashboard.widgets.links import go_to, link_to
from engagecut.dashboard.widgets.live_chart import live_chart
from engagecut.dashboard.widgets.text import plain
from engagecut.records import Way
from engagecut.reports.formats import figure
from engagecut.reports.live import live_state
from engagecut.store.people import list_people, person_named
from engagecut.store.sessions import create_session, open_calls

_WINDOW_S = 60
_MOST_CHARTS = 6
_WAYS = {Way.LINK: "Send the participant a link", Way.TAB: "Share the tab or window of my call"}


def show() -> None:
    if session_id := st.query_params.get("session"):
        show_call(session_id)
        return
    st.title("Live")
    here = context()
    with here.db.connect() as connection:
        any_open = bool(open_calls(connection, here.user.id))
    if any_open:
        _overview()
    with st.container(width=720):
        _start()


@st.fragment(run_every=2)
def _overview() -> None:
    here = context()
    with here.db.connect() as connection:
        names = {person.id: person.name for person in list_people(connection, here.user.id)}
        calls = [
            (call, live_state(connection, call, time.time(), _WINDOW_S))
            for call in open_calls(connection, here.user.id)
        ]
    if warned_of_full_disk(here.settings):
        return
    calls.sort(key=lambda pair: not pair[1].scores)
    with st.container(horizontal=True):
        for place, (call, state) in enumerate(calls):
            with st.container(border=True, width=290, gap="xsmall"):
                name = names.get(call.person_id or "") or call.title or "Unnamed session"
                link_to("live", f"**{plain(name)}**", session=call.id)
                st.metric(state.notice or state.status, figure(state.score))
                if state.scores and place < _MOST_CHARTS:
                    live_chart(state, _WINDOW_S, height=120)


def _start() -> None:
    here = context()
    st.subheader("Start a session")
    name, gaze = ask_person()
    way = st.radio(
        "How will their picture arrive?",
        list(_WAYS),
        format_func=_WAYS.__getitem__,
        captions=["They open it beside your call, and agree there.", "For a call held in another program."],
    )
    options = ask_options(gaze, recordable=False)
    may_start = way is Way.LINK or ask_attestation(options, way)
    if st.button("Start session", type="primary", disabled=not may_start):
        with here.db.begin() as connection:
            person_id = person_named(connection, here.user.id, name).id if name else None
            session = create_session(connection, here.user.id, way, person_id=person_id, options=options)
            audit(connection, here.user.id, "start_session", session.id)
            if way is Way.TAB:
                record_consent(connection, here.settings, session, attested_by=here.user.id)
        go_to("live", session=session.id)
    link_to("upload_call", "Or upload a recording")
