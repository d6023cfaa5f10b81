"""Who is looking, and at which store."""

from dataclasses import dataclass

import streamlit as st
from sqlalchemy import Engine

from engagecut.accounts.signin import COOKIE, user_for_cookie
from engagecut.accounts.users import User
from engagecut.settings import Settings
from engagecut.store.database import StoreAway, open_database

_served: list[Settings] = []


@dataclass(frozen=True)
class Context:
    settings: Settings
    db: Engine
    user: User


def serve_with(settings: Settings) -> None:
    """Streamlit runs pages as scripts without arguments, so the server leaves its settings here."""
    _served[:] = [settings]


def context() -> Context:
    """Checks the sign-in each time, since an open page outlives one that expires or is revoked."""
    (settings,) = _served
    db = open_database(settings)
    try:
        with db.connect() as connection:
            user = user_for_cookie(connection, settings, st.context.cookies.get(COOKIE, ""))
    except StoreAway as error:
        st.error(str(error))
        st.stop()
    if user is None:
        st.warning("Your sign-in has ended.")
        st.markdown('<a href="/login" target="_self">Sign in again</a>', unsafe_allow_html=True)
        st.stop()
    return Context(settings, db, user)
