"""How well voice and words are heard, on real recordings.

python -m benchmarks.voice_accuracy DATA [speech] [pitch] [lips] [words]

DATA holds `meeting_speech` (AMI excerpts with an RTTM file) and `videos` (GRID clips, films).
"""

import math
import re
import sys
from pathlib import Path

import numpy as np

from engagecut.media.probe import probe
from engagecut.media.reader import Reader, read_sound
from engagecut.media.sound import Sound
from engagecut.models.estimator import Estimator, Models
from engagecut.models.voice.listener import Listener
from engagecut.models.voice.track import Track
from engagecut.models.voice.vad import FRAME_S
from engagecut.models.words.scribe import Scribe
from engagecut.records import Options, Side
from engagecut.settings import Settings

RATE = 16000
# No speaker is in two groups. The thresholds were chosen on the first two.
GROUPS = ((0, 1, 2, 3), (6, 9), (4,), (5,), (7, 8))


def sound_of(path):
    return np.concatenate([sound.samples.mean(axis=0) for sound in read_sound(probe(path))])


def meeting(data, number):
    return sound_of(data / f"meeting_speech/trn{number:02}.wav")


def heard(samples):
    track = Track()
    track.add(Sound(0, 0, RATE, samples[None]))
    return [track.close(second) for second in range(len(samples) // RATE)]


def interval(counts, statistic):
    """The statistic of the summed counts, with a 95% interval from resampling their rows."""
    counts = np.array(counts, float)
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    low, high = np.nanpercentile([statistic(*counts[draw].sum(axis=0)) for draw in draws], [2.5, 97.5])
    return f"{statistic(*counts.sum(axis=0)):.3f} ({low:.3f} to {high:.3f})"


def speech(data):
    """A second is speech where half of it is."""
    truth = np.zeros((10, 30_000), bool)
    for line in next(data.glob("meeting_speech/*.rttm")).read_text(encoding="utf-8").splitlines():
        _, name, _, start_s, length_s, *_ = line.split()
        truth[int(name[3:]), round(float(start_s) * 1000) :][: round(float(length_s) * 1000)] = True
    truth = truth.reshape(10, 30, 1000).mean(axis=2) >= 0.5
    seconds = [heard(meeting(data, number)) for number in range(10)]
    for name, share in (
        ("ours", lambda second: second.share(second.speech)),
        ("Silero at 0.5", lambda second: (second.probabilities >= 0.5).mean()),
    ):
        found = np.array([[share(second) >= 0.5 for second in each] for each in seconds])
        counts = np.stack([(found & truth).sum(axis=1), found.sum(axis=1) + truth.sum(axis=1)], axis=1)
        by_group = [counts[list(group)].sum(axis=0) for group in GROUPS]
        f1 = [interval(rows, lambda hits, both: 2 * hits / both) for rows in (by_group[2:], by_group)]
        print(f"speech F1, {name}: held-out speakers {f1[0]}, all {f1[1]}")


def pitch(data):
    """Against librosa: pYIN is the reference, and its plain YIN the baseline."""
    import librosa

    counts = []
    for path in sorted(data.glob("videos/grid/*.mpg")):
        samples = sound_of(path)
        ours = 2 ** (np.concatenate([second.pitch_st for second in heard(samples)]) / 12)
        frames = {"fmin": 65, "fmax": 500, "sr": RATE, "frame_length": 1024, "hop_length": 256}
        ours_at = np.round(((np.arange(len(ours)) + 0.5) * FRAME_S) * RATE / 256).astype(int)
        reference, plain = (
            librosa.pyin(samples, **frames)[0][ours_at],
            librosa.yin(samples, **frames)[ours_at],
        )
        both = ~np.isnan(ours + reference)
        near = [(np.abs(12 * np.log2(each / reference))[both] < 1).sum() for each in (ours, plain)]
        counts.append([*near, both.sum()])
    print("pitch within a semitone of pYIN: ours", interval(counts, lambda ours, _, n: ours / n), end=", ")
    print("librosa's YIN", interval(counts, lambda _, plain, n: plain / n))


def lips(data):
    """The whole estimator, with each face given its own voice or someone else's."""
    models, grid = Models(Settings(), 1), sorted(data.glob("videos/grid/*.mpg"))
    voices = [meeting(data, number) for number in (3, 5, 6, 9)]
    quiet = ["proctoring/center_focus.mp4", "pyfeat/WolfgangLanger_Pexels.mp4", "pyfeat/single_face.mp4"]

    def attribute(face, samples):
        estimator, info = Estimator(models, Options()), probe(face)
        estimator.hear(Sound(0, 0, RATE, samples[None]), Side.MIXED)
        seconds = []
        for picture in Reader(info, tracks=()):
            if picture.time_s >= len(seconds) + 1:
                seconds.append(estimator.close(len(seconds)))
            if estimator.wants(picture.time_s):
                estimator.see(picture)
        seconds.append(estimator.close(len(seconds)))
        return [
            sum(getattr(s, name) or 0 for s in seconds) for name in ("own_speech", "other_speech", "speech")
        ]

    for name, pairs in {
        "their own voice": [(face, sound_of(face)) for face in grid],
        "another voice, listening": [
            (data / "videos" / face, voice) for face in quiet for voice in voices[:2]
        ],
        "another voice, both talking": [(face, voices[n % 4][5 * RATE :]) for n, face in enumerate(grid)],
    }.items():
        counts = [attribute(*pair) for pair in pairs]
        print(
            f"speech taken as the face's, with {name}:", interval(counts, lambda own, _, n: own / n), end=", "
        )
        print("as another's", interval(counts, lambda _, other, n: other / n))


def transcribe(samples, model="base"):
    scribe = Scribe(Settings(whisper_model=model), Options(words=True), live=False)
    listener = Listener(on_utterance=scribe.take)
    listener.hear(Sound(0, 0, RATE, samples[None]), Side.PARTICIPANT)
    for second in range(math.ceil(len(samples) / RATE)):
        listener.close(second)
    listener.flush()
    scribe.finish()
    return scribe.new_words()


def words(data):
    wordless = {
        "film music and effects": sound_of(data / "videos/edited/big_buck_bunny_480p_30s.mp4"),
        "a quiet room": sound_of(data / "videos/proctoring/center_left_center.mp4"),
        "silence": np.zeros(30 * RATE, np.float32),
    }
    for name, samples in wordless.items():
        print(f"words on {len(samples) // RATE} s of {name}:", len(transcribe(samples)))
    aligned = [line.split() for line in (data / "videos/grid/swwp2s.align").read_text().splitlines()]
    starts_s = {word: int(start) / 25_000 for start, _, word in aligned}
    said = transcribe(sound_of(data / "videos/grid/id2_vcd_swwp2s.mpg"))
    plain = {re.sub(r"\W", "", word.text.lower()): word.start_s for word in said}
    print(
        "word starts off by (s):", {w: round(s - starts_s[w], 2) for w, s in plain.items() if w in starts_s}
    )


if __name__ == "__main__":
    for part in sys.argv[2:] or ("speech", "pitch", "lips", "words"):
        globals()[part](Path(sys.argv[1]))
