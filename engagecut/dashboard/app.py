"""The dashboard's frame: which pages there are, and who is signed in."""

import html
from collections.abc import Callable
from importlib import import_module

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.text import plain
from engagecut.errors import EngagecutError

# Each is a module in views/, which loads when its page is first opened.
_MENU = {
    "Calls": {
        "live": "Live",
        "sessions": "Sessions",
        "people": "People",
        "upload_call": "Upload a call",
        "label": "Rate clips",
    },
    "Audiences": {"screenings": "Screenings"},
    "Editing tools": {
        "grade": "Grade",
        "preferences": "Grading taste",
        "transitions": "Transitions",
        "camera": "Camera moves",
        "restyle": "Restyle",
    },
}
_UNLISTED = {"report": "Report", "review": "Review"}


def main() -> None:
    st.set_page_config(page_title="engagecut", page_icon="🎬", layout="wide")
    user = context().user
    menu = {section: [_page(*entry) for entry in pages.items()] for section, pages in _MENU.items()}
    menu["Calls"] += [_page(name, title, listed=False) for name, title in _UNLISTED.items()]
    if user.admin:
        menu["Server"] = [_page("admin", "Administration")]
    menu["Calls"].append(
        st.Page(_view("live"), title="Live", url_path="home", default=True, visibility="hidden")
    )
    page = st.navigation(menu, expanded=True)
    password = "Change password" if user.has_password else "Choose your name and password"
    st.sidebar.html(
        f"<small>Signed in as {html.escape(user.name)}<br>"
        f'<a style="color:inherit" href="/login/password">{password}</a><br>'
        '<a style="color:inherit" href="/login/out">Sign out</a></small>'
    )
    page.run()


def _page(name: str, title: str, listed: bool = True) -> st.Page:
    return st.Page(_view(name), title=title, url_path=name, visibility="visible" if listed else "hidden")


def _view(name: str) -> Callable[[], None]:
    def show() -> None:
        try:
            import_module(f"engagecut.dashboard.views.{name}").show()
        except EngagecutError as error:
            st.error(plain(str(error)))

    return show
