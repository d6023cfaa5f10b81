"""The Streamlit app, configured to run inside our server and to call nobody."""

from typing import Any

import streamlit as st
from streamlit.web.bootstrap import load_config_options

from engagecut.dashboard.app import main
from engagecut.dashboard.context import serve_with
from engagecut.settings import Settings

_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.enableRich": False,
    "logger.level": "warning",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # A full collection after each refresh is most of a live page's cost.
    "server.fileWatcherType": "none",
    "server.headless": True,
    "theme.light.primaryColor": "#1f6f8b",
    "theme.dark.primaryColor": "#3a8fad",
}


def dashboard_app(settings: Settings) -> st.App:
    serve_with(settings)
    load_config_options(_OPTIONS)
    return st.App(main)
