"""WHIP (RFC 9725): a sender posts its offer with a join link's token, and deletes its connection."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from engagecut.accounts.consent import has_consent
from engagecut.errors import NotFound
from engagecut.ingest.admission import Over, session_for
from engagecut.ingest.hub import Hub
from engagecut.ingest.peer import Busy
from engagecut.ingest.sdp import MAX_OFFER_BYTES, check_offer
from engagecut.ingest.turn import ice_servers
from engagecut.records import Way
from engagecut.store.sessions import Session

router = APIRouter()


def _sender(request: Request) -> Session:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    with request.app.state.db.begin() as connection:
        try:
            session = session_for(
                connection, request.app.state.settings, token if scheme.lower() == "bearer" else ""
            )
        except NotFound as error:
            raise HTTPException(401, str(error), {"WWW-Authenticate": "Bearer"}) from None
        except Over as error:
            raise HTTPException(410, str(error)) from None
        if not has_consent(connection, session.id):
            raise HTTPException(
                403, "Nothing is measured before consent. Open the join link and agree first."
            )
    return session


Sender = Annotated[Session, Depends(_sender)]


@router.options("/whip")
def describe(request: Request, _: Sender) -> Response:
    return _with_ice_servers(request, Response(status_code=204, headers={"Accept-Post": "application/sdp"}))


@router.post("/whip")
async def connect(request: Request, session: Sender) -> Response:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/sdp":
        raise HTTPException(415, "Send the offer with Content-Type: application/sdp.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_OFFER_BYTES:
            raise HTTPException(413, f"The offer is larger than the limit of {MAX_OFFER_BYTES // 1024} KB.")
    offer = body.decode(errors="replace")
    check_offer(offer)
    hub: Hub = request.app.state.hub
    try:
        connection_id, answer = await hub.connect(session, offer)
    except Busy as error:
        raise HTTPException(503, str(error), {"Retry-After": "10"}) from None
    created = Response(answer, 201, {"Location": f"/whip/{connection_id}"}, "application/sdp")
    return _with_ice_servers(request, created)


@router.delete("/whip/{connection_id}")
async def disconnect(request: Request, connection_id: str, session: Sender) -> Response:
    """A call stays open for its participant to come back. A viewer has left for good."""
    hub: Hub = request.app.state.hub
    if session.connection_id != connection_id:
        raise NotFound("There is no such connection.")
    await hub.disconnect(session, end=session.way is Way.SCREENING)
    return Response()


@router.get("/whip")
@router.get("/whip/{connection_id}")
def nothing_to_show() -> Response:
    return Response(status_code=204)


@router.patch("/whip/{connection_id}")
def no_trickle() -> Response:
    raise HTTPException(
        405, "Candidates are not needed, and to restart ICE, post a new offer.", {"Allow": "DELETE"}
    )


def _with_ice_servers(request: Request, response: Response) -> Response:
    for server in ice_servers(request.app.state.settings):
        response.headers.append(
            "Link",
            '<{urls}>; rel="ice-server"; username="{username}"; credential="{credential}"'.format(**server),
        )
    return response
