"""Attention from one second's cues. Each cue takes away a share, under a name from `REASONS`."""

import math

CALM = 0.88
"""A still face that looks at the screen. Only a sign of taking part, such as a nod, goes higher."""
_LOOKING = ("head_turned", "head_down", "head_up", "gaze_away")


def step(value: float, middle: float, width: float) -> float:
    """A soft threshold: a half at `middle`, 0.12 and 0.88 at two widths either side."""
    return 0.5 + 0.5 * math.tanh((value - middle) / (2 * width))


def yawn(cues: dict[str, float]) -> float:
    """A mouth that is wide open for most of a second, and not in laughter."""
    return step(cues["mouth_open"], 0.36, 0.025) * (1 - cues["smile"])


def face_losses(cues: dict[str, float]) -> dict[str, float]:
    turn, tilt, closure = cues["turn_deg"], cues["tilt_deg"], cues["eye_closure"]
    # With the eyes shut, the irises are the network's guess.
    direction = cues.get("gaze_off_deg", turn) if closure < 0.6 else turn
    away, by_eyes = 0.8 * step(abs(direction), 31, 4.5), abs(direction - turn) > abs(turn)
    losses = {
        "head_turned": 0.0 if by_eyes else away,
        "head_down": 0.75 * step(-tilt, 25, 3.5),
        "head_up": 0.6 * step(tilt, 30, 3.5),
        "eyes_closed": 0.85 * step(closure, 0.66, 0.07),
        "yawn": 0.5 * cues["yawn"],
        "restless": 0.25 * step(cues.get("head_motion_dps", 0), 55, 10) * (not cues.get("nod")),
    }
    if "gaze_off_deg" in cues:
        # Eyes that turn back towards the screen while the head turns away are not off it.
        sideways = step(min(abs(direction), abs(direction - turn)), 16, 2.2)
        lowered = step(closure, 0.46, 0.07) * (1 - step(closure, 0.66, 0.07))
        losses["gaze_away"] = max(0.6 * sideways, 0.45 * lowered, away * by_eyes)
    return losses


def excuse(
    losses: dict[str, float], cues: dict[str, float], speaking: float, moved: float
) -> dict[str, float]:
    """People look away to speak, and shut their eyes or lower their head when `moved` to cry or laugh."""
    kept = dict.fromkeys((*_LOOKING, "restless", "yawn"), 1 - speaking)
    if cues["eye_closure"] > 0.3:  # With open eyes, a smile does not excuse a glance to the side.
        for reason in ("eyes_closed", "head_down", "gaze_away", "yawn"):
            kept[reason] = kept.get(reason, 1) * (1 - min(1, max(0, (moved - 0.15) / 0.25)))
    return {reason: loss * kept.get(reason, 1) for reason, loss in losses.items()}


def voice_losses(cues: dict[str, float]) -> dict[str, float]:
    """Nothing where a cue is missing or usual, so that losing the sound does not shift the score."""
    delay_s = max(cues.get("waiting_s", 0), cues.get("response_s", 0))
    return {
        "unresponsive": 0.2 * min(1, max(0, (delay_s - 3) / 5)),
        "quiet_voice": 0.15 * min(1, max(0, (0.35 - cues.get("liveliness", 0.5)) / 0.3)),
    }


def remaining(losses: dict[str, float], start: float = CALM) -> float:
    """Head and eyes that look away tell one story, so only the stronger of them counts."""
    looking = max(losses.get(reason, 0) for reason in _LOOKING)
    others = (1 - loss for reason, loss in losses.items() if reason not in _LOOKING)
    return start * (1 - looking) * math.prod(others)
