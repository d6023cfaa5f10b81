"""Restores a backup, and erases again whatever has been erased since it was made."""

import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, delete, select, update
from sqlalchemy.exc import DBAPIError

from engagecut.accounts.audit import audit
from engagecut.accounts.backup import FOLDERS, MANIFEST, Manifest
from engagecut.accounts.erasure import erase_all, still_present
from engagecut.accounts.erasure_list import FILE, append_erased, read_erased
from engagecut.accounts.users import list_users
from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.progress import Progress, silent
from engagecut.settings import Settings
from engagecut.store.database import SQLITE_FILE, open_database, upsert
from engagecut.store.scrub import remove_folder, scrub, scrub_owed
from engagecut.store.sessions import end_session
from engagecut.store.snapshot import in_folder, in_use_elsewhere, load_snapshot
from engagecut.store.tables.accounts import audit_log, tokens
from engagecut.store.tables.clinic import consents
from engagecut.store.tables.jobs import jobs, uploads
from engagecut.store.tables.sessions import sessions
from engagecut.versions import refuse_newer_record


@dataclass(frozen=True)
class Restored:
    made_at: float
    erased_again: int
    lists: list[Path]
    """The erasure lists that were found outside the backup."""
    ended: list[str]
    """Sessions that were open when the backup was made."""


def restore(
    settings: Settings,
    path: Path,
    replace: bool = False,
    erasures: Path | None = None,
    progress: Progress = silent,
) -> Restored:
    """All is prepared in a folder of its own, so a bad backup changes nothing."""
    require_file(path)
    if erasures:
        require_file(erasures)
    home = settings.data_dir
    later_entries = _present_audit_log(settings, replace)
    with tempfile.TemporaryDirectory(dir=home, prefix=".restoring-") as scratch:
        staged = in_folder(settings, Path(scratch))
        progress(0, "Unpacking")
        manifest = _unpack(path, staged.data_dir)
        named = (home / FILE, manifest.data_dir / FILE, erasures)
        lists = sorted({one.resolve() for one in named if one and one.exists()})
        erased = {entry for one in (*lists, staged.data_dir / FILE) for entry in read_erased(one)}

        progress(0.4, "Erasing again")
        db = open_database(staged)
        with db.begin() as connection:
            ended = _bring_up_to_date(connection, later_entries)
            again = still_present(connection, staged, erased)
        if again:
            erase_all(db, staged, again)
        if scrub_owed(staged) and not scrub(db, staged):
            raise EngagecutError(
                f"There is no room in {home} to rewrite the database. Free some, and try again."
            )

        progress(0.7, "Replacing the data")
        append_erased(home / FILE, erased - read_erased(home / FILE))
        load_snapshot(staged, settings)
        for name in (*FOLDERS, "jobs", "uploads"):
            remove_folder(home / name)
            if (staged.data_dir / name).exists():
                shutil.move(staged.data_dir / name, home / name)
    return Restored(manifest.made_at, len(again), lists, ended)


def _present_audit_log(settings: Settings, replace: bool) -> list[dict[str, Any]]:
    """A restore must not wipe out the record of what happened since the backup."""
    try:
        db = open_database(settings)
        with db.connect() as connection:
            has_data = bool(list_users(connection))
            entries = [dict(row) for row in connection.execute(select(audit_log)).mappings()]
        running = in_use_elsewhere(db)
    except (EngagecutError, DBAPIError):  # A damaged file is the usual reason for a restore.
        if settings.database_url or not settings.data_dir.is_dir():
            raise
        has_data, entries, running = True, [], False
    if running:
        raise EngagecutError("A server is using this database. Stop it, then restore.")
    if has_data and not replace:
        raise EngagecutError(
            f"{settings.data_dir} already holds data, and all that is newer than the backup would be lost. "
            "Add --replace, or restore into another --data-dir."
        )
    return entries


def _unpack(path: Path, folder: Path) -> Manifest:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            archive.getinfo(SQLITE_FILE)
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(folder).free:
                raise EngagecutError(f"There is no room in {folder.parent} to unpack {path}. Free some.")
            archive.extractall(folder)
    except (ValidationError, zipfile.BadZipFile, zlib.error, KeyError, EOFError) as error:
        if isinstance(error, ValidationError):
            refuse_newer_record(error, path)
        raise EngagecutError(
            f"{path} is damaged, or is not from `engagecut backup`. Use another copy."
        ) from None
    except OSError as error:
        raise EngagecutError(
            f"Could not unpack {path}: {error.strerror}. Check that you may read it."
        ) from None
    for made in folder.rglob("*"):
        made.chmod(0o700 if made.is_dir() else 0o600)
    return manifest


def _bring_up_to_date(connection: Connection, later_entries: list[dict[str, Any]]) -> list[str]:
    """No old sign-in, link or job comes back to life. Returns the sessions that this ended."""
    for table in (tokens, jobs, uploads):
        connection.execute(delete(table))
    ended = list(connection.scalars(select(sessions.c.id).where(sessions.c.ended_at.is_(None))))
    for session_id in ended:
        end_session(connection, session_id)
    for entry in later_entries:
        if entry["action"] == "withdraw_consent":
            connection.execute(
                update(consents).filter_by(session_id=entry["subject_id"]).values(withdrawn_at=entry["at"])
            )
    if later_entries:
        connection.execute(upsert(connection, audit_log).on_conflict_do_nothing(), later_entries)
    audit(connection, None, "restore")
    return ended
