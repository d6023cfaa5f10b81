"""A guarded Streamlit page that offers a file by /media, and keeps a secret in its state."""

import secrets
import socket

import streamlit as st
import uvicorn

from engagecut.server.guard import Guard
from engagecut.settings import Settings
from engagecut.store.database import open_database


def page():
    secret = st.session_state.setdefault("secret", f"secret{secrets.token_hex(8)}")
    st.text(st.query_params.get("typed", ""))
    st.download_button(secret, secret)


if __name__ == "__main__":
    st.config.set_option("browser.gatherUsageStats", False)
    settings = Settings()
    with socket.create_server(("127.0.0.1", settings.port)) as listener:
        print("It is running.", flush=True)
        uvicorn.Server(uvicorn.Config(Guard(st.App(page), settings, open_database(settings)))).run([listener])
