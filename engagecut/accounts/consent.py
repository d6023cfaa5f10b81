"""The consent text, written from what a session really measures and keeps, and its record."""

import hashlib
import time

from sqlalchemy import Connection, select, update

from engagecut.accounts.audit import audit
from engagecut.errors import EngagecutError
from engagecut.records import Consent, Options, Record, Way
from engagecut.settings import Settings
from engagecut.store.database import upsert
from engagecut.store.sessions import Session, end_session
from engagecut.store.tables.clinic import consents

DAY_S = 86_400


class ConsentText(Record):
    paragraphs: tuple[str, ...]

    @property
    def version(self) -> str:
        """Changes whenever a word does."""
        return "1-" + hashlib.sha256("\n".join(self.paragraphs).encode()).hexdigest()[:10]


def consent_text(options: Options, way: Way, settings: Settings) -> ConsentText:
    return ConsentText(
        paragraphs=(
            _measured(options, way),
            _stored(options, way, settings),
            _seen_by(way),
            "The numbers describe visible behaviour. They are not a diagnosis, and they can be wrong.",
            _choice(way),
        )
    )


def record_consent(
    connection: Connection, settings: Settings, session: Session, attested_by: str | None = None
) -> None:
    """Keeps the first record, so a page that reconnects may call it again. A withdrawal is final."""
    earlier = read_consent(connection, session.id)
    if earlier and earlier.withdrawn_at:
        raise EngagecutError("Consent for this session was withdrawn. Start a new session.")
    if earlier:
        return
    if session.way in (Way.TAB, Way.UPLOAD) and attested_by is None:
        raise EngagecutError("For a shared tab or an upload, the clinician must attest to consent first.")
    text, now = consent_text(session.options, session.way, settings), time.time()
    row = {
        "session_id": session.id,
        "version": text.version,
        "paragraphs": text.paragraphs,
        "given_at": now,
        "attested_by": attested_by,
        "erase_by": now + settings.keep_sessions_days * DAY_S,
        "erase_media_by": now + settings.keep_media_days * DAY_S,
    }
    connection.execute(upsert(connection, consents).on_conflict_do_nothing(), row)
    audit(connection, attested_by, "attest_consent" if attested_by else "give_consent", session.id)


def read_consent(connection: Connection, session_id: str) -> Consent | None:
    row = connection.execute(select(consents).where(consents.c.session_id == session_id)).mappings().first()
    return Consent(**row) if row else None


def has_consent(connection: Connection, session_id: str) -> bool:
    consent = read_consent(connection, session_id)
    return consent is not None and consent.withdrawn_at is None


def withdraw(connection: Connection, session_id: str, recorded_by: str | None = None) -> None:
    """Ends the session too. `recorded_by` is the clinician who was told, or None for the Stop button."""
    standing = (consents.c.session_id == session_id) & consents.c.withdrawn_at.is_(None)
    if connection.execute(update(consents).where(standing).values(withdrawn_at=time.time())).rowcount:
        audit(connection, recorded_by, "withdraw_consent", session_id)
    end_session(connection, session_id)


def _measured(options: Options, way: Way) -> str:
    source = {
        Way.LINK: "During this call, your camera’s picture is analysed",
        Way.TAB: "During this call, your picture on the clinician’s screen is analysed",
        Way.UPLOAD: "A recording of this call is analysed",
        Way.SCREENING: "While you watch, your camera’s picture is analysed",
    }[way]
    face = "which way your head points and how it moves, "
    face += "where your eyes look, " if options.gaze else ""
    face += "whether your eyes are open, and movements of your mouth and brows"
    parts = [f"{source} by software, to estimate each second how attentive you appear. It measures {face}."]
    if way is Way.SCREENING:
        parts.append("It also notes which part of the video is playing.")
    hears = way is not Way.SCREENING and (options.voice or options.words)
    if hears:
        parts.append(
            "From the sound it measures who speaks when, pauses, and the pitch, loudness and pace of speech."
        )
    else:
        parts.append("Sound is not analysed.")
    if hears and options.words:
        tone = ", and to rate how positive or negative the words are" if options.affect else ""
        parts.append(f"Speech is turned into text on the same server, to count words and questions{tone}.")
    if options.affect:
        parts.append("It also estimates how expressive and emotionally aroused you appear.")
    else:
        parts.append("It does not estimate your emotions.")
    return " ".join(parts)


def _stored(options: Options, way: Way, settings: Settings) -> str:
    beside = "" if way is Way.SCREENING else ", with your name or code and the clinician’s notes,"
    parts = [f"These numbers are stored{beside} for up to {_days(settings.keep_sessions_days)}."]
    kept_for = f"is kept for up to {_days(min(settings.keep_media_days, settings.keep_sessions_days))}."
    if options.keep_recording:
        parts.append(
            f"A recording of the {'picture' if way is Way.SCREENING else 'picture and sound'} {kept_for}"
        )
        parts.append("Your clinician may rate short clips of it, to improve how the software scores.")
    elif way is Way.UPLOAD:
        parts.append(
            "The server’s copy of the recording is deleted once the results have been checked, "
            f"and after {_days(settings.keep_uploads_days)} at the latest."
        )
    else:
        parts.append("No picture and no sound is stored.")
    if options.words and way is not Way.SCREENING:
        parts.append(f"The text of what was said {kept_for if options.keep_transcript else 'is not stored.'}")
    return " ".join(parts)


def _seen_by(way: Way) -> str:
    who = "the person who runs this screening" if way is Way.SCREENING else "your clinician"
    return f"The results are shown to {who}. The analysis runs on their organisation’s own server."


def _choice(way: Way) -> str:
    how = "with the Stop button" if way in (Way.LINK, Way.SCREENING) else "by telling your clinician"
    return (
        f"Taking part is your choice. You can withdraw at any time {how}, and measuring stops at once. "
        "You can also ask for your data to be erased."
    )


def _days(days: float) -> str:
    return "1 day" if days == 1 else f"{days:g} days"
