"""The WHIP endpoint as a sender meets it."""

import asyncio
import re
import time

import httpx
import numpy as np
import pytest
from aiortc import RTCPeerConnection, RTCRtpSender

import engagecut as package
from engagecut.accounts.links import make_link
from engagecut.ingest import send
from engagecut.media.probe import probe
from engagecut.records import Way
from tests.live.calls import Call, make_offer
from tests.media.recordings import ffmpeg
from tests.support.browser import face_frames
from tests.support.media import write_video
from tests.support.server import Server, engagecut, wait_for


@pytest.fixture(scope="module")
def offer():
    return make_offer()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Three seconds of a face, then two of the empty window beside it."""
    frames = face_frames()
    empty = [frame[:, 260:].repeat(4, axis=1)[:, :352] for frame in frames[:30]]
    return write_video(tmp_path_factory.mktemp("clip") / "call.mp4", frames[:45] + empty, 15)


def post(call, body, **headers):
    return httpx.post(f"{call.server.url}/whip", content=body, headers=call.headers | headers, timeout=60)


def test_an_offer_gets_an_answer_and_a_place_to_delete(server, offer):
    call = Call(server, consent=True)
    created = post(call, offer)
    assert (created.status_code, created.headers["content-type"]) == (201, "application/sdp")
    assert all(codec in created.text for codec in ("VP8/", "H264/", "opus/"))
    assert set(re.findall(r"udp \d+ (\S+)", created.text)) == {"127.0.0.1"}
    location = server.url + created.headers["location"]
    assert httpx.delete(location).status_code == 401
    assert httpx.delete(location, headers=Call(server, consent=True).headers).status_code == 404
    assert httpx.delete(location, headers=call.headers).status_code == 200
    assert httpx.delete(location, headers=call.headers).status_code == 404
    assert call.session().ended_at is None


def test_bad_requests_get_one_message_each(server, offer):
    call = Call(server, consent=True)
    with server.db.begin() as connection:
        for_watching = make_link(connection, server.settings, "watch", call.id)
    refusals = {
        "no consent": (post(Call(server), offer), 403),
        "wrong token": (post(call, offer, Authorization="Bearer wrong"), 401),
        "other purpose": (post(call, offer, Authorization=f"Bearer {for_watching}"), 401),
        "other type": (post(call, offer, **{"Content-Type": "text/plain"}), 415),
        "not SDP": (post(call, b"\xff\x00hello"), 400),
        "half an offer": (post(call, "v=0\r\nm=video 9\r\n"), 400),
        "no fingerprint": (post(call, re.sub(r"a=fingerprint.*\n", "", offer)), 400),
        "unknown codecs": (post(call, re.sub(r"VP8|H264", "XYZ", offer)), 400),
        "many tracks": (post(call, offer + "m=video 9\r\n" * 3), 400),
        "oversized": (post(call, offer + "a=x\r\n" * 20_000), 413),
    }
    assert {name: got.status_code for name, (got, _) in refusals.items()} == {
        name: status for name, (_, status) in refusals.items()
    }
    assert all(got.json()["detail"].endswith(".") for got, _ in refusals.values())
    assert call.session().connection_id is None
    assert "Traceback" not in server.log


def test_a_withdrawal_closes_the_link(server, offer):
    call = Call(server, consent=True)
    assert httpx.post(f"{call.link}/withdraw").status_code == 204
    assert post(call, offer).status_code == 410
    assert httpx.get(call.link).status_code == 410


def test_consent_is_for_the_text_that_was_shown_and_a_tab_needs_the_clinician(server):
    call = Call(server)
    assert httpx.post(f"{call.link}/consent", json={"version": "older"}).status_code == 409
    tab = Call(server, Way.TAB)
    version = httpx.get(f"{tab.link}/consent").json()["version"]
    assert httpx.post(f"{tab.link}/consent", json={"version": version}).status_code == 400


def test_a_sent_file_scores_as_the_file_does(server, clip):
    call = Call(server)
    result = engagecut("send", clip, "--to", call.link)
    assert result.returncode == 0, result.stderr
    wait_for(lambda: len(call.seconds()) >= 5)
    live, from_file = call.seconds(), package.analyze(clip)
    assert [second.second for second in live] == [0, 1, 2, 3, 4]
    assert [live[n].status for n in (0, 1, 2, 4)] == ["ok", "ok", "ok", "no_face"]
    assert live[4].score is None
    differences = [abs(live[n].score - from_file.score[n]) for n in range(3)]
    assert sum(differences) / 3 < 0.05


def test_send_mixes_every_sound_track(tmp_path):
    tone = np.sin(np.arange(16_000) / 5) / 2
    one = write_video(tmp_path / "one.mp4", face_frames()[:15], 15, tone)
    ffmpeg("-i", one, *["-map", "0:a", "-map", "0:a", "-filter:a:0", "volume=0"], tmp_path / "two.mov")
    sent = np.hstack([frame.to_ndarray() for frame in send._sounds(probe(tmp_path / "two.mov"))])
    assert sent.size == pytest.approx(48_000, abs=5000)
    assert sent.std() / 32767 == pytest.approx(tone.std() / 2, rel=0.2)


def test_h264_is_measured(server, clip, monkeypatch):
    add = RTCPeerConnection.addTransceiver

    def add_h264(connection, *arguments):
        codecs = [c for c in RTCRtpSender.getCapabilities("video").codecs if c.mimeType == "video/H264"]
        add(connection, *arguments).setCodecPreferences(codecs)

    async def play():
        async with send.joined(
            call.link, [send.PacedTrack("video", send._pictures(probe(clip)))], print
        ) as link:
            assert "VP8" not in link.remoteDescription.sdp
            await asyncio.to_thread(call.wait)

    monkeypatch.setattr(RTCPeerConnection, "addTransceiver", add_h264)
    call = Call(server)
    asyncio.run(play())
    assert call.seconds()[0].cues["link_fps"] > 5


def test_send_and_serve_name_what_is_wrong(server, clip):
    failures = {
        "not a join link": engagecut("send", clip, "--to", server.url),
        "wrong or has expired": engagecut("send", clip, "--to", f"{server.url}/join/wrong"),
        "choose another with --port": engagecut("serve", "--port", server.settings.port),
    }
    for cause, result in failures.items():
        assert result.returncode == 1
        assert cause in result.stderr
        assert "Traceback" not in result.stderr


def test_a_full_node_refuses_and_keeps_to_its_ports_and_its_links_expire(tmp_path, offer):
    settings = {
        "max_streams": 1,
        "media_ports": "41000-41003",
        "link_hours": 3 / 3600,
        "metrics_token": "sesame",
    }
    with Server(tmp_path / "data", ("role", "ingest"), **settings) as node:
        first, second = Call(node, consent=True), Call(node, consent=True)
        answer = post(first, offer)
        assert {int(port) for port in re.findall(r"(\d+) typ host", answer.text)} <= set(range(41000, 41004))
        refused = post(second, offer)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "10")
        assert post(first, offer).status_code == 201  # A reconnection needs no new place.

        assert httpx.get(f"{node.url}/metrics").status_code == 401
        metrics = httpx.get(f"{node.url}/metrics", headers={"Authorization": "Bearer sesame"}).text
        assert "engagecut_streams 1.0" in metrics
        assert "engagecut_streams_refused_total 1.0" in metrics

        time.sleep(max(0, second.session().created_at + 4.1 - time.time()))
        assert post(second, offer).status_code == 401
