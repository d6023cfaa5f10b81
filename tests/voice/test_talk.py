import pytest

from engagecut.models.voice.talk import summarise_talk
from engagecut.records import Second, Status


def call(own, other, length_s):
    """Seconds from each side's (start, end) times."""

    def share(turns, second):
        return sum(max(0, min(end, second + 1) - max(start, second)) for start, end in turns)

    return [
        Second(
            second=n,
            status=Status.OK,
            own_speech=share(own, n),
            other_speech=share(other, n),
            speech=min(share(own + other, n), 1),
        )
        for n in range(length_s)
    ]


def test_turns_responses_and_silences_of_a_scripted_call():
    murmur = (2.2, 2.6)
    talk = summarise_talk(call([murmur, (6.5, 10), (22.7, 25)], [(0, 5.3), (18, 22.3)], 26))
    assert (talk.own_turns, talk.other_turns) == (2, 2)
    assert talk.response_times_s == pytest.approx((1.2, 0.4))
    assert talk.talk_share == pytest.approx(6.2 / 15.8)
    assert talk.silences == ((10, 18),)


def test_an_outage_is_neither_a_silence_nor_a_slow_response():
    seconds = call([(20, 23)], [(0, 3)], 24)
    seconds[4:19] = [Second(second=n, status=Status.FROZEN) for n in range(4, 19)]
    talk = summarise_talk(seconds)
    assert (talk.silences, talk.response_times_s, talk.own_turns) == ((), (), 1)


def test_speaking_up_after_a_long_shared_silence_is_no_response():
    talk = summarise_talk(call([(60, 63)], [(0, 3)], 63))
    assert (talk.silences, talk.response_times_s, talk.own_turns) == (((3, 60),), (), 1)


def test_speech_of_unknown_speakers_gives_no_share():
    talk = summarise_talk([Second(second=n, status=Status.OK, speech=1) for n in range(9)])
    assert (talk.speech_s, talk.attributed, talk.talk_share, talk.own_turns) == (9, 0, None, None)
    assert summarise_talk([Second(second=0, status=Status.OK)]) is None
