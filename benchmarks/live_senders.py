"""Participants for the live benchmarks. They replay packets encoded once, so sending costs little."""

import asyncio
import threading
from contextlib import AsyncExitStack, contextmanager
from fractions import Fraction
from itertools import count

import av
import numpy as np

from engagecut.errors import EngagecutError
from engagecut.ingest.send import PacedTrack, joined
from engagecut.media.probe import probe
from engagecut.media.reader import read_frames, read_sound

# Width, height, frames a second, bits a second, and milliseconds of sound in a packet.
CAMERAS = {"480p30": (640, 480, 30, 1_200_000, 20), "join page": (480, 360, 15, 250_000, 60)}


def encode(clip, speech, camera):
    """Returns the payloads of the video's and of the sound's packets, each with their length in seconds."""
    width, height, rate, bits, packet_ms = CAMERAS[camera]
    info = probe(clip)
    video = av.CodecContext.create("libvpx", "w")
    video.width, video.height, video.pix_fmt, video.bit_rate = width, height, "yuv420p", bits
    video.time_base, video.framerate, video.gop_size = Fraction(1, rate), rate, 3000
    video.options = {
        "deadline": "realtime",
        "cpu-used": "8",
        "lag-in-frames": "0",
        "minrate": str(bits),
        "maxrate": str(bits),
    }
    pictures = []
    for picture in read_frames(info):
        while len(pictures) <= picture.time_s * rate:
            pixels = picture.rgb()
            keep = min(pixels.shape[1], pixels.shape[0] * width // height)
            middle = np.ascontiguousarray(pixels[:, (pixels.shape[1] - keep) // 2 :][:, :keep])
            frame = av.VideoFrame.from_ndarray(middle, "rgb24").reformat(width, height, "yuv420p")
            frame.pts = len(pictures)
            pictures += [bytes(packet) for packet in video.encode(frame)]

    audio = av.CodecContext.create("libopus", "w")
    audio.sample_rate, audio.layout, audio.format, audio.bit_rate = 48_000, "mono", "flt", 24_000
    audio.options = {"frame_duration": str(packet_ms)}
    sounds = []
    for sound in read_sound(probe(speech), rate=48_000, layout="mono"):
        frame = av.AudioFrame.from_ndarray(sound.samples, "flt", "mono")
        frame.sample_rate, frame.pts = 48_000, round(sound.time_s * 48_000)
        sounds += [bytes(packet) for packet in audio.encode(frame)]
    return {"video": (pictures, Fraction(1, rate)), "audio": (sounds, Fraction(packet_ms, 1000))}


def tracks(encoded):
    def looped(payloads, length_s):
        for number in count():
            packet = av.Packet(payloads[number % len(payloads)])
            packet.pts, packet.time_base = number, length_s
            yield packet

    return [PacedTrack(kind, looped(*parts), decoding=False) for kind, parts in encoded.items()]


@contextmanager
def sending(links, encoded, apart_s=0):
    """One participant for each join link, for the length of the block. It gives the links that got in."""
    connected, done, admitted = threading.Event(), threading.Event(), []

    async def run():
        async with AsyncExitStack() as senders:
            try:
                for link in links:
                    try:
                        await senders.enter_async_context(joined(link, tracks(encoded), lambda terms: None))
                        admitted.append(link)
                    except EngagecutError as refusal:
                        print(f"refused: {refusal}")
                    await asyncio.sleep(apart_s)
            finally:
                connected.set()
            await asyncio.to_thread(done.wait)

    thread = threading.Thread(target=lambda: asyncio.run(run()))
    thread.start()
    connected.wait()
    try:
        yield admitted
    finally:
        done.set()
        thread.join()
