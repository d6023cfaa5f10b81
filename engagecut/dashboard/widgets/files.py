"""Addresses of stored files. Streamlit's own /media would hold them in memory and check no owner."""

from urllib.parse import quote, urljoin

import streamlit as st


def file_url(kind: str, thing_id: str, name: str, download: bool = False) -> str:
    """The address of `settings.folder(kind, thing_id) / name`. `st.video` needs it in full."""
    path = f"/files/{kind}/{thing_id}/{quote(name)}{'?download=1' if download else ''}"
    return urljoin(st.context.url or "", path)
