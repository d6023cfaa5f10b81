"""Each thing goes at the date that its consent promised, or sooner if the setting is now shorter."""

from dataclasses import dataclass

from sqlalchemy import Connection, Engine, delete, exists, select

from engagecut.accounts.audit import audit
from engagecut.accounts.consent import DAY_S
from engagecut.accounts.erasure import erase_all, still_present
from engagecut.accounts.erasure_list import FILE, Erased, read_erased
from engagecut.settings import Settings
from engagecut.store.scrub import is_quick_to_scrub, remove_folder, scrub, scrub_owed
from engagecut.store.tables.accounts import audit_log, people, tokens
from engagecut.store.tables.clinic import consents, uploaded_calls
from engagecut.store.tables.jobs import jobs
from engagecut.store.tables.sessions import sessions
from engagecut.store.uploaded_calls import delete_copy, unchecked_folder

QUIET_S = 30 * 60
_LONGEST_CALL_S = 12 * 3600


@dataclass(frozen=True)
class Overdue:
    erasures: set[Erased]
    media: list[str]
    """Sessions whose recording and transcript go."""
    copies: list[str]
    """Uploaded calls that nobody confirmed, and of which a copy or pictures of faces are left."""
    old_audit: bool
    rewrite: bool

    def __bool__(self) -> bool:
        return any(vars(self).values())


def find_overdue(connection: Connection, settings: Settings, now: float) -> Overdue:
    oldest = now - settings.keep_sessions_days * DAY_S
    promised = select(consents.c.session_id).where(consents.c.erase_by < now)
    expired = (sessions.c.created_at < oldest) | sessions.c.id.in_(promised)
    theirs = exists().where(sessions.c.person_id == people.c.id)
    # A name goes with its last session.
    unseen = select(people.c.id).where(
        ~theirs.where(~expired), (people.c.created_at < oldest) | theirs.where(expired)
    )
    erasures = {
        *(
            Erased(kind="sessions", id=one)
            for one in connection.scalars(select(sessions.c.id).where(expired))
        ),
        *(Erased(kind="people", id=one) for one in connection.scalars(unseen)),
        *still_present(connection, settings, read_erased(settings.data_dir / FILE)),
    }
    old_media = select(consents.c.session_id).where(
        (consents.c.erase_media_by < now) | (consents.c.given_at < now - settings.keep_media_days * DAY_S)
    )
    with_files = {folder.name for folder in (settings.data_dir / "sessions").glob("*")}
    # Later jobs work on a recording that is kept, and are left to finish.
    has_jobs = exists().where(
        jobs.c.session_id == uploaded_calls.c.session_id, jobs.c.created_at <= uploaded_calls.c.check_by
    )
    unchecked = select(uploaded_calls.c.session_id, has_jobs).where(
        ~uploaded_calls.c.checked, uploaded_calls.c.check_by < now
    )
    old_audit = exists().where(audit_log.c.at < now - (settings.keep_audit_days + 1) * DAY_S)
    return Overdue(
        erasures=erasures,
        media=[one for one in connection.scalars(old_media) if one in with_files],
        copies=[
            one
            for one, left in connection.execute(unchecked)
            if left or unchecked_folder(settings, one).exists()
        ],
        old_audit=bool(connection.scalar(select(old_audit))),
        rewrite=scrub_owed(settings) and (is_quick_to_scrub(connection.engine) or _is_quiet(connection, now)),
    )


def apply_retention(db: Engine, settings: Settings, now: float) -> Overdue:
    """Returns what went."""
    with db.begin() as connection:
        overdue = find_overdue(connection, settings, now)
        for session_id in overdue.copies:
            delete_copy(connection, settings, session_id)
            audit(connection, None, "delete_upload", session_id)
        for session_id in overdue.media:
            remove_folder(settings.folder("sessions", session_id))
            audit(connection, None, "delete_recording", session_id)
        connection.execute(delete(audit_log).where(audit_log.c.at < now - settings.keep_audit_days * DAY_S))
        connection.execute(delete(tokens).where(tokens.c.expires_at < now))
    if overdue.erasures:
        erase_all(db, settings, overdue.erasures)
    if overdue.rewrite or (overdue.erasures and is_quick_to_scrub(db)):
        scrub(db, settings)
    return overdue


def _is_quiet(connection: Connection, now: float) -> bool:
    live = exists().where(sessions.c.ended_at.is_(None), sessions.c.started_at > now - _LONGEST_CALL_S)
    just_ended = exists().where(sessions.c.ended_at > now - QUIET_S)
    working = exists().where(audit_log.c.at > now - QUIET_S)
    return not connection.scalar(select(live | just_ended | working))
