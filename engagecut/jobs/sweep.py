"""Removes old uploads and jobs, and the folders of those that were erased."""

import shutil
import time

from sqlalchemy import Engine, delete, select

from engagecut.jobs.queue import ACTIVE
from engagecut.settings import Settings
from engagecut.store.tables.jobs import jobs, uploads

KEEP_UPLOADS_HOURS = 24
KEEP_JOBS_DAYS = 7


def sweep(db: Engine, settings: Settings) -> None:
    now = time.time()
    # A row is stored before its folder is made, so folders are listed first.
    folders = {table: list((settings.data_dir / table.name).glob("*")) for table in (jobs, uploads)}
    busy = select(jobs.c.owner_id).where(jobs.c.state.in_(ACTIVE), jobs.c.owner_id.is_not(None))
    old_upload = uploads.c.created_at < now - KEEP_UPLOADS_HOURS * 3600
    with db.begin() as connection:
        connection.execute(delete(jobs).where(jobs.c.ended_at < now - KEEP_JOBS_DAYS * 86400))
        connection.execute(delete(uploads).where(old_upload, uploads.c.owner_id.not_in(busy)))
        kept = {table: set(connection.scalars(select(table.c.id))) for table in folders}
    for table, found in folders.items():
        for folder in found:
            if folder.name not in kept[table]:
                shutil.rmtree(folder, ignore_errors=True)
