"""Backs up a running server into one zip file."""

import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from engagecut.accounts.audit import audit
from engagecut.accounts.erasure_list import FILE
from engagecut.errors import EngagecutError
from engagecut.files import output_file
from engagecut.progress import Progress, silent
from engagecut.records import Record
from engagecut.settings import Settings
from engagecut.store.database import SQLITE_FILE, open_database
from engagecut.store.snapshot import in_folder, write_snapshot
from engagecut.store.uploaded_calls import UNCHECKED

MANIFEST = "backup.json"
FOLDERS = ("sessions", "screenings", "users", "transitions")


class Manifest(Record):
    version: Literal[1] = 1
    made_at: float
    data_dir: Path
    """Where a restore into another folder looks for later erasures."""


def back_up(settings: Settings, path: Path, progress: Progress = silent) -> None:
    """Leaves out what is only passing through: uploads, unconfirmed copies of calls, and jobs' files."""
    home = settings.data_dir.resolve()
    if path.resolve().is_relative_to(home):
        raise EngagecutError(
            f"{path} is inside the data folder, where erasure must leave nothing. Move it out."
        )
    db = open_database(settings)
    manifest = Manifest(made_at=time.time(), data_dir=home)
    with output_file(path) as partial, tempfile.TemporaryDirectory(dir=partial.parent) as scratch:
        progress(0, "Copying the database")
        write_snapshot(db, in_folder(settings, Path(scratch)))
        files = [file for folder in FOLDERS for file in (home / folder).rglob("*") if file.is_file()]
        files = [file for file in files if UNCHECKED not in file.relative_to(home).parts] + [home / FILE]
        partial.touch(0o600)
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            archive.write(Path(scratch) / SQLITE_FILE, SQLITE_FILE, zipfile.ZIP_DEFLATED, compresslevel=1)
            for number, file in enumerate(files):
                progress(0.5 + number / len(files) / 2, "Copying files")
                with suppress(FileNotFoundError):  # Erased meanwhile; the list, which comes last, says so.
                    archive.write(file, file.relative_to(home))
    with db.begin() as connection:
        audit(connection, None, "backup")
