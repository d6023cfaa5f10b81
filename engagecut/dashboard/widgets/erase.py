"""A button that erases something for good, after asking."""

import streamlit as st

from engagecut.accounts.erasure import erase
from engagecut.accounts.erasure_list import Kind
from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.links import go_to
from engagecut.dashboard.widgets.text import plain
from engagecut.errors import EngagecutError

_OUTCOME = "erasure-outcome"


def erase_button(label: str, what_goes: str, kind: Kind, subject_id: str, then: str) -> None:
    """The caller has checked that this user may. `what_goes` is Markdown, and `then` is the next view."""
    if st.button(label, icon=":material/delete:", key=f"erase-{subject_id}"):
        _confirm(what_goes, kind, subject_id, then)


def erasure_outcome() -> None:
    """Says once, on the view that follows an erasure, that it is done."""
    scrubbed = st.session_state.pop(_OUTCOME, None)
    if scrubbed is not None:
        later = " The database’s file will be rewritten when nobody is working, to remove the last traces."
        st.success("Erased." + ("" if scrubbed else later), icon=":material/check:")


@st.dialog("Erase for good?")
def _confirm(what_goes: str, kind: Kind, subject_id: str, then: str) -> None:
    st.markdown(
        f"This erases {what_goes}. It cannot be undone, and restoring a backup will not bring it back."
    )
    if kind == "sessions":
        st.markdown("If it is this person’s only session, their name and their gaze setting go too.")
    with st.container(horizontal=True):
        if st.button("Keep"):
            st.rerun()
        confirmed = st.button("Erase for good", type="primary", icon=":material/delete:")
    if confirmed:
        here = context()
        try:
            with st.spinner("Erasing"):
                st.session_state[_OUTCOME] = erase(here.db, here.settings, kind, subject_id, here.user.id)
        except EngagecutError as error:
            st.error(plain(str(error)))
        else:
            go_to(then)
