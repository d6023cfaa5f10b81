from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from engagecut.records import Second, Status
from engagecut.streaming.moments import MomentFinder, find_moments


def session(*stretches):
    """Each stretch is a length, a score or a status, and its reasons."""
    seconds = []
    for length, value, *reasons in stretches:
        for _ in range(length):
            fields = {"status": value} if isinstance(value, Status) else {"status": Status.OK, "score": value}
            seconds.append(Second(second=len(seconds), reasons=tuple(reasons), **fields))
    return seconds


def spans(seconds):
    return [(moment.kind, moment.start_second, moment.end_second) for moment in find_moments(seconds)]


def test_a_sustained_drop_names_its_reasons_and_a_glance_is_none():
    seconds = session((20, 0.8), (2, 0.2), (9, 0.8), (72, 0.3, "head_down", "smiling", "gaze_away"), (9, 0.8))
    (drop,) = find_moments(seconds)
    assert (drop.start_second, drop.end_second, drop.mean_score) == (31, 103, 0.3)
    assert drop.reasons == ("head_down", "gaze_away")


def test_a_score_that_wavers_around_the_line_is_one_drop():
    seconds = session((20, 0.8), (4, 0.5), *[(4, 0.62), (1, 0.58), (2, 0.9), (1, 0.5)] * 5, (9, 0.8))
    assert spans(seconds) == [("drop", 20, 64)]


def test_five_minutes_on_a_phone_do_not_become_the_level():
    assert spans(session((15, 0.85), (300, 0.5), (20, 0.85))) == [("drop", 15, 315)]


def test_a_frozen_link_is_no_moment_and_leaving_is_an_absence():
    seconds = session((15, 0.8), (30, Status.FROZEN), (5, 0.8), (5, 0.2), (8, Status.NO_FACE), (5, 0.8))
    assert spans(seconds) == [("drop", 50, 55), ("absence", 55, 63)]


def test_a_peak_keeps_only_what_lifted_it_and_calming_down_is_no_drop():
    (peak,) = find_moments(session((30, 0.72), (6, 0.98, "nodding", "restless"), (30, 0.7)))
    assert (peak.kind, peak.start_second, peak.end_second, peak.reasons) == ("peak", 30, 36, ("nodding",))
    assert spans(session((60, 0.98), (60, 0.7))) == []


def test_seconds_that_never_arrived_end_a_moment():
    seconds = session((10, 0.8), (30, 0.2))
    assert spans(seconds[:15] + seconds[30:]) == [("drop", 10, 15), ("drop", 30, 40)]


values = st.one_of(st.floats(0, 1), st.sampled_from([Status.NO_FACE, Status.FROZEN]))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 6), values, st.sampled_from(["yawn", "nodding"])), max_size=30))
def test_a_stored_finder_agrees_with_the_batch_and_never_takes_a_moment_back(stretches):
    seconds = session((12, 0.7), *stretches)
    state, found, shown = MomentFinder().model_dump_json(), [], set()
    for second in seconds:
        finder = MomentFinder.model_validate_json(state)
        found += filter(None, [finder.add(second), finder.add(second)])
        if finder.current:
            shown.add((finder.current.kind, finder.current.start_second))
        state = finder.model_dump_json()
    found += filter(None, [finder.current])
    assert found == find_moments(reversed(seconds))
    assert shown == {(moment.kind, moment.start_second) for moment in found}
    assert all(first.end_second <= second.start_second for first, second in pairwise(found))
