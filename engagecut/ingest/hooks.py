"""Every place where we reach into aiortc and aioice, which have no public API for these.

Both are pinned, and the tests in tests/live show that each hook still takes effect.
"""

import asyncio
import queue
import random
import threading
from collections.abc import Sequence
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, Protocol

import aioice.ice
import av
from aiortc import RTCRtpReceiver, rtcrtpreceiver
from aiortc.jitterbuffer import JitterFrame
from aiortc.rtp import RtpPacket
from aiortc.utils import uint16_gt

from engagecut.settings import Settings

MAX_PIXELS = 3840 * 2160
MAX_BACKLOG_FRAMES = 45
# FFmpeg's own VP8 decoder is faster than libvpx, which aiortc takes.
_DECODERS = {"vp8": "vp8", "h264": "h264", "opus": "libopus"}

LOOPBACK = "127.0.0.1"
_machine_addresses = aioice.ice.get_host_addresses
_addresses: ContextVar[Sequence[str] | None] = ContextVar("addresses", default=None)
_aiortc_decoder_worker = rtcrtpreceiver.decoder_worker


class FrameSink(Protocol):
    """Called on the track's decoder thread."""

    def take(self, frame: Any) -> None: ...

    def shed(self) -> None:
        """A frame was dropped undecoded, because decoding had fallen behind."""


def machine_addresses() -> list[str]:
    """A browser does not use loopback for WebRTC, even towards its own computer."""
    return [*_machine_addresses(use_ipv4=True, use_ipv6=True), LOOPBACK]


def media_addresses(settings: Settings) -> list[str]:
    return (
        settings.media_addresses.replace(" ", "").split(",")
        if settings.media_addresses
        else machine_addresses()
    )


def use_addresses(addresses: Sequence[str]) -> None:
    """Connections that the current task sets up listen on these alone."""
    _addresses.set(addresses)


def use_ports(ports: range) -> None:
    """WebRTC on the running loop listens within this range."""
    loop = asyncio.get_running_loop()
    create = loop.create_datagram_endpoint

    async def create_in_range(factory: Any, local_addr: tuple[str, int]) -> Any:
        for port in random.sample(ports, len(ports)):
            try:
                return await create(factory, local_addr=(local_addr[0], port))
            except OSError:
                continue
        raise OSError("no free port in the range")

    loop.create_datagram_endpoint = create_in_range  # type: ignore[method-assign, assignment]


def deliver(receiver: RTCRtpReceiver, sink: FrameSink) -> None:
    """Hands frames over where they are decoded, not through the event loop and an unbounded queue."""
    receiver.track._queue = sink  # type: ignore[attr-defined]
    if receiver.track.kind == "audio":
        receiver._RTCRtpReceiver__jitter_buffer = _Unbuffered()  # type: ignore[attr-defined]


class _Unbuffered:
    """An Opus packet is a whole frame. aiortc's buffer holds four back, and sixteen after a loss."""

    def __init__(self) -> None:
        self._last: int | None = None

    def add(self, packet: RtpPacket, retransmitted: bool = False) -> tuple[bool, list[JitterFrame]]:
        if not packet.payload or (
            self._last is not None and not uint16_gt(packet.sequence_number, self._last)
        ):
            return False, []
        self._last = packet.sequence_number
        return False, [JitterFrame(packet.payload, packet.timestamp)]


def _decoder_worker(
    loop: asyncio.AbstractEventLoop, input_q: queue.Queue[Any], output_q: Any, decode_error: threading.Event
) -> None:
    if isinstance(output_q, asyncio.Queue):
        _aiortc_decoder_worker(loop, input_q, output_q, decode_error)
        return
    decoders: dict[str, Any] = {}
    shedding = False
    while task := input_q.get():
        codec, encoded = task
        if codec.name.lower() not in _DECODERS:
            continue
        fresh_start = codec.name == "opus" or rtcrtpreceiver.is_keyframe(codec, encoded.data)
        shedding = input_q.qsize() > MAX_BACKLOG_FRAMES or (shedding and not fresh_start)
        if shedding:
            output_q.shed()
            if input_q.empty():
                decode_error.set()  # Asks the sender for a key frame.
            continue
        if codec.name not in decoders:
            decoders[codec.name] = _decoder(codec.name.lower())
        packet = av.Packet(encoded.data)
        packet.pts, packet.time_base = encoded.timestamp, Fraction(1, codec.clockRate)
        try:
            frames = decoders[codec.name].decode(packet)
        except av.FFmpegError:
            decode_error.set()
            continue
        for frame in frames:
            output_q.take(frame)


def _decoder(name: str) -> Any:
    decoder: Any = av.CodecContext.create(_DECODERS[name], "r")
    decoder.thread_count = 1
    if name == "opus":
        decoder.layout, decoder.sample_rate = "mono", 48_000
    else:
        decoder.options = {"max_pixels": str(MAX_PIXELS)}
    return decoder


def _host_addresses(use_ipv4: bool, use_ipv6: bool) -> list[str]:
    return list(_addresses.get() or _machine_addresses(use_ipv4, use_ipv6))


aioice.ice.get_host_addresses = _host_addresses
rtcrtpreceiver.decoder_worker = _decoder_worker
