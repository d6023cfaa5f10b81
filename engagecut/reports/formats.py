"""How reports and pages write times, lengths and figures."""

import re
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from engagecut.errors import EngagecutError

NOT_MEASURED = "–"


def clock(second: int) -> str:
    """A place in a session, such as 4:05 or 1:04:05."""
    hours, minutes, rest_s = second // 3600, second // 60 % 60, second % 60
    return f"{hours}:{minutes:02}:{rest_s:02}" if hours else f"{minutes}:{rest_s:02}"


def read_clock(text: str, duration_s: int) -> int:
    """The reverse of `clock`, for a place within a session."""
    match = re.fullmatch(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d)", text.strip())
    if match:
        hours, minutes, rest_s = (int(part or 0) for part in match.groups())
        if (second := hours * 3600 + minutes * 60 + rest_s) <= duration_s:
            return second
    raise EngagecutError(f"Give the time as minutes and seconds, from 0:00 to {clock(duration_s)}.")


def length(total_s: int | None) -> str:
    if total_s is None:
        return NOT_MEASURED
    parts = [(total_s // 3600, "h"), (total_s // 60 % 60, "min"), (total_s % 60 if total_s < 600 else 0, "s")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def figure(score: float | None) -> str:
    return NOT_MEASURED if score is None else f"{score:.2f}"


def percent(share: float | None) -> str:
    return NOT_MEASURED if share is None else f"{share:.0%}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def day(at: float, zone: tzinfo | None = None) -> str:
    return datetime.fromtimestamp(at, zone).strftime("%d %b %Y").lstrip("0")


def day_and_time(at: float, zone: tzinfo | None = None) -> str:
    return datetime.fromtimestamp(at).astimezone(zone).strftime("%d %b %Y, %H:%M %Z").lstrip("0")


def zone_named(name: str | None) -> tzinfo | None:
    """A browser's time zone. None, for one that is not known, means the server's."""
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return None
