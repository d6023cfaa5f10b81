from hypothesis import given, settings
from hypothesis import strategies as st

from engagecut.editors.trim import propose_trim
from tests.audience.made import dip, footage


def trimmed(measured, start=400, end=600, spared=()):
    trim = propose_trim(measured, dip(start, end), "", spared)
    return trim and (trim.start_frame, trim.end_frame)


def test_it_stays_at_the_dip_without_a_reason_to_move():
    assert trimmed(footage(cuts=(200, 800))) == (400, 600)


def test_it_snaps_to_shot_boundaries():
    assert trimmed(footage(cuts=(375, 590))) == (375, 590)


def test_a_shot_boundary_inside_a_word_gives_way_to_a_pause():
    start, end = trimmed(footage(cuts=(395,), words=[range(300, 420), range(430, 580), range(590, 700)]))
    assert 420 < start < 430 and 580 < end < 590


def test_it_goes_around_what_is_spared():
    assert trimmed(footage(cuts=(420,)), spared=[range(380, 450), range(590, 700)]) == (450, 590)
    assert trimmed(footage(), spared=[range(390, 595)]) is None


def test_speech_without_any_pause_is_flagged():
    assert "listen to the join" in propose_trim(footage(words=[range(1000)]), dip(400, 600), "", ()).action


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(4, 60), st.integers(4, 12)), min_size=8, max_size=20),
    st.sets(st.integers(1, 999), max_size=12),
    st.integers(100, 600),
    st.integers(75, 300),
)
def test_it_cuts_no_word_and_no_peak(lengths, cuts, start, length):
    words, at = [], 0
    for spoken, pause in lengths * 16:
        words.append(range(at, at + spoken))
        at += spoken + pause
    peak = range(start - 100, start - 70)
    first, last = trimmed(footage(sorted(cuts), words), start, start + length, [peak])
    assert not any(word.start < cut < word.stop for word in words for cut in (first, last) if cut < 1000)
    assert peak.stop <= first < start + length / 2 < last
    assert abs(first - start) <= 125 and abs(last - start - length) <= 125
