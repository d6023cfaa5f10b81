"""CPU time of voice and words, on real meeting speech.

python -m benchmarks.voice_speed DATA
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.voice_accuracy import RATE, meeting
from engagecut.media.sound import Sound
from engagecut.models.voice.listener import Listener, warm_up
from engagecut.models.words.scribe import Scribe
from engagecut.records import Options, Second, Side, Status
from engagecut.settings import Settings


def cpu_ms(tracks, scribe=None, settings=None):
    """For each second, with sound arriving in blocks of 0.1 s."""
    listener, spent = Listener(on_utterance=scribe.take if scribe else None), []
    for second in range(min(map(len, tracks.values())) // RATE):
        started = time.process_time()
        for at in range(second * RATE, (second + 1) * RATE, 1600):
            for side, samples in tracks.items():
                listener.hear(Sound(0, at / RATE, RATE, samples[None, at : at + 1600]), side)
        listener.close(second, [(second + n / 8, 0.1 * (n % 2)) for n in range(8)])
        if scribe:
            scribe.note(Second(second=second, status=Status.VOICE_ONLY), listener.open_since_s)
            scribe.revised()
            # As live: each batch is done before the next one is due.
            Scribe(settings, Options(), live=False)  # Loads the model.
        spent.append(time.process_time() - started)
    return 1000 * np.array(spent)


def main(data):
    first, second = (np.concatenate([meeting(data, n) for n in numbers]) for numbers in ((3, 6), (9, 5)))
    two = {Side.PARTICIPANT: first, Side.OTHER: second}
    started = time.process_time()
    warm_up()
    print(f"loading: {time.process_time() - started:.2f} s")
    for name, tracks in {
        "the participant's track": {Side.PARTICIPANT: first},
        "one mixed track": {Side.MIXED: first},
        "two tracks, both talking": two,
        "one mixed track, 20 minutes": {Side.MIXED: np.tile(first, 20)},
    }.items():
        spent = cpu_ms(tracks)
        print(f"{name}: {spent.mean():.2f} ms a second, the first {spent[0]:.1f}, at worst {spent.max():.1f}")
    for model in ("tiny", "base"):
        settings = Settings(whisper_model=model)
        Scribe(settings, Options(), live=False)  # Loads the model.
        scribe = Scribe(settings, Options(words=True, keep_transcript=True), live=True)
        spent = cpu_ms(two, scribe, settings).sum() / 1000
        started = time.process_time()
        scribe.finish()
        spent += time.process_time() - started
        words = len(scribe.new_words())
        print(f"words, {model}, two talking at once: {spent / 60:.2f} of a core, {words} words")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
