"""A file chooser that streams to the server's disk. Streamlit's own holds whole files in memory."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.jobs.sweep import KEEP_UPLOADS_HOURS
from engagecut.store.uploads import Upload, find_uploads

_chooser = st.components.v2.component(
    "engagecut_upload",
    **{part: Path(__file__).with_suffix(f".{part}").read_text("utf-8") for part in ("html", "css", "js")},  # type: ignore[arg-type]
)


def upload(label: str, key: str, accept: str | Sequence[str], multiple: bool = False) -> list[Upload]:
    """The files uploaded so far, in order. `accept` is as in HTML: ".csv", "video/*"."""
    here = context()
    ids = [str(upload_id) for upload_id in st.session_state.get(key, {}).get("ids") or []]
    with here.db.connect() as connection:
        found = find_uploads(connection, here.settings, here.user.id, ids)
    data = {
        "label": label,
        "accept": accept if isinstance(accept, str) else ",".join(accept),
        "multiple": multiple,
        "limitGb": here.settings.max_upload_gb,
        "keepHours": KEEP_UPLOADS_HOURS,
        "seen": ids,
        "files": [file.model_dump(exclude={"path"}) for file in found],
    }
    _chooser(key=key, data=data, default={"ids": []}, on_ids_change=lambda: None)
    return found
