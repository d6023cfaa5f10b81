"""Serves the files of a stored thing to its owner, with Range requests for players."""

import os
import re
from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from sqlalchemy import select

from engagecut.accounts.audit import audit
from engagecut.errors import NotFound
from engagecut.store.tables.base import metadata

router = APIRouter()

# Only what a browser cannot run as a page is shown. Everything else, HTML and SVG too, is a download.
_SHOWN = {
    ".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/mp4", ".webm": "video/webm",
    ".m4a": "audio/mp4", ".mp3": "audio/mpeg", ".wav": "audio/wav", ".ogg": "audio/ogg", ".vtt": "text/vtt",
    ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".webp": "image/webp",
    ".mkv": "video/webm", ".gif": "image/gif", ".avif": "image/avif", ".bmp": "image/bmp",
}  # fmt: skip
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; media-src 'self'; img-src 'self'",
    "Cache-Control": "private, no-store",
}


class _LargeFileResponse(FileResponse):
    chunk_size = 2**20


@router.get("/files/{kind}/{thing_id}/{name:path}")
def send_file(
    request: Request,
    kind: Literal["sessions", "screenings", "uploads", "jobs", "users"],
    thing_id: str,
    name: str,
    download: bool = False,
    label: str = "",
) -> FileResponse:
    missing = NotFound("There is no such file. It may have been removed.")
    if "\0" in thing_id + name:
        raise missing
    user_id, table = request.state.user.id, metadata.tables[kind]
    owner = table.c.id if kind == "users" else table.c.owner_id
    folder = request.app.state.settings.folder(kind, thing_id).resolve()
    path = (folder / name).resolve()
    with request.app.state.db.begin() as connection:
        row = (
            connection.execute(select(table).where(table.c.id == thing_id, owner == user_id))
            .mappings()
            .first()
        )
        # Path.is_file raises on a name that is too long.
        if row is None or not path.is_relative_to(folder) or not os.path.isfile(path):  # noqa: PTH113
            raise missing
        media_type = None if download else _SHOWN.get(path.suffix.lower())
        subject_id = (kind == "jobs" and (row["session_id"] or row["screening_id"])) or thing_id
        if media_type is None or kind == "sessions":
            audit(connection, user_id, "view_recording" if media_type else "download", subject_id)
    if media_type is None:
        saved_as = " ".join([*re.findall(r"\w+", label[:60]), path.name])
        return _LargeFileResponse(
            path, headers=_HEADERS, media_type="application/octet-stream", filename=saved_as
        )
    return _LargeFileResponse(path, headers=_HEADERS, media_type=media_type)
