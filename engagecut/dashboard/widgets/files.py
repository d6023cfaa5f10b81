"""Addresses of stored files. Streamlit's own /media would hold them in memory and check no owner."""

from urllib.parse import quote, urlencode, urljoin

import streamlit as st


def file_url(kind: str, thing_id: str, name: str, download: bool = False, label: str = "") -> str:
    """The address of `settings.folder(kind, thing_id) / name`. `st.video` needs it in full.

    A download is saved with `label` before its name.
    """
    query = "?" + urlencode({"download": 1} | ({"label": label} if label else {})) if download else ""
    return urljoin(st.context.url or "", f"/files/{kind}/{thing_id}/{quote(name)}{query}")
