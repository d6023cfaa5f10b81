"""Tells a participant, in a line, how to sit so that their face can be measured."""

from engagecut.records import Box

_SMALLEST, _LARGEST, _MARGIN = 0.1, 0.8, 0.02


def framing_hint(faces: list[Box], followed: Box | None) -> str | None:
    """None when the framing is good."""
    if followed is None:
        return (
            "Select your own face in the picture."
            if faces
            else "We cannot see your face. Face the camera, with light in front of you."
        )
    if max(followed.width, followed.height) > _LARGEST:
        return "Move back a little."
    if followed.width < _SMALLEST:
        return "Come a little closer."
    edges = (
        followed.left,
        followed.top,
        1 - followed.left - followed.width,
        1 - followed.top - followed.height,
    )
    return "Move towards the middle of the picture." if min(edges) < _MARGIN else None
