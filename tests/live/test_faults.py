"""Jitter, overload, a failing estimator and a sender that stays away, each scripted."""

import queue
import threading
import time
from types import SimpleNamespace

import av
import pytest

from engagecut.ingest import hooks, hub
from engagecut.ingest import meter as meters
from engagecut.ingest.clock import TrackClock
from engagecut.ingest.meter import MAX_WAITING_PICTURES, Meter
from engagecut.media.picture import Picture
from engagecut.models.estimator import Estimator, Models
from engagecut.records import Box, Way
from engagecut.settings import Settings
from engagecut.store.seconds import read_seconds
from engagecut.store.sessions import find_sessions
from engagecut.store.tables.base import new_id
from engagecut.streaming.bus import EmbeddedBus
from tests.cluster.simulated import add_sessions, count, simulated_second
from tests.support.browser import face_frames
from tests.support.server import wait_for


def test_jitter_moves_no_frame_and_a_lasting_delay_is_followed():
    clock, sent = TrackClock(), [n / 10 for n in range(80)]
    delays = [0.3 if n in (12, 13) else 0.5 if n >= 40 else 0.05 for n in range(80)]
    placed = [clock.place(at, 100 + at + delay) - 100 - at for at, delay in zip(sent, delays, strict=True)]
    assert placed[:40] == pytest.approx([0.05] * 40)
    assert placed[62:] == pytest.approx([0.5] * 18)


def test_a_decoder_that_is_behind_sheds_until_the_next_key_frame():
    encoder = av.CodecContext.create("libvpx", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.gop_size = 176, 144, "yuv420p", 50
    encoder.options = {"deadline": "realtime", "keyint_min": "50"}
    frames = [av.VideoFrame.from_ndarray(pixels, "rgb24") for pixels in face_frames(176, 144)]
    backlog, taken, shed = queue.Queue(), [], []
    for number, packet in enumerate(packet for frame in frames for packet in encoder.encode(frame)):
        codec = SimpleNamespace(name="VP8", mimeType="video/VP8", clockRate=90_000)
        backlog.put((codec, SimpleNamespace(data=bytes(packet), timestamp=number)))
    backlog.put(None)
    sink = SimpleNamespace(take=lambda frame: taken.append(frame.pts), shed=lambda: shed.append(1))
    hooks._decoder_worker(None, backlog, sink, threading.Event())
    assert (len(shed), taken) == (50, list(range(50, 60)))


@pytest.fixture
def start(settings, db):
    started = []

    def start_meter(way=Way.LINK):
        add_sessions(db, [key := new_id()])
        with db.connect() as connection:
            session = find_sessions(connection, [key])[key].model_copy(update={"way": way})
        started.append(Meter(session, Models(settings), settings, db, EmbeddedBus(db), video=True))
        return started[-1]

    yield start_meter
    for meter in started:
        meter.stop()
        meter.join()


def feed(meter, length_s):
    for pixels in face_frames()[: 15 * length_s]:
        meter.see(Picture(av.VideoFrame.from_ndarray(pixels, "rgb24"), meter.arrival_s()))
        time.sleep(1 / 15)


def stored(db, meter, least):
    wait_for(lambda: count(db, "seconds") >= least)
    with db.connect() as connection:
        return read_seconds(connection, meter.session.id)


def test_under_load_pictures_are_shed_and_the_record_says_so(start, db, monkeypatch):
    free, see = threading.Event(), Estimator.see
    monkeypatch.setattr(Estimator, "see", lambda *arguments: free.wait() and see(*arguments))
    meter = start()
    feed(meter, 4)
    assert not meter.behind
    meter.stop()
    free.set()
    meter.join()
    first, second, *_ = stored(db, meter, 2)
    assert meter.behind
    assert first.sampled_fps <= MAX_WAITING_PICTURES + 1 < first.cues["link_fps"]
    assert (second.status, second.score, second.sampled_fps) == ("overloaded", None, 0)


def test_a_failing_estimator_gives_its_session_up_for_a_reconnection(start, monkeypatch, caplog):
    monkeypatch.setattr(Estimator, "see", lambda *_: 1 / 0)
    meter = start()
    assert meter.alive
    meter.see(Picture(av.VideoFrame(64, 64), meter.arrival_s()))
    wait_for(lambda: not meter.alive, 10)
    assert "starts again" in caplog.text


def test_a_shared_tab_scores_nobody_before_the_pick(start, db):
    meter = start(Way.TAB)
    feed(meter, 2)
    (face,), followed = wait_for(lambda: meter.faces[0] and meter.faces)
    assert followed is None
    meter.receive({"follow": Box.model_dump(face)})
    feed(meter, 3)
    seconds = stored(db, meter, 5)
    assert [(second.status, second.cues) for second in seconds[:2]] == [("paused", {})] * 2
    assert "ok" in [second.status for second in seconds[2:]]


def test_a_meter_that_slept_gives_its_session_up_though_media_arrives(start, monkeypatch):
    awake = threading.Event()
    monkeypatch.setattr(Estimator, "see", lambda *_: awake.wait())
    meter = start()
    meter.see(Picture(av.VideoFrame(64, 64), meter.arrival_s()))
    assert meter.alive
    monkeypatch.setattr(meters, "time", SimpleNamespace(time=lambda: time.time() + meters.HOLD_S + 2))
    meter.arrival_s()
    assert not meter.alive
    awake.set()


@pytest.mark.parametrize(("behind", "level", "full"), [(3, 0, False), (4, 4, False), (5, 4, True)])
def test_a_node_with_most_of_its_streams_behind_takes_no_more(db, behind, level, full):
    node = hub.Hub(Settings(max_streams=100), db, EmbeddedBus(db), None)
    for number in range(behind + level):
        node._live[number] = SimpleNamespace(meter=SimpleNamespace(behind=number < behind))
    assert node._is_full() == full


def test_a_call_whose_sender_never_comes_back_ends_with_its_report(settings, db):
    quiet_s = hub.END_AFTER_S[Way.LINK]
    node, gone, resting = hub.Hub(settings, db, bus := EmbeddedBus(db), None), new_id(), new_id()
    for key, silent_s in ((gone, quiet_s + 5), (resting, quiet_s - 60)):
        add_sessions(db, [key], started_at=time.time() - 20 - silent_s)
        bus.publish([simulated_second(key, number) for number in range(20)])
    node._end_abandoned()
    with db.connect() as connection:
        ended = {key for key, one in find_sessions(connection, [gone, resting]).items() if one.ended_at}
    assert (ended, count(db, "summaries"), count(db, "seconds")) == ({gone}, 1, 40)
