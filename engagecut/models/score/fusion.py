"""Joins face, voice and words into attention, affect and a score with its uncertainty and reasons.

It follows the two states of Guhan et al. (arXiv 2011.08690), with stated rules in place of learned weights.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from engagecut.models.score.attention import CALM, excuse, face_losses, remaining, step, voice_losses, yawn
from engagecut.models.score.resting import Resting
from engagecut.models.voice.cues import VoiceSecond
from engagecut.models.words.cues import WORD_CUES
from engagecut.records import Options, Second

FACE_CUES = (
    "yaw_deg", "pitch_deg", "roll_deg", "turn_deg", "tilt_deg", "gaze_x_deg", "gaze_y_deg", "gaze_off_deg",
    "eye_open", "eye_closure", "blinks", "mouth_open", "yawn", "smile", "brow", "brow_raise",
    "head_motion_dps", "nod", "face_width", "expression",
)  # fmt: skip
_UNSEEN = 0.8
"""The attention of someone whose face has never shown: about what a face averages."""
_NAMED_LOSS, _NAMED_LIFT = 0.06, 0.03
_MOVED_FADES = 0.85
"""Each second. Someone who cries hides their face, and has not stopped crying."""


class Scorer:
    """One person's seconds, in order."""

    def __init__(self, options: Options) -> None:
        self._options, self._resting = options, Resting()
        self._usual, self._moved, self._spoke, self._nodding = _UNSEEN, 0.0, 0.0, 0.0

    def score(
        self,
        face: dict[str, float],
        voice: VoiceSecond,
        coverage: float = 1.0,
        directions: Sequence[dict[str, float]] = (),
    ) -> dict[str, Any]:
        """The fields of a `Second`. With no `face` cues, the voice is scored alone."""
        own = min(1.0, (voice.own_speech or 0) / 0.3)
        speaking, self._spoke = max(own, self._spoke / 2), own  # A pause for breath is part of speaking.
        cues = {name: value for name, value in face.items() if self._options.gaze or "gaze" not in name}
        losses, gains = {}, {}
        if cues:
            self._resting.meet(cues)
            cues |= self._resting.relative(cues) | {"yawn": yawn(cues)}
            self._moved = max(_strength(cues), self._moved * _MOVED_FADES)
            seen = self._mean_losses(cues, directions or [{}])
            self._resting.adapt(cues, remaining(seen))
            losses = excuse(seen, cues, speaking, self._moved)
            self._usual += (remaining(losses) - self._usual) / 30
            self._nodding += 0.3 * (min(1, cues.get("nod", 0)) * (cues["eye_closure"] < 0.6) - self._nodding)
            gains["nodding"] = (1 - CALM) * self._nodding  # It builds and fades, so that the line stays calm.
        else:
            gains["speaking"] = 0.06 * speaking
        if not self._options.affect:
            cues.pop("expression", None)
        cues |= voice.cues
        losses |= voice_losses(cues)
        attention = min(1.0, remaining(losses, (CALM if face else self._usual) + sum(gains.values())))
        moves = _moves(cues) if self._options.affect else {}
        affect = max(moves.values(), default=None)
        lifts = gains | {name: _lift(attention, move) for name, move in moves.items()}
        return {
            "attention": round(attention, 4),
            "affect": None if affect is None else round(affect, 4),
            "score": _joined(attention, affect),
            "uncertainty": round(_uncertainty(cues, voice, coverage), 4),
            "reasons": _named(losses, lifts),
            "cues": {name: round(value, 4) for name, value in cues.items()},
        }

    def _mean_losses(
        self, cues: dict[str, float], directions: Sequence[dict[str, float]]
    ) -> dict[str, float]:
        """Picture by picture, so that half a second of looking away costs half."""
        pictures = (cues | {name: each[name] for name in each if name in cues} for each in directions)
        losses = [face_losses(picture | self._resting.relative(picture)) for picture in pictures]
        return {reason: fmean(each[reason] for each in losses) for reason in losses[0]}


def score_alone(face: dict[str, float]) -> dict[str, Any]:
    """One picture's `attention`, `reasons` and cues, against a frontal pose."""
    cues = face | Resting().relative(face) | {"yawn": yawn(face)}
    losses = excuse(face_losses(cues), cues, speaking=0, moved=_strength(cues))
    return cues | {"attention": remaining(losses), "reasons": " ".join(_named(losses, {}))}


def add_words(second: Second) -> Second:
    """Revises a scored second once its word cues are in. Words only ever add evidence of taking part."""
    if second.attention is None or second.cues.keys().isdisjoint(WORD_CUES):
        return second
    cues = second.cues
    attention = second.attention + (1 - second.attention) * 0.3 * min(
        1, cues.get("backchannel", 0) + cues.get("question", 0)
    )
    # Sentiment is measured only with affect on.
    affect = max(second.affect or 0, 0.6 * abs(cues["sentiment"])) if "sentiment" in cues else second.affect
    update = {"attention": round(attention, 4), "affect": affect, "score": _joined(attention, affect)}
    return second.model_copy(update=update | {"uncertainty": round(0.9 * (second.uncertainty or 0), 4)})


def _named(losses: dict[str, float], lifts: dict[str, float]) -> tuple[str, ...]:
    named = {name: loss for name, loss in losses.items() if loss >= _NAMED_LOSS}
    named |= {name: lift for name, lift in lifts.items() if lift >= _NAMED_LIFT}
    return tuple(sorted(named, key=lambda name: -named[name]))


def _strength(cues: dict[str, float]) -> float:
    """A face in profile, or seen from below, reads as expressive when it is not."""
    in_view = 1 - step(max(abs(cues["yaw_deg"]), cues["pitch_deg"]), 33, 2.5)
    return max(cues["smile"], cues.get("expression", 0)) * in_view


def _joined(attention: float, affect: float | None) -> float:
    return round(attention + _lift(attention, affect or 0), 4)


def _lift(attention: float, affect: float) -> float:
    """Affect only adds, so a still face never makes a drop. It adds little to someone who looks elsewhere."""
    return (1 - attention) * attention * affect


def _moves(cues: dict[str, float]) -> dict[str, float]:
    moves = {"lively_voice": max(0, (cues["liveliness"] - 0.6) / 0.4) * 0.8} if "liveliness" in cues else {}
    if "smile" in cues:
        brow = min(1, max(0, (abs(cues["brow_raise"]) - 0.04) / 0.08))  # All that the lite pack has.
        strength = _strength({"expression": brow} | cues)
        moves["smiling" if cues["smile"] > 0.7 * strength else "expressive"] = strength
    return moves


def _uncertainty(cues: dict[str, float], voice: VoiceSecond, coverage: float) -> float:
    """Each source of evidence adds precision. It ranks seconds, and is not a calibrated interval."""
    precision = 8.0
    if "yaw_deg" in cues:
        size = min(1, 0.5 + cues.get("face_width", 1) / 0.2)
        precision += coverage * size * (60 + 40 * ("gaze_off_deg" in cues))
    if voice.own_speech is not None:
        precision += 8 + 24 * voice.own_speech
    return precision**-0.5
