"""Cuts one side's detected speech into utterances, for transcription."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engagecut.models.voice.track import Heard
from engagecut.models.voice.vad import CONTEXT, FRAME_S, Floats
from engagecut.records import Side

LEAD_FRAMES, PAUSE_FRAMES, MAX_FRAMES = 5, 16, 440
MIN_SURE_FRAMES, SURE = 4, 0.7


@dataclass(frozen=True)
class Utterance:
    track: Side
    start_s: float
    samples: Floats
    speakers: tuple[Side | None, ...]
    """For each frame: None in a pause, and `MIXED` where the speaker is unknown."""

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.speakers) * FRAME_S


class _Frame(NamedTuple):
    start_s: float
    samples: Floats
    probability: float
    level_db: float
    speaker: Side | None


class Segmenter:
    def __init__(self, track: Side) -> None:
        self._track = track
        self._lead: deque[_Frame] = deque(maxlen=LEAD_FRAMES)
        self._open: list[_Frame] = []
        self._quiet_frames = 0

    @property
    def open_since_s(self) -> float | None:
        return self._open[0].start_s if self._open else None

    def add(self, heard: Heard, speakers: list[Side | None]) -> list[Utterance]:
        closed: list[Utterance] = []
        rows = zip(heard.frames, heard.probabilities.tolist(), heard.level_db.tolist(), speakers, strict=True)
        for index, (samples, probability, level_db, speaker) in enumerate(rows):
            frame = _Frame(heard.start_s + index * FRAME_S, samples[CONTEXT:], probability, level_db, speaker)
            self._quiet_frames = 0 if frame.speaker else self._quiet_frames + 1
            if self._open:
                self._open.append(frame)
            elif frame.speaker:
                self._open = [*self._lead, frame]
                self._lead.clear()
            else:
                self._lead.append(frame)
            if self._open and self._quiet_frames >= PAUSE_FRAMES:
                del self._open[LEAD_FRAMES - PAUSE_FRAMES :]
                closed += self.flush()
            elif len(self._open) >= MAX_FRAMES:
                quietest = min(range(MAX_FRAMES - 120, MAX_FRAMES - PAUSE_FRAMES), key=self._level_db)
                closed += self._cut(quietest)
        return closed

    def flush(self) -> list[Utterance]:
        self._lead.clear()
        return self._cut(len(self._open))

    def _level_db(self, index: int) -> float:
        return self._open[index].level_db + self._open[index - 1].level_db

    def _cut(self, length: int) -> list[Utterance]:
        frames, self._open = self._open[:length], self._open[length:]
        # Whisper invents words for noise and music, so it only gets what the detector was sure of.
        if sum(frame.probability >= SURE and frame.speaker is not None for frame in frames) < MIN_SURE_FRAMES:
            return []
        samples = np.concatenate([frame.samples for frame in frames])
        return [Utterance(self._track, frames[0].start_s, samples, tuple(frame.speaker for frame in frames))]
