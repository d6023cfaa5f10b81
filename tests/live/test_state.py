"""What the live page says, from simulated seconds."""

import pytest

from engagecut.records import Scored, Second, Status
from engagecut.reports.live import cue_lines, live_state
from engagecut.store.sessions import find_sessions
from engagecut.store.tables.base import new_id
from engagecut.streaming.bus import EmbeddedBus
from tests.cluster.simulated import add_sessions

STEADY = {"status": Status.OK, "score": 0.88, "cues": {"link_fps": 15, "turn_deg": 1}}
LOW = STEADY | {"score": 0.3, "reasons": ("head_down",)}


@pytest.fixture
def state_after(db):
    def state(seconds, silent_s=0):
        add_sessions(db, [key := new_id()], started_at=1000)
        events = [
            Scored(session_id=key, ended_at=1, second=Second(second=n, **s)) for n, s in enumerate(seconds)
        ]
        EmbeddedBus(db).publish(events)
        with db.connect() as connection:
            session = find_sessions(connection, [key])[key]
            return live_state(connection, session, 1000.5 + len(seconds) + silent_s, window_s=60)

    return state


def test_only_a_sustained_drop_gets_a_notice_and_it_goes_again(state_after):
    assert state_after([STEADY] * 20 + [LOW] * 6).notice is None
    sustained = state_after([STEADY] * 20 + [LOW] * 12)
    assert sustained.notice == "Lower for 12 s: head lowered"
    assert cue_lines(sustained.latest) == {"Head": "lowered"}
    assert state_after([STEADY] * 20 + [LOW] * 12 + [STEADY] * 4).notice is None


def test_a_frozen_or_lost_link_reads_as_that_and_has_no_score(state_after):
    states = [
        state_after([STEADY, {"status": Status.FROZEN, "cues": {"link_fps": 15}}]),
        state_after([STEADY, {"status": Status.FROZEN, "cues": {"link_fps": 0}}]),
        state_after([STEADY] * 20 + [LOW] * 12, silent_s=10),
    ]
    assert [state.status for state in states] == ["Picture frozen", "Link lost", "Link lost"]
    assert {(state.score, state.notice) for state in states} == {(None, None)}


def test_a_long_call_shows_its_last_window_and_its_link(state_after):
    state = state_after([STEADY | {"cues": {"link_fps": 7, "link_loss": 0.05}}] * 500)
    assert state.scores == [(second, "ok", 0.88) for second in range(440, 500)]
    assert state.link == "Fair: 7 pictures a second, 5% of packets lost"
