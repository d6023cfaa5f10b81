"""One WebRTC connection, which feeds one session's meter."""

import asyncio
import json
from collections import deque
from contextlib import suppress
from typing import Any

from aiortc import RTCConfiguration, RTCDataChannel, RTCPeerConnection, RTCRtpReceiver, RTCSessionDescription
from aiortc.exceptions import InvalidStateError

from engagecut.errors import EngagecutError
from engagecut.ingest import hooks, sdp
from engagecut.ingest.clock import TrackClock
from engagecut.ingest.meter import Meter
from engagecut.media.picture import Picture
from engagecut.media.sound import SoundConverter
from engagecut.records import Side, Way
from engagecut.settings import Settings
from engagecut.store.tables.base import new_id

MAX_MESSAGE_CHARS = 2048
_MAX_UNSENT_BYTES = 16_384


class Busy(EngagecutError):
    """This node cannot take another stream now."""


class Peer:
    def __init__(self) -> None:
        self.id = new_id()
        self._connection = RTCPeerConnection(RTCConfiguration(iceServers=[]))
        self._channel: RTCDataChannel | None = None
        self._routes: dict[RTCRtpReceiver, _Route] = {}
        self._packets = deque([(0, 0)], maxlen=5)

    async def answer(self, offer: str, settings: Settings) -> str:
        hooks.use_addresses(
            [hooks.LOOPBACK] if sdp.is_loopback_only(offer) else hooks.media_addresses(settings)
        )
        try:
            await self._connection.setRemoteDescription(
                RTCSessionDescription(sdp.without_candidates(offer), "offer")
            )
            for transceiver in self._connection.getTransceivers():
                if transceiver.receiver.track:
                    hooks.deliver(
                        transceiver.receiver, self._routes.setdefault(transceiver.receiver, _Route())
                    )
            await self._connection.setLocalDescription(await self._connection.createAnswer())
        except Exception as error:  # aiortc's parser raises whatever a bad line happens to cause.
            raise EngagecutError(
                "The offer could not be used. Send a complete WebRTC offer with VP8, H.264 or Opus."
            ) from error
        if "a=candidate" not in self._connection.localDescription.sdp:
            raise Busy("The server has no UDP port for video. Its administrator can run `engagecut doctor`.")
        return sdp.finish_answer(self._connection.localDescription.sdp, settings.media_public_address)

    def feed(self, meter: Meter) -> None:
        voices = [receiver for receiver in self._routes if receiver.track.kind == "audio"]
        # A shared tab's own sound comes first, and then the clinician's microphone.
        two_sided = meter.session.way is Way.TAB and len(voices) == 2
        sides = dict(
            zip(voices, (Side.PARTICIPANT, Side.OTHER) if two_sided else (Side.MIXED,), strict=False)
        )
        for number, (receiver, route) in enumerate(self._routes.items()):
            if receiver.track.kind == "video":
                route.feed(meter)
            elif receiver in sides and meter.hears:
                route.feed(meter, sides[receiver], number)

        @self._connection.on("datachannel")
        def listen(channel: RTCDataChannel) -> None:
            self._channel = channel
            channel.on("message", lambda text: _pass_on(text, meter))

    def tell(self, message: dict[str, Any]) -> None:
        channel = self._channel
        if channel and channel.readyState == "open" and channel.bufferedAmount < _MAX_UNSENT_BYTES:
            with suppress(InvalidStateError):  # It closed a moment ago.
                channel.send(json.dumps(message))

    async def packet_loss(self) -> float | None:
        """The share of packets lost over the last four calls."""
        reports = [await receiver.getStats() for receiver in self._routes]
        inbound = [stats for report in reports for stats in report.values() if stats.type == "inbound-rtp"]
        self._packets.append((sum(s.packetsLost for s in inbound), sum(s.packetsReceived for s in inbound)))
        before, now = self._packets[0], self._packets[-1]
        lost, received = max(0, now[0] - before[0]), now[1] - before[1]
        return lost / (lost + received) if received > 0 else None

    async def close(self, last_state: str | None = None) -> None:
        """`last_state` tells the page why, so that it does not reconnect."""
        if last_state:
            self.tell({"state": last_state})
            await asyncio.sleep(0.2)
        await self._connection.close()


def _pass_on(text: str | bytes, meter: Meter) -> None:
    with suppress(ValueError, RecursionError):
        if len(text) <= MAX_MESSAGE_CHARS and isinstance(message := json.loads(text), dict):
            meter.receive(message)


class _Route:
    """Takes one track's frames to the meter, and discards them until it is given one."""

    def __init__(self) -> None:
        self._meter: Meter | None = None
        self._clock = TrackClock()

    def feed(self, meter: Meter, side: Side | None = None, track: int = 0) -> None:
        self._side, self._converter = side, SoundConverter(track, "mono", block_s=None)
        self._meter = meter

    def take(self, frame: Any) -> None:
        if (meter := self._meter) is None:
            return
        if self._side is None:
            meter.see(Picture(frame, self._clock.place(frame.time, meter.arrival_s())))
            return
        # A packet leaves when its last sample has been recorded.
        started_s = meter.arrival_s() - frame.samples / frame.sample_rate
        for sound in self._converter.convert(frame, self._clock.place(frame.time, started_s)):
            meter.hear(sound, self._side)

    def shed(self) -> None:
        if self._meter and self._side is None:
            self._meter.shed(self._meter.arrival_s())
