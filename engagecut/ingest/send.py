"""A WHIP client that plays a file at its own pace, as a participant's browser would send its camera."""

import asyncio
import json
import re
import socket
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import httpx
import numpy as np
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.mediastreams import MediaStreamError

from engagecut.errors import EngagecutError
from engagecut.ingest import hooks
from engagecut.media.probe import MediaInfo, probe
from engagecut.media.reader import read_frames
from engagecut.media.soundtrack import SoundCursor, SoundFormat
from engagecut.progress import Progress, silent

MAX_SIDE = 960
MAX_FPS = 30
CONNECT_TIMEOUT_S = 15
_SOUND_RATE = 48_000
_CLOCK = 90_000


async def send_file(
    path: Path, link: str, progress: Progress = silent, show_terms: Callable[[str], None] = print
) -> float:
    """Returns how many seconds were sent."""
    info = probe(path)
    sources: dict[str, Iterator[Any]] = {"video": _pictures(info)} if info.video else {}
    if info.audio:
        sources["audio"] = _sounds(info)
    tracks = [PacedTrack(kind, frames) for kind, frames in sources.items()]
    async with joined(link, tracks, show_terms) as connection:
        while any(track.readyState == "live" for track in tracks):
            sent_s = max(track.sent_s for track in tracks)
            if connection.connectionState != "connected":
                raise EngagecutError(
                    f"The connection closed after {sent_s:.0f} s. The session or the server has stopped."
                )
            progress(sent_s / info.duration_s, "Sending")
            await asyncio.sleep(0.2)
        await asyncio.sleep(0.2)  # The last packets are still on their way.
    return max(track.sent_s for track in tracks)


@asynccontextmanager
async def joined(
    link: str, tracks: Sequence[MediaStreamTrack], show_terms: Callable[[str], None]
) -> AsyncIterator[RTCPeerConnection]:
    """Agrees to the session's terms, and sends these tracks for the length of the block."""
    parts = re.fullmatch(r"(https?://[^/\s]+)/join/([\w.-]+)/?", link.strip())
    if parts is None:
        raise EngagecutError("That is not a join link. Copy it from the session's page: it has /join/ in it.")
    origin, token = parts.groups()
    connection = RTCPeerConnection(RTCConfiguration(iceServers=[]))
    async with httpx.AsyncClient(
        base_url=origin, headers={"Authorization": f"Bearer {token}"}, timeout=30
    ) as http:
        terms = (await _ask(http, "GET", f"/join/{token}/consent")).json()
        show_terms("\n".join(terms["paragraphs"]))
        await _ask(http, "POST", f"/join/{token}/consent", json={"version": terms["version"]})
        local = socket.getaddrinfo(http.base_url.host, None)[0][4][0] in (hooks.LOOPBACK, "::1")
        hooks.use_addresses([hooks.LOOPBACK] if local else hooks.machine_addresses())
        location = None
        try:
            for track in tracks:
                connection.addTransceiver(track, "sendonly")
            await connection.setLocalDescription(await connection.createOffer())
            offer = connection.localDescription.sdp
            answer = await _ask(
                http, "POST", "/whip", content=offer, headers={"Content-Type": "application/sdp"}
            )
            location = answer.headers["Location"]
            await connection.setRemoteDescription(RTCSessionDescription(answer.text, "answer"))
            await _connected(connection)
            yield connection
        finally:
            if location:
                with suppress(httpx.HTTPError):
                    await http.delete(location)
            await connection.close()


class PacedTrack(MediaStreamTrack):
    """Hands out frames or packets when their own times come."""

    def __init__(self, kind: str, frames: Iterator[Any], decoding: bool = True) -> None:
        """`decoding` says that the next frame takes time, and must not hold up the event loop."""
        super().__init__()
        self.kind, self._frames, self.sent_s = kind, frames, 0.0
        self._decoding = decoding
        self._began: float | None = None

    async def recv(self) -> Any:
        frame = (
            await asyncio.to_thread(next, self._frames, None) if self._decoding else next(self._frames, None)
        )
        if frame is None:
            self.stop()
            raise MediaStreamError
        self._began = self._began or time.monotonic()
        self.sent_s = float(frame.pts * frame.time_base)
        await asyncio.sleep(self._began + self.sent_s - time.monotonic())
        return frame


async def _ask(http: httpx.AsyncClient, method: str, path: str, **options: Any) -> httpx.Response:
    try:
        response = await http.request(method, path, **options)
    except httpx.HTTPError as error:
        raise EngagecutError(
            f"Could not reach {http.base_url}: {error}. Check the link, and that the server is running."
        ) from None
    if not response.is_success:
        detail = f"{http.base_url} answered {response.status_code}. Check that the link is from engagecut."
        with suppress(json.JSONDecodeError, KeyError, TypeError):
            detail = response.json()["detail"]
        raise EngagecutError(detail)
    return response


async def _connected(connection: RTCPeerConnection) -> None:
    deadline = time.monotonic() + CONNECT_TIMEOUT_S
    while connection.connectionState != "connected":
        if connection.connectionState == "failed" or time.monotonic() > deadline:
            raise EngagecutError(
                "The server answers, but WebRTC cannot reach it. Check that UDP is not blocked."
            )
        await asyncio.sleep(0.02)


def _pictures(info: MediaInfo) -> Iterator[av.VideoFrame]:
    video = info.require_video()
    scale = min(1.0, MAX_SIDE / max(video.width, video.height))
    width, height = (max(2, 2 * round(side * scale / 2)) for side in (video.width, video.height))
    step = max(1, round(video.rate / MAX_FPS))
    for picture in read_frames(info):
        if picture.index % step == 0:
            # A copy, because a held frame comes again and the encoder reads its time later.
            frame = av.VideoFrame.from_ndarray(picture.upright(width, height).to_ndarray(), "yuv420p")
            frame.pts, frame.time_base = round(picture.time_s * _CLOCK), Fraction(1, _CLOCK)
            yield frame


def _sounds(info: MediaInfo) -> Iterator[av.AudioFrame]:
    """Every track, mixed, in packets of 20 ms."""
    cursors = [SoundCursor(info, track, SoundFormat(_SOUND_RATE, 1)) for track in range(len(info.audio))]
    packet = _SOUND_RATE // 50
    for position in range(0, round(info.duration_s * _SOUND_RATE), packet):
        mixed = np.mean([cursor.read(position, packet) for cursor in cursors], axis=0)
        frame = av.AudioFrame.from_ndarray((mixed.clip(-1, 1) * 32767).astype(np.int16), "s16", "mono")
        frame.sample_rate, frame.pts, frame.time_base = _SOUND_RATE, position, Fraction(1, _SOUND_RATE)
        yield frame
