"""The steps of an uploaded call: attest, find the faces, analyse, confirm. Two of them are jobs."""

import re
import time

from sqlalchemy import Connection

from engagecut.accounts.audit import audit
from engagecut.accounts.consent import DAY_S, record_consent
from engagecut.errors import EngagecutError
from engagecut.jobs.queue import submit
from engagecut.records import Options, Way
from engagecut.settings import Settings
from engagecut.store import uploaded_calls
from engagecut.store.people import person_named
from engagecut.store.sessions import Session, create_session
from engagecut.store.uploads import Upload, take_upload

FIND_FACES, ANALYSE = "call_faces", "call_analysis"


def begin(
    connection: Connection,
    settings: Settings,
    owner_id: str,
    upload: Upload,
    name: str,
    at: float,
    options: Options,
) -> Session:
    """The owner has attested to consent. The file loses its name, which may hold the person's."""
    from engagecut.media.probe import probe

    try:
        probe(upload.path)
    except EngagecutError as error:
        raise EngagecutError(str(error).replace(str(upload.path), upload.name)) from None
    person = person_named(connection, owner_id, name)
    session = create_session(
        connection, owner_id, Way.UPLOAD, person_id=person.id, started_at=at, options=options
    )
    record_consent(connection, settings, session, attested_by=owner_id)
    check_by = time.time() + settings.keep_uploads_days * DAY_S
    uploaded_calls.add_uploaded_call(
        connection, uploaded_calls.UploadedCall(session_id=session.id, check_by=check_by)
    )
    find_faces(connection, session)
    folder = settings.folder("sessions", session.id)
    if not options.keep_recording:
        folder = uploaded_calls.unchecked_folder(settings, session.id)
    suffix = upload.path.suffix.lower()
    take_upload(
        connection, upload, folder / f"recording{suffix if re.fullmatch(r'[.][a-z0-9]+', suffix) else '.mp4'}"
    )
    return session


def find_faces(connection: Connection, session: Session) -> None:
    submit(connection, session.owner_id, FIND_FACES, {}, session.id, key=session.id, quick=True)


def analyse(connection: Connection, session: Session, pick: object, voice: str | None) -> None:
    """`pick` is one that the search for faces returned, or None if the participant is not on camera."""
    if pick is None and (voice is None or not session.options.voice):
        raise EngagecutError(
            "With no face, a score needs the participant’s voice on its own track or channel."
        )
    submit(connection, session.owner_id, ANALYSE, {"pick": pick, "voice": voice}, session.id, key=session.id)


def confirm(connection: Connection, settings: Settings, session: Session) -> None:
    uploaded_calls.change_uploaded_call(connection, session.id, checked=True)
    uploaded_calls.delete_copy(connection, settings, session.id)
    audit(connection, session.owner_id, "delete_upload", session.id)
