"""The Streamlit app, configured to run inside our server and to call nobody."""

import threading
from importlib import import_module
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
    # Streamlit imports it for the first chart or table, which would then take half a second longer.
    threading.Thread(target=import_module, args=("pandas",), daemon=True).start()
    return st.App(main)
