"""The page behind a join link, and the participant's consent."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.templating import Jinja2Templates

from engagecut import ingest
from engagecut.accounts.consent import consent_text, has_consent, record_consent, withdraw
from engagecut.errors import NotFound
from engagecut.ingest.admission import Over, session_for
from engagecut.records import Way

PAGES = Path(ingest.__file__).with_name("pages")
POLICY = {"Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"}

router = APIRouter()
templates = Jinja2Templates(PAGES)


@router.get("/join/{token}")
def join_page(request: Request, token: str) -> Response:
    try:
        terms = read_terms(request, token)
    except (NotFound, Over) as error:
        status = 404 if isinstance(error, NotFound) else 410
        return templates.TemplateResponse(request, "closed.html", {"reason": str(error)}, status, POLICY)
    page = "share.html" if terms["way"] is Way.TAB else "join.html"
    return templates.TemplateResponse(request, page, {"token": token, **terms}, headers=POLICY)


@router.get("/join/{token}/consent")
def read_terms(request: Request, token: str) -> dict[str, Any]:
    settings = request.app.state.settings
    with request.app.state.db.begin() as connection:
        session = session_for(connection, settings, token)
        given = has_consent(connection, session.id)
    text = consent_text(session.options, session.way, settings)
    hears = session.options.voice
    return {
        "way": session.way,
        "hears": hears,
        "given": given,
        "version": text.version,
        "paragraphs": text.paragraphs,
    }


@router.post("/join/{token}/consent", status_code=204)
def give_consent(request: Request, token: str, version: Annotated[str, Body(embed=True)]) -> None:
    settings = request.app.state.settings
    with request.app.state.db.begin() as connection:
        session = session_for(connection, settings, token)
        if version != consent_text(session.options, session.way, settings).version:
            raise HTTPException(409, "The consent text has changed. Reload the page and read it again.")
        record_consent(connection, settings, session)


@router.post("/join/{token}/withdraw", status_code=204)
async def withdraw_consent(request: Request, token: str) -> None:
    def record() -> str:
        with request.app.state.db.begin() as connection:
            session = session_for(connection, request.app.state.settings, token)
            withdraw(connection, session.id)
        return session.id

    await request.app.state.hub.end(await run_in_threadpool(record))
