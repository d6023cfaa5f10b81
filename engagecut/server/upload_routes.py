"""Receives a file as a request's whole body, and streams it to disk."""

import os
import shutil
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Header, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from engagecut.errors import EngagecutError
from engagecut.store import uploads

router = APIRouter()

_WRITE_BYTES = 2**21
_SPARE_BYTES = 200_000_000
"""Left free, so that an upload cannot stop live sessions from being stored."""


@router.post("/uploads", status_code=201)
async def receive_upload(
    request: Request, x_file_name: Annotated[str, Header()] = ""
) -> dict[str, str | int]:
    """The percent-encoded name travels in a header, because addresses reach proxies' logs."""
    settings, db = request.app.state.settings, request.app.state.db
    _check_size(request, int(request.headers.get("content-length", 0)))

    def begin() -> uploads.Upload:
        with db.begin() as connection:
            return uploads.begin_upload(connection, settings, request.state.user.id, unquote(x_file_name))

    def end(size_bytes: int) -> None:
        with db.begin() as connection:
            if size_bytes:
                uploads.finish_upload(connection, upload.id, size_bytes)
            else:
                uploads.remove_upload(connection, upload)

    upload, size_bytes = await run_in_threadpool(begin), 0
    try:
        size_bytes = await _save(request, upload.path)
    except ClientDisconnect:
        raise EngagecutError("The upload was interrupted. Try again.") from None
    except OSError as error:
        raise HTTPException(507, f"The server could not store the file: {error.strerror}.") from None
    finally:
        await run_in_threadpool(end, size_bytes)
    if not size_bytes:
        raise EngagecutError(f"{upload.name} is empty. Copy or export it again.")
    return {"id": upload.id, "name": upload.name, "size_bytes": size_bytes}


@router.delete("/uploads/{upload_id}", status_code=204)
def delete_upload(request: Request, upload_id: str) -> None:
    with request.app.state.db.begin() as connection:
        upload = uploads.owned_upload(
            connection, request.app.state.settings, request.state.user.id, upload_id
        )
        uploads.remove_upload(connection, upload)


async def _save(request: Request, path: Path) -> int:
    path.parent.mkdir(mode=0o700, parents=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        pending = bytearray()
        async for chunk in request.stream():
            pending += chunk
            if len(pending) >= _WRITE_BYTES:
                _check_size(request, len(pending), written_bytes=file.tell())
                await run_in_threadpool(file.write, pending)
                pending.clear()
        _check_size(request, len(pending), written_bytes=file.tell())
        await run_in_threadpool(file.write, pending)
        return file.tell()


def _check_size(request: Request, coming_bytes: int, written_bytes: int = 0) -> None:
    settings = request.app.state.settings
    if written_bytes + coming_bytes > settings.max_upload_gb * 1e9:
        raise HTTPException(
            413,
            f"The file is larger than this server's limit of {settings.max_upload_gb:g} GB. "
            "Export a smaller copy, or have ENGAGECUT_MAX_UPLOAD_GB raised.",
        )
    if coming_bytes + _SPARE_BYTES > shutil.disk_usage(settings.data_dir).free:
        raise HTTPException(507, "The server's disk has no room for this file. Have some space freed.")
