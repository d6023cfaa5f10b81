"""Transcribes one call on a low-priority thread, and hands its seconds back with their word cues."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engagecut.models.voice.utterances import Utterance
from engagecut.models.words.cues import GAP_S, Said, word_cues
from engagecut.models.words.weights import whisper_folder
from engagecut.records import Options, Second, Side, Word
from engagecut.settings import Settings

if TYPE_CHECKING:
    from engagecut.models.words.whisper import Spoken, Whisper

BATCH_S = 28
LIVE_WAIT_S, FILE_WAIT_S = 12, 120
MAX_BATCHES_WAITING = 4

_log = logging.getLogger(__name__)


def _yield_to_scoring() -> None:
    if sys.platform == "linux":  # Only there is this one thread's priority, inherited by Whisper's own.
        os.nice(10)


_worker = ThreadPoolExecutor(1, "words", _yield_to_scoring)


def _whisper(settings: Settings) -> "Whisper":
    return _load(whisper_folder(settings))


@cache
def _load(folder: Path) -> "Whisper":
    from engagecut.models.words.whisper import Whisper

    return Whisper(folder)


class Scribe:
    """Live, nothing here waits: speech that Whisper has no time for keeps empty cues. A file waits for it."""

    def __init__(
        self,
        settings: Settings,
        options: Options,
        live: bool,
        rescore: Callable[[Second], Second] | None = None,
    ) -> None:
        """`rescore` sees every second in order, once its word cues are final."""
        self._model = _worker.submit(_whisper, settings)
        if not live:
            self._model.result()
        self._options, self._live, self._rescore = options, live, rescore
        self._keeps_words = options.keep_transcript or not live
        self._gathering: dict[Side, list[Utterance]] = {}
        self._spoken: dict[Side, Spoken] = {}
        self._batches: deque[tuple[float, Future[list[Said]]]] = deque()
        self._seconds: deque[Second] = deque()
        self._cues: dict[int, dict[str, float]] = {}
        self._open_since_s = 0.0
        self._words: list[Word] = []
        self._warned = False

    def new_words(self) -> list[Word]:
        """Those since the last call, in order. A live call has them only with `keep_transcript`."""
        words, self._words = self._words, []
        return sorted(words, key=lambda word: word.start_s)

    def take(self, utterance: Utterance) -> None:
        if not self._keeps_words and Side.PARTICIPANT not in utterance.speakers:
            return  # Only the participant's words give cues.
        batch = [*self._gathering.get(utterance.track, ()), utterance]
        if sum(each.end_s - each.start_s + GAP_S for each in batch) > BATCH_S:
            self._send(utterance.track)
        self._gathering.setdefault(utterance.track, []).append(utterance)

    def note(self, second: Second, open_since_s: float | None) -> None:
        """Takes each second as it closes, with the start of any utterance that is still going on."""
        self._seconds.append(second)
        # The next utterance may reach back into the last moment of this second.
        self._open_since_s = second.second if open_since_s is None else min(open_since_s, second.second)
        for track, batch in list(self._gathering.items()):
            if second.second - batch[0].end_s >= (LIVE_WAIT_S if self._live else FILE_WAIT_S):
                self._send(track)

    def revised(self) -> list[Second]:
        """The seconds that words have changed since the last call. None comes twice."""
        while self._batches and self._batches[0][1].done():
            self._collect(self._batches.popleft()[1])
        waiting = [start_s for start_s, _ in self._batches] + [b[0].start_s for b in self._gathering.values()]
        settled_s = min([self._open_since_s, *waiting])
        revised = []
        while self._seconds and self._seconds[0].second + 1 <= settled_s:
            before = after = self._seconds.popleft()
            if cues := self._cues.pop(before.second, None):
                after = before.model_copy(update={"cues": before.cues | cues})
            if self._rescore:
                after = self._rescore(after)
            if after != before:
                revised.append(after)
        return revised

    def finish(self) -> list[Second]:
        """Waits for the rest. Call it after `Listener.flush`, and off the event loop."""
        for track in list(self._gathering):
            self._send(track)
        wait([batch for _, batch in self._batches])
        self._open_since_s = float("inf")
        return self.revised()

    def _send(self, track: Side) -> None:
        batch = self._gathering.pop(track)
        unfinished = [future for _, future in self._batches if not future.done()]
        if len(unfinished) >= MAX_BATCHES_WAITING:
            if self._live:
                self._warn(
                    "Whisper is not keeping up, so some speech has no word cues. Choose a smaller model."
                )
                return
            wait(unfinished[:1])
        self._batches.append((batch[0].start_s, _worker.submit(self._transcribe, batch)))

    def _transcribe(self, batch: list[Utterance]) -> list[Said]:
        from engagecut.models.words.whisper import Spoken

        spoken = self._spoken.setdefault(batch[0].track, Spoken())
        said = self._model.result().transcribe(batch, spoken)
        if said is None and len(batch) > 1:  # One bad stretch need not cost the others their words.
            return self._transcribe(batch[: len(batch) // 2]) + self._transcribe(batch[len(batch) // 2 :])
        return said or []

    def _collect(self, batch: Future[list[Said]]) -> None:
        if self._live and (error := batch.exception()):
            self._warn(f"A call goes on without word cues: {error}")
            return
        for said in batch.result():
            if self._keeps_words:
                self._words += said.words
            for second, cues in word_cues(said, self._options.affect).items():
                earlier = self._cues.get(second, {})
                if "words" in earlier and "words" in cues:
                    cues["words"] += earlier["words"]
                self._cues[second] = earlier | cues

    def _warn(self, text: str) -> None:
        if not self._warned:
            self._warned = True
            _log.warning(text)
