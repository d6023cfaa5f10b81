"""Who may send media, and to which session."""

from sqlalchemy import Connection

from engagecut.accounts.links import check_link
from engagecut.errors import EngagecutError, NotFound
from engagecut.records import Way
from engagecut.settings import Settings
from engagecut.store.sessions import Session, find_sessions


class Over(EngagecutError):
    """The link was good, but its session has ended."""


def session_for(connection: Connection, settings: Settings, token: str) -> Session:
    session_id = check_link(connection, settings, "join", token)
    session = find_sessions(connection, [session_id]).get(session_id)
    if session is None or session.way is Way.UPLOAD:
        raise NotFound("This link is wrong or has expired. Ask for a new one.")
    if session.ended_at is not None:
        raise Over("This session has ended, and nothing more is measured. Ask for a new link to go on.")
    return session


def join_url(settings: Settings, token: str) -> str:
    return f"{settings.base_url}/join/{token}"
