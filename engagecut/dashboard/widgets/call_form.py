"""What is asked before any call is measured: who it is with, what to measure, and consent."""

import streamlit as st

from engagecut.accounts.consent import consent_text
from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.text import plain
from engagecut.records import Options, Way
from engagecut.store.people import find_person, list_people


def ask_person() -> tuple[str | None, bool]:
    """A name for `person_named`, and whether gaze is measured for them."""
    here = context()
    with here.db.connect() as connection:
        names = [person.name for person in list_people(connection, here.user.id)]
    name = st.selectbox(
        "Who is it with?",
        names,
        index=None,
        accept_new_options=True,
        placeholder="Choose somebody, or type a new name or code",
    )
    with here.db.connect() as connection:
        known = find_person(connection, here.user.id, name) if name and name.strip() else None
    return name, known.gaze if known else True


def ask_options(gaze: bool = True, recordable: bool = True) -> Options:
    with st.expander("What is measured and kept"):
        gaze = st.checkbox("Where the eyes look", gaze, help="Switch off if eye contact says little here.")
        voice = st.checkbox("Voice: who speaks when, pauses, pitch and loudness", True)
        words = st.checkbox("Words: turn speech into text on this server", disabled=not voice) and voice
        affect = st.checkbox(
            "Affect: how expressive and aroused they appear",
            help="Inferring emotion is banned at work and in education in the EU, and restricted in therapy "
            "in some US states.",
        )
        keep_recording = recordable and st.checkbox("Keep a recording")
        keep_transcript = st.checkbox("Keep the transcript", disabled=not words) and words
    return Options(
        gaze=gaze,
        voice=voice,
        words=words,
        affect=affect,
        keep_recording=keep_recording,
        keep_transcript=keep_transcript,
    )


def ask_attestation(options: Options, way: Way) -> bool:
    """The tick is for one text: a change of options clears it."""
    text = consent_text(options, way, context().settings)
    with st.container(border=True):
        st.markdown("**What the participant must have agreed to**")
        st.markdown("\n\n".join(map(plain, text.paragraphs)))
        return st.checkbox("I attest that the participant has agreed to this", key=f"attest-{text.version}")
