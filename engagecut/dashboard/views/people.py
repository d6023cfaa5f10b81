"""The people whom a clinician sees, and each one's sessions over time."""

import streamlit as st

from engagecut.accounts.audit import audit
from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.erase import erase_button, erasure_outcome
from engagecut.dashboard.widgets.links import download_url, link_to
from engagecut.dashboard.widgets.rows import PAGE_ROWS, call_rows, link_row, pager
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.trend import MEASURES, correlation_chart, trend_chart
from engagecut.reports import formats, trends
from engagecut.reports.wording import against_earlier
from engagecut.store import history
from engagecut.store.history import Call
from engagecut.store.people import Person, change_person, list_people, owned_person


def show() -> None:
    here = context()
    if "person" not in st.query_params:
        return _everybody()
    with here.db.begin() as connection:
        person = owned_person(connection, here.user.id, st.query_params["person"])
        calls = history.list_calls(connection, here.user.id, person.id)
        audit(connection, here.user.id, "view_person", person.id)
    link_to("people", "All people", ":material/arrow_back:")
    st.title(plain(person.name), anchor=False)
    if scored := _measured_alike(calls):
        over_time, against = st.columns(2, gap="large")
        with over_time:
            _over_time(scored)
        with against:
            _against_questionnaire(scored, person.id)
    else:
        st.info("No session with an overall score yet. The trend starts with the first.")
    if calls:
        st.subheader("Sessions", anchor=False)
        skip = pager(len(calls), person.id)
        call_rows(calls[skip : skip + PAGE_ROWS], with_person=False)
    return _their_data(person, len(calls))


def _everybody() -> None:
    here = context()
    st.title("People")
    erasure_outcome()
    with here.db.connect() as connection:
        people = list_people(connection, here.user.id)
        seen = history.attendance(connection, here.user.id)
    if not people:
        st.markdown("The people whom you see will be listed here, each with their sessions over time.")
        link_to("live", "Start a call", ":material/videocam:")
        return
    with st.container(horizontal=True):
        sought = st.text_input("Find", placeholder="Part of a name", width=360).strip().casefold()
        people = [person for person in people if sought in person.name.casefold()]
        skip = pager(len(people), "people")
    zone = formats.zone_named(st.context.timezone)
    with st.container(border=True, gap="xsmall"):
        for person in people[skip : skip + PAGE_ROWS]:
            own = seen.get(person.id)
            facts = (
                own
                and f"{formats.counted(own.sessions, 'session')} · last on {formats.day(own.last_at, zone)}"
            )
            link_row("people", f"**{plain(person.name)}**", facts or "No sessions", person=person.id)
        if not people:
            st.markdown("Nobody has that in their name.")
    if st.toggle("Compare engagement with a questionnaire, across people"):
        with here.db.connect() as connection:
            calls = history.list_calls(connection, here.user.id)
        _against_questionnaire(_measured_alike(calls), None)


def _measured_alike(calls: list[Call]) -> list[Call]:
    models = trends.models_used(calls)
    if len(models) <= 1:
        return trends.comparable(calls, models[0]) if models else []
    groups = {model: trends.comparable(calls, model) for model in models}
    st.info("These sessions were measured with different models or options. Only like is compared with like.")
    model = st.selectbox(
        "Measured with",
        models,
        format_func=lambda one: f"{one} ({formats.counted(len(groups[one]), 'session')})",
    )
    return groups[model]


def _over_time(calls: list[Call]) -> None:
    st.subheader("Over time", anchor=False)
    measure = st.selectbox("Measure", list(MEASURES))
    latest = calls[-1]
    earlier = [point.score for point in trends.earlier_points(calls, latest.model, latest.at)]
    sentence = f"Latest score: {formats.figure(latest.score)}. "
    if earlier and latest.score is not None:
        sentence += against_earlier(latest.score, earlier)
    st.markdown(plain(sentence))
    trend_chart(calls, measure)
    if any(call.simulated for call in calls):
        st.caption("Simulated sessions are among these.")


def _against_questionnaire(calls: list[Call], person_id: str | None) -> None:
    here = context()
    st.subheader("Against a questionnaire", anchor=False)
    with here.db.connect() as connection:
        names = history.questionnaire_names(connection, here.user.id, person_id)
        if not names:
            st.markdown("Enter a total, such as the Working Alliance Inventory’s, under a session’s report.")
            return
        totals = history.totals(connection, here.user.id, st.selectbox("Questionnaire", names), person_id)
    if person_id:
        correlation_chart(trends.over_sessions(calls, totals), "session")
    else:
        correlation_chart(trends.over_people(calls, totals), "person", "people")


def _their_data(person: Person, sessions: int) -> None:
    st.subheader("Their data", anchor=False)
    with st.form("person", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name or code", person.name, width=360)
        gaze = st.checkbox("Measure where their eyes look, in new sessions", person.gaze)
        saved = st.form_submit_button("Save")
    with st.container(horizontal=True):
        export = download_url(f"/api/people/{person.id}/export.zip")
        st.link_button("Export all their data", export, icon=":material/download:")
        what_goes = (
            f"**{plain(person.name)}** and {formats.counted(sessions, 'session')}, with any recordings"
        )
        erase_button("Erase this person", what_goes, "people", person.id, then="people")
    if saved:
        with context().db.begin() as connection:
            change_person(connection, person, name, gaze)
        st.rerun()
