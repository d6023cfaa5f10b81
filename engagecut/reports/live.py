"""A call as it stands now, in plain words. It costs the same however long the call has run."""

from dataclasses import dataclass
from statistics import fmean

from sqlalchemy import Connection

from engagecut.records import REASONS, Moment, Second, Status, Way
from engagecut.reports.formats import length
from engagecut.reports.wording import STATUSES
from engagecut.store.seconds import read_scores, read_seconds, read_windows
from engagecut.store.sessions import Session
from engagecut.streaming.moments import MomentFinder

NOTICE_AFTER_S = 10
_STALE_S = 4
_STEADY_S = 3


@dataclass(frozen=True)
class LiveState:
    second: int
    """The session's time now."""
    status: str
    score: float | None
    """Of the last second, if that is recent."""
    scores: list[tuple[int, str, float | None]]
    latest: Second | None
    drop: Moment | None
    link: str

    @property
    def notice(self) -> str | None:
        if self.drop is None or (lasted_s := self.drop.end_second - self.drop.start_second) < NOTICE_AFTER_S:
            return None
        reasons = ", ".join(REASONS[reason] for reason in self.drop.reasons if reason in REASONS)
        return f"Lower for {length(lasted_s)}" + (f": {reasons}" if reasons else "")


def live_state(connection: Connection, session: Session, now: float, window_s: int) -> LiveState:
    if session.started_at is None:
        waiting = "Waiting for the shared tab" if session.way is Way.TAB else "Waiting for the participant"
        return LiveState(0, waiting, None, [], None, None, "Not connected")
    second = int(now - session.started_at)
    scores = [row for row in read_scores(connection, session.id, window_s) if row[0] >= second - window_s]
    recent = read_seconds(connection, session.id, second - _STALE_S)
    if not recent:
        status = "Starting" if second < _STALE_S else "Link lost"
        return LiveState(
            second, "Paused" if session.paused else status, None, scores, None, None, "Not connected"
        )
    latest = recent[-1]
    state = read_windows(connection, [session.id]).get(session.id, "{}")
    moment = MomentFinder.model_validate_json(state).current
    drop = moment if moment and moment.kind == "drop" else None
    link = _link(recent[-_STEADY_S:])
    return LiveState(second, _status(session, latest), latest.score, scores, latest, drop, link)


def cue_lines(second: Second | None) -> dict[str, str]:
    """What lies behind the score. What was not observed is left out."""
    if second is None:
        return {}
    lines, cues, reasons = {}, second.cues, second.reasons
    if "turn_deg" in cues:
        turns = [
            REASONS[key]
            for key in ("head_turned", "head_down", "head_up", "restless", "nodding")
            if key in reasons
        ]
        lines["Head"] = turns[0].removeprefix("head ") if turns else "at rest"
    if "eye_closure" in cues:
        on_screen = "on the screen" if "gaze_off_deg" in cues else "open"
        lines["Eyes"] = (
            "closed"
            if "eyes_closed" in reasons
            else "off the screen"
            if "gaze_away" in reasons
            else on_screen
        )
    if second.speech is not None:
        speaker = (
            "speaking"
            if (second.own_speech or 0) > 0.3
            else "someone speaks"
            if second.speech > 0.3
            else "quiet"
        )
        lines["Voice"] = speaker
    if others := [
        REASONS[key] for key in ("yawn", "unresponsive", "smiling", "expressive") if key in reasons
    ]:
        lines["Also"] = ", ".join(others)
    return lines


def _status(session: Session, latest: Second) -> str:
    if session.paused:
        return "Paused"
    if latest.status is Status.PAUSED:
        return "Select the face on the sharing page" if session.way is Way.TAB else "Resuming"
    if latest.status is Status.FROZEN:
        return "Picture frozen" if latest.cues.get("link_fps") else "Link lost"
    return STATUSES[latest.status]


def _link(seconds: list[Second]) -> str:
    rates = [second.cues["link_fps"] for second in seconds if "link_fps" in second.cues]
    if not rates:
        return "Connected"
    rate, loss = fmean(rates), fmean(second.cues.get("link_loss", 0.0) for second in seconds)
    if rates[-1] == 0:
        return "No picture arrives"
    quality = "Good" if rate >= 10 and loss < 0.02 else "Fair" if rate >= 5 and loss < 0.1 else "Poor"
    return f"{quality}: {rate:.0f} pictures a second" + (
        f", {loss:.0%} of packets lost" if loss >= 0.01 else ""
    )
