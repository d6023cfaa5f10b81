"""Links between the dashboard's pages that keep the page's socket, and links to our own routes."""

from typing import NoReturn
from urllib.parse import urlencode, urljoin

import streamlit as st


def link_to(view: str, label: str, icon: str | None = None, **ids: str) -> None:
    """`label` is Markdown, so users' text goes through `plain` first."""
    st.page_link(_page(view), label=label, icon=icon, query_params=ids)


def go_to(view: str, **ids: str) -> NoReturn:
    st.switch_page(_page(view), query_params=ids)


def download_url(path: str, **query: str) -> str:
    """With the browser's time zone, for the times in what is downloaded."""
    return urljoin(st.context.url or "", f"{path}?{urlencode({'zone': st.context.timezone or '', **query})}")


def _page(view: str) -> st.Page:
    # Streamlit knows a page by its address, so this stands for the one in the menu.
    return st.Page(lambda: None, title=view, url_path=view)
