"""Downloads: a session's report in three forms, a person's data, and the audit log."""

import time
from typing import Literal

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import Response, StreamingResponse

from engagecut.accounts.audit import audit
from engagecut.reports.export import audit_csv, export_person, file_stem, report_csv
from engagecut.reports.formats import zone_named
from engagecut.reports.html import render_report
from engagecut.reports.session import load_report
from engagecut.store.people import owned_person
from engagecut.store.sessions import owned_session

router = APIRouter(prefix="/api")

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_TYPES = {"html": "text/html", "csv": "text/csv", "json": "application/json"}


@router.get("/sessions/{session_id}/report.{form}")
def session_report(
    request: Request,
    session_id: str,
    form: Literal["html", "csv", "json"],
    download: bool = False,
    zone: str = "",
) -> Response:
    state, user = request.app.state, request.state.user
    download = download or form != "html"
    with state.db.begin() as connection:
        session = owned_session(connection, user.id, session_id)
        report = load_report(connection, state.settings, session)
        audit(connection, user.id, "export_session" if download else "view_session", session.id)
    headers = {"content-security-policy": _POLICY}
    if download:
        headers |= _saved_as(f"session-{file_stem(report.at or 0, session.id)}.{form}")
    if form == "html":
        return Response(render_report(report, zone_named(zone)), headers=headers, media_type=_TYPES[form])
    body = report_csv(report) if form == "csv" else report.model_dump_json()
    return Response(body, headers=headers, media_type=_TYPES[form])


@router.get("/people/{person_id}/export.zip")
def person_export(request: Request, person_id: str, zone: str = "") -> Response:
    state, user = request.app.state, request.state.user
    with state.db.begin() as connection:
        person = owned_person(connection, user.id, person_id)
        audit(connection, user.id, "export_person", person.id)
    headers = _saved_as(f"person-{file_stem(time.time(), person.id)}.zip")
    pieces = export_person(state.db, state.settings, person, zone_named(zone))
    return StreamingResponse(pieces, headers=headers, media_type="application/zip")


@router.get("/audit.csv")
def audit_export(request: Request) -> Response:
    if not request.state.user.admin:
        raise HTTPException(403, "Only an administrator can read the audit log.")
    with request.app.state.db.begin() as connection:
        audit(connection, request.state.user.id, "export_audit")
    with request.app.state.db.connect() as connection:  # Apart, or live calls would wait for the whole of it.
        return Response(audit_csv(connection), headers=_saved_as("audit.csv"), media_type="text/csv")


def _saved_as(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}
