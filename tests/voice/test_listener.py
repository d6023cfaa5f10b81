import numpy as np
import pytest

from engagecut.media.sound import Sound
from engagecut.models.voice.cues import PROSODY_CUES, VOICE_CUES, VoiceSecond
from engagecut.models.voice.listener import Listener
from engagecut.models.voice.pitch import pitch_hz
from engagecut.models.voice.vad import FRAME_S, speech_probabilities
from engagecut.records import Side
from tests.voice.speech import RATE, lay, lips, music, play, say

OWN, OTHER, MIXED = Side.PARTICIPANT, Side.OTHER, Side.MIXED


def total(seconds, field):
    return sum(getattr(second, field) or 0 for second in seconds)


def typical(samples, cue, after_s=0):
    seconds = list(play({OWN: samples}))[after_s:]
    return np.median([second.cues[cue] for second in seconds if cue in second.cues])


def test_speech_is_found_where_it_is_and_not_in_music_or_noise():
    noise = np.random.default_rng(0).normal(0, 0.05, 2 * RATE)
    sound = lay(14, (0, music(4)), (4, noise), (7, say()[: 4 * RATE]))
    shares = [second.speech for second in play({MIXED: sound})]
    assert max(shares[:7] + shares[12:]) < 0.2
    assert min(shares[7:11]) > 0.7
    assert len(speech_probabilities(sound)) == int(14 / FRAME_S)


def test_the_size_of_the_pieces_and_the_channels_do_not_matter():
    sound = lay(4, (0.5, say()))
    plain = list(play({OWN: sound}))
    assert list(play({OWN: sound}, block=320)) == plain
    for channels in ([sound, sound], [0 * sound, sound], [sound, -sound]):
        for second, expected in zip(play({OWN: np.array(channels)}), plain, strict=True):
            assert second.speech == expected.speech
            assert second.cues == pytest.approx(expected.cues, abs=0.02)


def test_sound_that_never_came_is_unknown_and_broken_samples_do_no_harm():
    listener = Listener(first_second=5)
    assert listener.close(5) == VoiceSecond()
    listener.hear(Sound(0, 4, RATE, say()[None, :RATE]), OWN)
    assert listener.close(6) == VoiceSecond()
    broken = lay(4, (1, say()))
    broken[100:103] = np.nan, np.inf, 1e30
    seconds = list(play({OWN: broken}))
    assert seconds[2].speech > 0.7
    assert np.isfinite([value for second in seconds for value in second.cues.values()]).all()


@pytest.mark.parametrize("hz", [70, 118, 231, 440])
def test_pitch_of_a_known_tone_even_without_its_fundamental(hz):
    time_s = np.arange(576 * 4) / RATE
    for harmonics in (range(1, 8), range(2, 6)):
        tone = sum(np.sin(2 * np.pi * hz * k * time_s) / k for k in harmonics).astype(np.float32)
        assert pitch_hz(tone.reshape(4, -1)) == pytest.approx(hz, rel=0.015)
    assert np.isnan(pitch_hz(np.random.default_rng(0).normal(size=(9, 576)).astype(np.float32))).all()


def test_each_prosody_cue_follows_its_cause():
    plain = lay(5, (0, say()))
    assert typical(lay(5, (0, say(pitch=90))), "pitch_hz") > 1.3 * typical(plain, "pitch_hz")
    assert typical(plain / 4, "loudness_db") == pytest.approx(typical(plain, "loudness_db") - 12, abs=0.5)
    fast, slow = (typical(lay(5, (0, say(speed=speed))), "syllables_per_s") for speed in (220, 100))
    assert fast > 1.3 * slow
    halting = lay(6, *((1.5 * n, say()[n * RATE :][: RATE * 3 // 4]) for n in range(4)))
    assert typical(halting, "pause_share") > typical(plain, "pause_share") + 0.15


def test_liveliness_is_against_the_speakers_own_voice():
    def after(samples, gain=1):
        return typical(gain * lay(18, (0, say()), (6, say()), (12, samples)), "liveliness", after_s=13)

    assert after(say()) == pytest.approx(0.5, abs=0.1)
    assert after(say(), gain=0.2) == pytest.approx(after(say()), abs=0.05)
    assert after(say(pitch=85)) > 0.7
    assert after(say(pitch=25) / 4) < 0.3


@pytest.mark.parametrize("bleed", [0, 0.15])
def test_two_microphones_give_turns_and_the_other_voice_gives_no_cue(bleed):
    other, own = lay(10, (0, say(voice="en+f3")[: 3 * RATE])), lay(10, (5.5, say()[: 3 * RATE]))
    seconds = list(play({OWN: own + bleed * np.roll(other, 60), OTHER: other + bleed * np.roll(own, 60)}))
    assert total(seconds[:5], "own_speech") < 0.15
    assert total(seconds, "own_speech") == pytest.approx(3, abs=0.4)
    assert total(seconds, "other_speech") == pytest.approx(3, abs=0.4)
    assert not any(cue in second.cues for second in seconds[:5] for cue in PROSODY_CUES)
    assert seconds[4].cues["waiting_s"] == pytest.approx(2, abs=0.3)
    assert seconds[5].cues["response_s"] == pytest.approx(2.5, abs=0.3)
    assert all(second.own_track and set(second.cues) <= set(VOICE_CUES) for second in seconds)


def test_one_voice_equally_on_both_sides_is_nobodys():
    sound = lay(3, (0, say()))
    assert {(s.own_speech, s.own_track) for s in play({OWN: sound, OTHER: sound})} == {(None, False)}


def test_on_a_mixed_track_the_mouth_decides():
    sound = lay(5, (0, say()))
    times_s = np.arange(0, 5, 0.1)
    assert total(play({MIXED: sound}, lips(sound)), "own_speech") > 4
    still = list(play({MIXED: sound}, [(time_s, 0.05) for time_s in times_s]))
    assert total(still, "own_speech") == 0
    assert total(still, "other_speech") > 4
    chewing = [(time_s, 0.04 + 0.04 * np.sin(8 * time_s)) for time_s in times_s]
    for mouth in (chewing, [], lips(sound, per_s=2)):
        for second in play({MIXED: sound}, mouth):
            assert (second.own_speech, second.own_track, set(second.cues)) == (None, False, {"silence_s"})


def test_a_voice_known_as_the_others_is_not_taken_even_when_the_lips_agree():
    theirs, ours = say(voice="en+f3", pitch=80), say()
    sound = lay(24, (0, theirs), (6, theirs[: RATE * 3]), (10, ours), (18, theirs))
    mouth = [(time_s, opening * (time_s > 9.5)) for time_s, opening in lips(sound)]
    seconds = list(play({MIXED: sound}, mouth))
    assert total(seconds[10:17], "own_speech") > 4
    assert total(seconds[18:], "own_speech") < 0.3
