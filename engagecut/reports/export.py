"""A session and the audit log as CSV, and all that is held about a person as one zip file."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from sqlalchemy import Connection, Engine

from engagecut.accounts.audit import audit_rows, read_audit
from engagecut.accounts.users import list_users
from engagecut.reports.html import render_report
from engagecut.reports.report import Report
from engagecut.reports.session import load_report
from engagecut.settings import Settings
from engagecut.sheets import write_rows
from engagecut.store.history import Call, list_calls
from engagecut.store.labels import read_ratings
from engagecut.store.people import Person
from engagecut.store.sessions import owned_session


def report_csv(report: Report) -> bytes:
    """The columns of `engagecut analyze`, and the markers."""
    from engagecut.models.table import seconds_rows  # It loads the face and voice code.

    notes = defaultdict(list)
    for marker in report.markers:  # One set while no seconds arrived goes to the last that did.
        earlier = (second.second for second in reversed(report.seconds) if second.second <= marker.second)
        notes[next(earlier, report.seconds[0].second if report.seconds else 0)].append(
            marker.note or "marker"
        )
    columns, rows = seconds_rows(report.seconds)
    marked = (
        [*row, " | ".join(notes.get(one.second, ()))] for one, row in zip(report.seconds, rows, strict=True)
    )
    return _for_excel([*columns, "marker"], marked)


def audit_csv(connection: Connection) -> bytes:
    names = {user.id: user.name for user in list_users(connection)}
    rows = (
        (datetime.fromtimestamp(at, UTC).isoformat(), user_id, names.get(user_id), action, subject_id, 1)
        for at, user_id, action, subject_id in audit_rows(connection)
    )
    return _for_excel(["time", "user_id", "user", "action", "subject_id", "format_version"], rows)


def _for_excel(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    write_rows(columns, rows, text := io.StringIO())
    return text.getvalue().encode("utf-8-sig")


def file_stem(at: float, subject_id: str) -> str:
    """Holds no name: file names end up in browsers' histories and in mail subjects."""
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}-{subject_id[:8]}"


def export_person(
    db: Engine, settings: Settings, person: Person, zone: tzinfo | None = None
) -> Iterator[bytes]:
    """The zip file in pieces, so that its download starts at once and no copy touches the disk."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with db.connect() as connection:
            calls = list_calls(connection, person.owner_id, person.id)
            archive.writestr("person.json", _about(connection, person, calls))
        for call in calls:
            yield pipe.take()
            with db.connect() as connection:
                report = load_report(
                    connection, settings, owned_session(connection, person.owner_id, call.id)
                )
            stem, folder = file_stem(call.at, call.id), settings.folder("sessions", call.id)
            archive.writestr(f"{stem}/report.html", render_report(report, zone))
            archive.writestr(f"{stem}/report.json", report.model_dump_json())
            archive.writestr(f"{stem}/seconds.csv", report_csv(report))
            for file in filter(Path.is_file, folder.rglob("*")):
                name = f"{stem}/{file.relative_to(folder)}"
                entry = zipfile.ZipInfo.from_file(file, name, strict_timestamps=False)
                with file.open("rb") as source, archive.open(entry, "w") as member:
                    while member.write(source.read(2**20)):
                        yield pipe.take()
    yield pipe.take()


def _about(connection: Connection, person: Person, calls: Sequence[Call]) -> str:
    subjects = [person.id, *(call.id for call in calls)]
    about = {
        "version": 1,
        "person": person.model_dump(),
        "sessions": [
            {
                "folder": file_stem(call.at, call.id),
                **call.model_dump(),
                "clip_ratings": read_ratings(connection, call.id),
            }
            for call in calls
        ],
        "access": [entry.model_dump() for one in subjects for entry in read_audit(connection, one)],
    }
    return json.dumps(about, indent=2, ensure_ascii=False)


class _Pipe(io.BytesIO):
    """It cannot seek, so a zip file is written to it strictly in order."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def take(self) -> bytes:
        written = self.getvalue()
        self.truncate(self.seek(0))
        return written
