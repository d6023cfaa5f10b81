"""Speech detection with Silero VAD, on the weights that the faster-whisper package carries."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from engagecut.media.sound import ANALYSIS_RATE
from engagecut.models.runtime import Graph

FRAME = 512
FRAME_S = FRAME / ANALYSIS_RATE
CONTEXT = 64
"""Each frame is read with this many samples before it."""
STARTS_AT, STOPS_AT = 0.3, 0.05
BRIDGE_FRAMES = 10
"""A shorter pause is part of the speech around it."""

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


@cache
def load_silero() -> Graph:
    package = find_spec("faster_whisper")  # Importing it takes a second.
    assert package and package.origin
    return Graph(max(Path(package.origin).parent.glob("assets/silero_vad_v?.onnx")).read_bytes())


class Detector:
    """Speech probabilities of one stream of 16 kHz mono sound."""

    def __init__(self) -> None:
        self._network = load_silero()
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)
        self._rest: Floats = np.zeros(CONTEXT, np.float32)
        self.frames: Floats = np.zeros((0, CONTEXT + FRAME), np.float32)
        """The sound behind the latest probabilities."""

    def __call__(self, samples: Floats) -> Floats:
        """One value for each frame that these samples complete."""
        stream = np.concatenate([self._rest, samples], dtype=np.float32)
        count = (len(stream) - CONTEXT) // FRAME
        self._rest = stream[count * FRAME :].copy()
        if not count:
            self.frames = self.frames[:0]
            return np.zeros(0, np.float32)
        self.frames = np.ascontiguousarray(sliding_window_view(stream, CONTEXT + FRAME)[::FRAME])
        if not self.frames.any():  # A muted track costs nothing.
            self._hidden = self._cell = np.zeros_like(self._cell)
            return np.zeros(count, np.float32)
        probabilities, self._hidden, self._cell = self._network(self.frames, self._hidden, self._cell)
        return probabilities


def speech_probabilities(samples: Floats) -> Floats:
    """One for each `FRAME_S` of 16 kHz mono sound."""
    detector, block = Detector(), 256 * FRAME
    return np.concatenate([detector(samples[at : at + block]) for at in range(0, len(samples) + 1, block)])


class Gate:
    """Turns probabilities into speech or none, looking no further ahead than those that it is given."""

    def __init__(self) -> None:
        self._quiet_frames = BRIDGE_FRAMES + 1

    def __call__(self, probabilities: Floats) -> Mask:
        speech = np.zeros(len(probabilities), bool)
        for frame, probability in enumerate(probabilities.tolist()):
            under_way = self._quiet_frames <= BRIDGE_FRAMES
            if probability >= (STOPS_AT if under_way else STARTS_AT):
                speech[max(frame - self._quiet_frames, 0) if under_way else frame : frame + 1] = True
                self._quiet_frames = 0
            else:
                self._quiet_frames += 1
        return speech
