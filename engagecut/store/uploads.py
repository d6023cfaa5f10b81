"""Uploaded files. They are temporary: whatever must last takes the file into its own folder."""

import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select, update

from engagecut.errors import NotFound
from engagecut.records import Record
from engagecut.settings import Settings
from engagecut.store.tables.base import new_id
from engagecut.store.tables.jobs import uploads

_MAX_NAME_BYTES = 180


class Upload(Record):
    id: str
    name: str
    """The user's own name for the file, made safe as a file name."""
    path: Path
    size_bytes: int


def begin_upload(connection: Connection, settings: Settings, owner_id: str, name: str) -> Upload:
    """Reserves a place. Nobody can see the upload until `finish_upload`."""
    upload_id, name = new_id(), _file_name(name)
    connection.execute(
        insert(uploads).values(id=upload_id, owner_id=owner_id, name=name, created_at=time.time())
    )
    return Upload(id=upload_id, name=name, path=settings.folder("uploads", upload_id) / name, size_bytes=0)


def finish_upload(connection: Connection, upload_id: str, size_bytes: int) -> None:
    connection.execute(update(uploads).where(uploads.c.id == upload_id).values(size_bytes=size_bytes))


def find_uploads(
    connection: Connection, settings: Settings, owner_id: str, ids: Sequence[str]
) -> list[Upload]:
    """Those of `ids` that are complete, still there and this user's, in the order given."""
    query = select(uploads).where(
        uploads.c.id.in_(ids), uploads.c.owner_id == owner_id, uploads.c.size_bytes.is_not(None)
    )
    found = {
        row["id"]: Upload(**row, path=settings.folder("uploads", row["id"]) / row["name"])
        for row in connection.execute(query).mappings()
    }
    return [found[upload_id] for upload_id in ids if upload_id in found]


def owned_upload(connection: Connection, settings: Settings, owner_id: str, upload_id: str) -> Upload:
    if found := find_uploads(connection, settings, owner_id, [upload_id]):
        return found[0]
    raise NotFound("That upload is no longer on the server. Upload the file again.")


def take_upload(connection: Connection, upload: Upload, destination: Path) -> None:
    """Moves the file to where it will last, and forgets the upload."""
    destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.move(upload.path, destination)
    remove_upload(connection, upload)


def remove_upload(connection: Connection, upload: Upload) -> None:
    connection.execute(delete(uploads).where(uploads.c.id == upload.id))
    shutil.rmtree(upload.path.parent, ignore_errors=True)


def _file_name(name: str) -> str:
    safe = re.sub(r"[\x00-\x1f\x7f/\\]", "_", name).strip().lstrip(".") or "upload"
    suffix = Path(safe).suffix if len(Path(safe).suffix) <= 12 else ""
    return safe.removesuffix(suffix).encode()[:_MAX_NAME_BYTES].decode(errors="ignore") + suffix
