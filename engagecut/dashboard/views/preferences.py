"""Teaches the styling agent a user's taste: which of two versions suits this context better?"""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.page_style import in_context, page_style
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.editors.grading.context.library import Library
from engagecut.editors.grading.context.surroundings import Surroundings, page
from engagecut.editors.grading.context.taste import MIN_CHOICES, Question
from engagecut.errors import EngagecutError
from engagecut.jobs.queue import cancel, latest_job, submit
from engagecut.media.images import SUFFIXES

_FEWEST_PICTURES = 3
_ASKED, _ADDED = "taste-question", "taste-added"


def show() -> None:
    here = context()
    library = Library(here.settings, here.db, here.user.id)
    st.title("Grading taste")
    st.write(
        "Pick the version that suits its surroundings better. The Grade page then suggests what you like."
    )
    main, enough = st.container(), len(library.names()) >= _FEWEST_PICTURES
    with st.expander("Your pictures", expanded=not enough):
        _pictures(library)
    with main:
        if len(library.names()) < _FEWEST_PICTURES:
            st.info(f"First add {_FEWEST_PICTURES} or more of your pictures, or a video. Twenty is better.")
        else:
            left, right = st.columns(2, vertical_alignment="center")
            with left:
                where = st.radio("Show them", ("On any page", "On my page", "Between shots"), horizontal=True)
                around = page(*page_style("taste")) if where == "On my page" else None
            _ask(library, around, where == "Between shots")
            _learning(library, right)


def _pictures(library: Library) -> None:
    added = st.session_state.setdefault(_ADDED, {})
    for file in upload("Add pictures or videos", "taste-pictures", (*SUFFIXES, "video/*"), multiple=True):
        if file.id not in added:
            try:
                library.add(file.path)
                added[file.id] = ""
            except EngagecutError as error:
                added[file.id] = str(error)
        if added[file.id]:
            st.error(plain(added[file.id]))
    if count := len(library.names()):
        st.caption(f"Small copies of {count} pictures are kept until you start again.")
        with st.popover("Start again"):
            st.write("This erases your pictures, your choices and the taste learnt from them.")
            st.button("Erase them", on_click=_forget, args=(library,))


def _ask(library: Library, around: Surroundings | None, between_shots: bool) -> None:
    setting, question = st.session_state.get(_ASKED, (None, None))
    if question is None or setting != (around, between_shots) or question.picture not in library.names():
        question = library.question(around, between_shots)
        st.session_state[_ASKED] = (around, between_shots), question
    neighbours = [library.picture(name) for name in question.neighbours]
    for index, (column, version) in enumerate(zip(st.columns(2), library.versions(question), strict=True)):
        side = ("Left", "Right")[index]
        with column:
            in_context(version, f"{side} version", question.around, neighbours)
            st.button(
                f"{side} suits it better", type="primary", width="stretch", shortcut=side, on_click=_choose,
                args=(library, question, index),
            )  # fmt: skip
    with st.container(horizontal=True):
        st.button("Cannot tell", shortcut="S", on_click=st.session_state.pop, args=(_ASKED, None))
        st.button("Undo the last choice", shortcut="U", on_click=_undo, args=(library,))


def _choose(library: Library, question: Question, chosen: int) -> None:
    library.choose(question, chosen)
    st.session_state.pop(_ASKED, None)
    if len(library.choices()) % MIN_CHOICES == 0:
        _train(library)


def _undo(library: Library) -> None:
    if (question := library.undo()) and _ASKED in st.session_state:
        st.session_state[_ASKED] = st.session_state[_ASKED][0], question


def _train(library: Library) -> None:
    with library.db.begin() as connection:
        submit(connection, library.user_id, "taste", {}, key="taste")


def _forget(library: Library) -> None:
    with library.db.begin() as connection:
        if job := latest_job(connection, library.user_id, "taste"):
            cancel(connection, library.user_id, job.id)
    library.forget()
    st.session_state.pop(_ASKED, None)


def _learning(library: Library, counter: DeltaGenerator) -> None:
    count, report = len(library.choices()), library.report()
    towards = count % MIN_CHOICES
    counter.progress(
        towards / MIN_CHOICES, f"Choices so far: {count}. It learns after {MIN_CHOICES - towards} more."
    )
    with library.db.connect() as connection:
        job = latest_job(connection, library.user_id, "taste")
    if count >= MIN_CHOICES:
        if job:
            job_status(job.id)
        if not (job and job.active) and not (report and report.choices == count):
            st.button("Learn now", on_click=_train, args=(library,))
    if report:
        (st.success if report.useful else st.info)(str(report))
