"""One participant's pictures and sound in, one `Second` a second out: the same for a file and a live call."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import cv2

from engagecut.errors import EngagecutError
from engagecut.media.picture import Picture
from engagecut.media.sound import Sound
from engagecut.models.face.finder import load_networks
from engagecut.models.face.watcher import FaceSecond, Watcher
from engagecut.models.gpu.batching import MAX_BATCH
from engagecut.models.score.fusion import Scorer, add_words
from engagecut.models.table import CUES
from engagecut.models.voice.cues import VoiceSecond
from engagecut.models.voice.listener import Listener, warm_up
from engagecut.models.words.scribe import Scribe
from engagecut.records import Box, Options, Second, Side, Status, Word
from engagecut.settings import Settings

if TYPE_CHECKING:
    from engagecut.models.learned.runner import Learned

SAMPLE_FPS = 15.0
_RULES_VERSION = "rules-1"
_WAIT_S, _WAIT_IN_SPEECH_S = 0.3, 0.19
"""How long a changing face waits for the network. Telling who speaks needs five mouths a second."""
_LEAST_COVERAGE = 0.2
_VOICE_BRIDGES_S = 5


class Models:
    """Loaded once a process and shared by threads, `threads` of which can infer at once."""

    def __init__(
        self, settings: Settings, threads: int = min(os.cpu_count() or 1, 16), warm: bool = True
    ) -> None:
        """Without `warm`, a network loads when it is first needed, which a live call has no time for."""
        self.settings = settings
        self.learned: Learned | None = None
        if settings.estimator:
            from engagecut.models.learned import runner

            self.learned = runner.Learned(settings.estimator)
        self.networks = load_networks(settings, threads)
        self.turn = threading.Semaphore(threads if self.networks.on_cpu else MAX_BATCH)
        """Live streams wait here for a core. In the queue for the GIL they would hold up every page."""
        cv2.setNumThreads(1)  # On crops this small, its thread pool only burns time.
        if warm:
            self.networks.expression_network  # noqa: B018
            warm_up()


class Estimator:
    """Used by one thread at a time, apart from `wants`, `follow` and the properties."""

    def __init__(
        self,
        models: Models,
        options: Options,
        first_second: int = 0,
        *,
        must_pick: bool = False,
        live: bool = True,
        video: bool = True,
        sample_fps: float = SAMPLE_FPS,
    ) -> None:
        """Above the default `sample_fps`, every change of the face gets the network at once."""
        if not sample_fps > 0:
            raise EngagecutError(f"The sampling rate must be above 0, and is {sample_fps}.")
        learned, pack = models.learned, models.networks.pack
        if learned:
            learned.check(CUES, options, pack)
        switches = [name for name in ("affect", "gaze", "voice", "words") if getattr(options, name)]
        self.model = "+".join([pack, learned.name if learned else _RULES_VERSION, *switches])
        self._watcher = Watcher(models.networks, must_pick, options.affect)
        self.follower = self._watcher.follower
        self._scorer, self._learned = Scorer(options), learned.scorer() if learned else None
        self._scribe = None
        if options.voice and options.words:
            self._scribe = Scribe(models.settings, options, live, _rescorer(learned))
        on_utterance = self._scribe.take if self._scribe else None
        self._listener = Listener(first_second, on_utterance) if options.voice else None
        self._next_second, self._expects_video, self._pictures = first_second, video, 0
        self._step_s, self._due_s, self._spoke_at = 1 / sample_fps, 0.0, -_VOICE_BRIDGES_S

    @property
    def faces(self) -> list[Box]:
        return self.follower.faces

    @property
    def followed(self) -> Box | None:
        return self.follower.followed

    def new_words(self) -> list[Word]:
        """The words that `revised` and `finish` have brought in since the last call."""
        return self._scribe.new_words() if self._scribe else []

    def follow(self, box: Box) -> None:
        self.follower.follow(box)

    def wants(self, time_s: float) -> bool:
        """Ask once for each frame, in order."""
        if self._due_s - 2 * self._step_s < time_s < self._due_s - 0.3 * self._step_s:
            return False
        self._due_s = (
            min(max(self._due_s, time_s - self._step_s / 2), time_s + self._step_s / 2) + self._step_s
        )
        return True

    def see(self, picture: Picture) -> None:
        if picture.time_s >= self._next_second:
            in_speech = self._listener and self._listener.wants_mouth
            wait_s = _WAIT_IN_SPEECH_S if in_speech else _WAIT_S
            self._watcher.see(picture, wait_s if self._step_s >= 1 / SAMPLE_FPS else 0)

    def hear(self, sound: Sound, side: Side) -> None:
        if self._listener:
            self._listener.hear(sound, side)

    def close(self, second: int, dropped: int = 0) -> Second:
        """In rising order. `dropped` frames were wanted, but shed under load."""
        self._next_second = second + 1
        face = self._watcher.close(second)
        voice = self._listener.close(second, face.mouth) if self._listener else VoiceSecond()
        self._pictures += face.pictures + dropped
        if voice.own_track and voice.own_speech:
            self._spoke_at = second
        status = self._status(second, face, voice, dropped)
        fields: dict[str, Any] = {"cues": voice.cues}
        if status == Status.OK:
            fields = self._scorer.score(face.cues, voice, face.coverage, face.directions) | {
                "coverage": face.coverage
            }
        elif status == Status.VOICE_ONLY:
            fields = self._scorer.score({}, voice) | {"coverage": 1.0}
        record = Second(
            second=second,
            status=status,
            speech=voice.speech,
            own_speech=voice.own_speech,
            other_speech=voice.other_speech,
            sampled_fps=face.pictures,
            model=self.model,
            **fields,
        )
        record = self._learned(record) if self._learned else record
        if self._scribe and self._listener:
            self._scribe.note(record, self._listener.open_since_s)
        return record

    def revised(self) -> list[Second]:
        """Closed seconds whose words have come in since the last call. It never waits for a live call."""
        return self._scribe.revised() if self._scribe else []

    def finish(self) -> list[Second]:
        """After the last second: waits for the remaining words, and gives the seconds that they revise."""
        if self._listener:
            self._listener.flush()
        return self._scribe.finish() if self._scribe else []

    def _status(self, second: int, face: FaceSecond, voice: VoiceSecond, dropped: int) -> Status:
        if face.cues and face.coverage >= _LEAST_COVERAGE:
            return Status.OK
        # Someone who has left the picture is absent, unless we hear them.
        if voice.own_track and (not self._pictures or second - self._spoke_at < _VOICE_BRIDGES_S):
            return Status.VOICE_ONLY
        if dropped > face.pictures:  # Too few pictures to call it an absence.
            return Status.OVERLOADED
        return Status.FROZEN if face.frozen or (self._expects_video and not face.pictures) else Status.NO_FACE


def _rescorer(learned: "Learned | None") -> Callable[[Second], Second]:
    if learned is None:
        return add_words
    scorer = learned.scorer()
    return lambda second: scorer(add_words(second))
