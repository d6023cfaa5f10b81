"""Says why a live page has stopped moving, when the cause is the server's disk."""

import streamlit as st

from engagecut.settings import Settings
from engagecut.store.database import disk_is_full


def warned_of_full_disk(settings: Settings) -> bool:
    """If so, the page shows no figures: they would read as a lost link."""
    if full := disk_is_full(settings):
        st.error(
            "The server’s disk is full. Calls under way are still measured, and their scores will show "
            "once space has been freed. Do not stop the server before that.",
            icon=":material/error:",
        )
    return full
