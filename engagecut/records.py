"""The typed, versioned data that passes between folders."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
OpaqueId = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Status(StrEnum):
    OK = "ok"
    VOICE_ONLY = "voice_only"
    NO_FACE = "no_face"
    FROZEN = "frozen"
    PAUSED = "paused"
    OVERLOADED = "overloaded"


class Side(StrEnum):
    """Whose voice a source of sound carries."""

    PARTICIPANT = "participant"
    OTHER = "other"
    MIXED = "mixed"


class Way(StrEnum):
    """How a session's media arrives."""

    LINK = "link"
    TAB = "tab"
    UPLOAD = "upload"
    SCREENING = "screening"


class Options(Record):
    """What one session measures and keeps. Its consent text is written from these."""

    affect: bool = False
    gaze: bool = True
    voice: bool = True
    words: bool = False
    keep_recording: bool = False
    keep_transcript: bool = False


class Box(Record):
    """A face's place, as shares of the upright picture's width and height."""

    left: float
    top: float
    width: float
    height: float


class Second(Record):
    """One second of one participant. What was not observed is None or absent, never zero."""

    second: int = Field(ge=0, lt=2**31)
    status: Status
    coverage: Share = 0.0
    score: Share | None = None
    attention: Share | None = None
    affect: Share | None = None
    uncertainty: Share | None = None
    speech: Share | None = None
    own_speech: Share | None = None
    other_speech: Share | None = None
    cues: dict[str, float] = {}
    reasons: tuple[str, ...] = ()
    """Keys of `REASONS`, the strongest first."""
    sampled_fps: float | None = None
    media_second: float | None = None
    """In a screening, the video's time when this second began."""
    media_rate: float | None = None
    """In a screening, how much of the video played during this second."""
    model: str = ""
    """The pack, estimator and options. Seconds are comparable only where this is equal."""


REASONS = {
    "head_turned": "head turned away",
    "head_down": "head lowered",
    "head_up": "head tilted up",
    "gaze_away": "eyes off the screen",
    "eyes_closed": "eyes closed",
    "yawn": "yawning",
    "restless": "restless movement",
    "unresponsive": "slow to respond",
    "quiet_voice": "quieter, flatter voice",
    "nodding": "nodding",
    "smiling": "smiling",
    "expressive": "expressive face",
    "speaking": "speaking",
    "lively_voice": "livelier voice",
}


class Moment(Record):
    """A sustained stretch of a session. `end_second` is excluded."""

    kind: Literal["drop", "peak", "absence"]
    start_second: int
    end_second: int
    mean_score: float | None = None
    reasons: tuple[str, ...] = ()


class Word(Record):
    start_s: float
    end_s: float
    text: str
    side: Side


class Consent(Record):
    version: str
    paragraphs: tuple[str, ...]
    given_at: float
    attested_by: str | None
    withdrawn_at: float | None
    erase_by: float


class Marker(Record):
    id: str
    second: int
    note: str


class Scored(Record):
    """A second on the bus. A higher revision replaces a lower: 0 is a gap, 1 measured, 2 has word cues."""

    type: Literal["scored"] = "scored"
    version: Literal[1] = 1
    session_id: OpaqueId
    ended_at: float
    """Unix time of the second's end."""
    revision: int = Field(0, ge=0, lt=2**15)
    second: Second


class Ended(Record):
    """A session has stopped sending."""

    type: Literal["ended"] = "ended"
    version: Literal[1] = 1
    session_id: OpaqueId
    ended_at: float


Event = Annotated[Scored | Ended, Field(discriminator="type")]
