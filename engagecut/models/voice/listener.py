"""Turns a call's sound into one `VoiceSecond` a second, for live streams and files alike."""

from collections.abc import Callable

import numpy as np

from engagecut.media.sound import ANALYSIS_RATE, Sound
from engagecut.models.voice.cues import VoiceSecond
from engagecut.models.voice.prosody import Prosody
from engagecut.models.voice.speaker import LipReader, Mouth, Speakers, without_crosstalk
from engagecut.models.voice.talk import MIN_SHARE, Floor
from engagecut.models.voice.track import Heard, Track
from engagecut.models.voice.utterances import Segmenter, Utterance
from engagecut.models.voice.vad import Mask, speech_probabilities
from engagecut.records import Side

_MOUTH_WANTED_S = 2


def warm_up() -> None:
    """Loads the detector, so that the first speaker does not wait for it."""
    speech_probabilities(np.full(ANALYSIS_RATE, 0.01, np.float32))


class Listener:
    """One participant's call. Used by one thread at a time, with seconds closed in rising order."""

    def __init__(
        self, first_second: int = 0, on_utterance: Callable[[Utterance], None] | None = None
    ) -> None:
        self._on_utterance = on_utterance
        self._tracks: dict[Side, Track] = {}
        self._segmenters = {side: Segmenter(side) for side in Side if on_utterance}
        self._lips, self._prosody, self._floor = LipReader(), Prosody(), Floor()
        self._next_second = first_second
        self._silence_s = 0

    @property
    def wants_mouth(self) -> bool:
        """Whether the mouth is worth sampling more often: someone spoke lately on a mixed track."""
        return Side.MIXED in self._tracks and self._silence_s < _MOUTH_WANTED_S

    @property
    def open_since_s(self) -> float | None:
        """The start of the earliest utterance that is still going on."""
        starts_s = (segmenter.open_since_s for segmenter in self._segmenters.values())
        return min((start_s for start_s in starts_s if start_s is not None), default=None)

    def hear(self, sound: Sound, side: Side) -> None:
        """Takes 16 kHz sound. What belongs to a closed second is dropped."""
        if side not in self._tracks:
            self._tracks[side] = Track()
        self._tracks[side].add(sound)

    def close(self, second: int, mouth: Mouth = ()) -> VoiceSecond:
        heard = {side: part for side, track in self._tracks.items() if (part := track.close(second))}
        if second != self._next_second or not heard:
            self._prosody.interrupt()
            self._silence_s = 0
            self.flush()
        self._next_second = second + 1
        if not heard:
            return VoiceSecond()

        main = heard.get(Side.PARTICIPANT) or heard.get(Side.MIXED) or heard[Side.OTHER]
        anyone = np.any([np.resize(part.speech, len(main.speech)) for part in heard.values()], axis=0)
        speech = main.share(anyone)
        speakers = self._attribute(heard, mouth)
        own = main.share(speakers.own) if speakers else None
        other = main.share(speakers.other) if speakers and set(heard) != {Side.PARTICIPANT} else None
        if set(heard) == {Side.OTHER}:
            other = speech

        cues = self._floor.add(second, own, other)
        if speakers and (own or not other):
            cues |= self._prosody.add(main, speakers.own)
        else:
            self._prosody.interrupt()
        self._silence_s = 0 if speech >= MIN_SHARE else self._silence_s + 1
        cues["silence_s"] = float(self._silence_s)
        self._segment(heard, speakers)
        return VoiceSecond(speech, own, other, Side.PARTICIPANT in heard and own is not None, cues)

    def flush(self) -> None:
        """Ends the utterances that are still going on."""
        self._segment({}, None)

    def _attribute(self, heard: dict[Side, Heard], mouth: Mouth) -> Speakers | None:
        own, mixed, other = (heard.get(side) for side in (Side.PARTICIPANT, Side.MIXED, Side.OTHER))
        if own:
            rival = other or mixed
            return without_crosstalk(own, rival) if rival else Speakers(own.speech, np.zeros_like(own.speech))
        speakers = self._lips.attribute(mixed, mouth) if mixed else None
        if speakers and other:
            return Speakers(speakers.own, speakers.other | np.resize(other.speech, len(speakers.other)))
        return speakers

    def _segment(self, heard: dict[Side, Heard], speakers: Speakers | None) -> None:
        if self._on_utterance is None:
            return
        for side, segmenter in self._segmenters.items():
            part = heard.get(side)
            closed = segmenter.add(part, _labels(side, part.speech, speakers)) if part else segmenter.flush()
            for utterance in closed:
                self._on_utterance(utterance)


def _labels(track: Side, speech: Mask, speakers: Speakers | None) -> list[Side | None]:
    """Who speaks in each of a track's frames."""
    if speakers is None:
        return [(Side.OTHER if track == Side.OTHER else Side.MIXED) if on else None for on in speech]
    own, other = (np.resize(mask, len(speech)) & speech for mask in speakers)
    return [
        Side.PARTICIPANT
        if mine and track != Side.OTHER
        else Side.OTHER
        if theirs and track != Side.PARTICIPANT
        else None
        for mine, theirs in zip(own, other, strict=True)
    ]
