"""The page behind a screening's link: consent, a session for each viewer, and the video."""

from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.responses import FileResponse
from sqlalchemy import Connection

from engagecut.accounts.consent import consent_text, has_consent, record_consent
from engagecut.accounts.erasure import erase
from engagecut.accounts.links import check_link, make_link
from engagecut.errors import EngagecutError, NotFound
from engagecut.ingest.admission import session_for
from engagecut.jobs.kinds.screening_refresh import request_refresh
from engagecut.records import Way
from engagecut.server.join_routes import POLICY, templates
from engagecut.settings import Settings
from engagecut.store.screenings import VIEWER_OPTIONS, Screening, count_consents, read_screening
from engagecut.store.sessions import create_session, find_sessions

MAX_VIEWERS = 20_000

router = APIRouter(prefix="/watch")


@router.get("/{token}")
def watch_page(request: Request, token: str) -> Response:
    settings = request.app.state.settings
    try:
        with request.app.state.db.begin() as connection:
            screening = _open_screening(connection, settings, token)
    except NotFound as error:
        return templates.TemplateResponse(request, "closed.html", {"reason": str(error)}, 404, POLICY)
    terms = consent_text(VIEWER_OPTIONS, Way.SCREENING, settings)
    page = {"token": token, "screening": screening, "terms": terms}
    return templates.TemplateResponse(request, "watch.html", page, headers=POLICY)


@router.post("/{token}/viewers", status_code=201)
def admit_viewer(request: Request, token: str, version: Annotated[str, Body(embed=True)]) -> dict[str, str]:
    """Records the consent, and answers with the token that this viewer sends their camera with."""
    settings = request.app.state.settings
    with request.app.state.db.begin() as connection:
        screening = _open_screening(connection, settings, token)
        if version != consent_text(VIEWER_OPTIONS, Way.SCREENING, settings).version:
            raise HTTPException(409, "The consent text has changed. Reload the page and read it again.")
        if count_consents(connection, screening.id) >= MAX_VIEWERS:
            raise EngagecutError(
                f"This screening has reached its limit of {MAX_VIEWERS:,} viewers. Thank you."
            )
        session = create_session(
            connection, screening.owner_id, Way.SCREENING, screening_id=screening.id, options=VIEWER_OPTIONS
        )
        record_consent(connection, settings, session)
        return {"token": make_link(connection, settings, "join", session.id)}


@router.get("/viewers/{token}/video")
def send_video(request: Request, token: str) -> FileResponse:
    """By the viewer's own token, so that closing a screening does not cut off those who are watching."""
    settings = request.app.state.settings
    with request.app.state.db.begin() as connection:
        session = session_for(connection, settings, token)
        if session.screening_id is None or not has_consent(connection, session.id):
            raise NotFound("This link has no video.")
        screening = read_screening(connection, session.screening_id)
    return FileResponse(
        settings.folder("screenings", screening.id) / (screening.playable or ""), media_type="video/mp4"
    )


@router.delete("/viewers/{token}", status_code=204)
def erase_viewer(request: Request, token: str) -> None:
    """Viewers have no names, so their own page is the only place that can say whose data to erase."""
    settings, db = request.app.state.settings, request.app.state.db
    with db.begin() as connection:
        session_id = check_link(connection, settings, "join", token)
        session = find_sessions(connection, [session_id]).get(session_id)
    if session is None or session.screening_id is None:
        raise NotFound("There is nothing to erase.")
    erase(db, settings, "sessions", session.id)
    with db.begin() as connection:
        request_refresh(connection, session.owner_id, session.screening_id)


def _open_screening(connection: Connection, settings: Settings, token: str) -> Screening:
    screening = read_screening(connection, check_link(connection, settings, "watch", token))
    if screening.closed or screening.simulated or screening.playable is None:
        raise NotFound("This screening is not open to viewers. Ask the person who sent you the link.")
    return screening
