"""What the voice says about one second."""

from dataclasses import dataclass, field

PROSODY_CUES = (
    "pitch_hz", "pitch_range_st", "pitch_change_st", "loudness_db", "loudness_change_db",
    "syllables_per_s", "pause_share", "liveliness",
)  # fmt: skip
TURN_CUES = ("response_s", "waiting_s", "silence_s")
VOICE_CUES = PROSODY_CUES + TURN_CUES


@dataclass(frozen=True)
class VoiceSecond:
    """Shares of the second, None where unknown. Prosody cues come from the participant's speech alone."""

    speech: float | None = None
    own_speech: float | None = None
    other_speech: float | None = None
    own_track: bool = False
    """The participant was heard on a track of their own, so the voice can be scored without a face."""
    cues: dict[str, float] = field(default_factory=dict)
