import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio.opentime import RationalTime

from engagecut.media.timecode import Clock
from tests.cut.numbered import NTSC, NTSC_60, NTSC_FILM, PAL

KINDS = [(NTSC_FILM, False), (PAL, False), (NTSC, False), (NTSC, True), (NTSC_60, False), (NTSC_60, True)]


@given(st.sampled_from(KINDS), st.integers(0, 1439), st.integers(-70, 70))
def test_labels_agree_with_opentimelineio_and_read_back(kind, minute, offset):
    rate, drop = kind
    frame = max(0, round(minute * 60 * (rate if drop else round(rate))) + offset)
    label = Clock(rate, drop=drop).timecode(frame)
    assert label == RationalTime(frame, float(rate)).to_timecode(float(rate), drop)
    assert Clock.starting_at(label, rate) == Clock(rate, frame, drop)


def test_drop_frame_skips_labels_in_each_minute_but_the_tenth():
    assert Clock.starting_at("00:00:59;29", NTSC).timecode(1) == "00:01:00;02"
    assert Clock.starting_at("00:09:59;29", NTSC).timecode(1) == "00:10:00;00"
    assert Clock.starting_at("00:00:59;59", NTSC_60).timecode(1) == "00:01:00;04"
    assert Clock.starting_at("23:59:59:24", PAL).timecode(1) == "00:00:00:00"


@pytest.mark.parametrize("text", [None, "", "noon", "1:2:3"])
def test_what_is_no_timecode_starts_at_zero(text):
    assert Clock.starting_at(text, PAL) == Clock(PAL)
