"""Live streams: their cost beside aiortc with stock MediaPipe, their delay, and what an open page costs.

    unshare -n sh -c 'ip link set lo up; python -m benchmarks.live cost CLIP SPEECH --stock PYTHON'
    python -m benchmarks.live page CLIP SPEECH

CLIP shows a face and SPEECH is a recording. PYTHON has mediapipe, aiortc and aiohttp; `unshare` keeps its
telemetry in. ENGAGECUT_MODELS names the folder with face_landmarker.task.
"""

import argparse
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.live_senders import CAMERAS, encode, sending
from engagecut.store.seconds import next_second, write_seconds
from tests.cluster.simulated import simulated_second
from tests.live.calls import Call
from tests.support.browser import launch
from tests.support.server import Server, free_port
from tests.support.services import Service

STREAMS, SETTLE_S, MEASURE_S = 3, 3, 12


def core_share(pid, during):
    process, began = psutil.Process(pid), time.monotonic()
    before = sum(process.cpu_times()[:2])
    during()
    return (sum(process.cpu_times()[:2]) - before) / (time.monotonic() - began)


def note_delays(delays, server, calls, during_s=MEASURE_S):
    """From each second's end until a query finds it."""
    end = time.time() + during_s
    started = {call.id: call.session().started_at for call in calls}
    expected = {call.id: int(time.time() - started[call.id]) for call in calls}
    while time.time() < end:
        with server.db.connect() as connection:
            for key, number in expected.items():
                if (delay := time.time() - started[key] - number - 1) > 0 and next_second(
                    connection, key
                ) > number:
                    delays.append(delay)
                    expected[key] += 1
        time.sleep(0.01)


def cost(flags, folder):
    media = {camera: encode(flags.clip, flags.speech, camera) for camera in CAMERAS}
    port, model = free_port(), Path(os.environ["ENGAGECUT_MODELS"], "face_landmarker.task")
    command = [flags.stock, Path(__file__).with_name("live_stock.py"), port, model]
    link = f"http://127.0.0.1:{port}/join/any"
    with Service(command, folder / "stock.log", "is running") as stock, sending([link] * 2, media["480p30"]):
        time.sleep(SETTLE_S)
        before = httpx.get(f"{link}/consent").json()["faces_seen"]
        theirs = core_share(stock.process.pid, lambda: time.sleep(MEASURE_S)) / 2
        faces = (httpx.get(f"{link}/consent").json()["faces_seen"] - before) / 2 / MEASURE_S
    print(
        f"stock, 480p30: {theirs:.1%} of a core a stream, {1 / theirs:.1f} a core, {faces:.0f} faces a second"
    )

    with Server(folder / "data", ("role", "ingest")) as server:
        for camera, encoded in media.items():
            calls, delays = [Call(server) for _ in range(STREAMS)], []
            with sending([call.link for call in calls], encoded):
                time.sleep(SETTLE_S)
                ours = core_share(server.process.pid, partial(note_delays, delays, server, calls))
            seconds, ours = [second for call in calls for second in call.seconds()], ours / STREAMS
            scored = sum(second.score is not None for second in seconds) / len(seconds)
            print(
                f"ours, {camera}: {ours:.1%} of a core a stream, {1 / ours:.1f} a core, "
                f"{theirs / ours:.2f}x stock; {scored:.0%} of seconds scored; "
                f"to the store p95 {np.percentile(delays, 95) * 1000:.0f} ms"
            )


_WATCH_CLOCK = """() => {
    window.shown = {};
    new MutationObserver(() => {
        const [, minutes, seconds] = document.body.innerText.match(/(\\d+):(\\d\\d) · Link/) ?? [];
        window.shown[minutes * 60 + +seconds] ??= Date.now() / 1000;
    }).observe(document.body, {subtree: true, characterData: true, childList: true});
}"""


def page(flags, folder):
    with Server(folder / "data") as server, sync_playwright() as playwright:
        tab = launch(playwright, "none").new_page()
        server.sign_in(tab)
        call = Call(server)
        with sending([call.link], encode(flags.clip, flags.speech, "join page")):
            tab.goto(f"{server.url}/live?session={call.id}")
            tab.get_by_text("Face in view").wait_for()
            tab.evaluate(_WATCH_CLOCK)
            tab.wait_for_timeout(25_000)
            shown, started_at = tab.evaluate("window.shown"), call.session().started_at
        ends = sorted(int(end) for end in shown if end.isdigit())
        delays = [
            shown[str(min(e for e in ends if e >= end))] - started_at - end
            for end in range(ends[1], ends[-1])
        ]
        print(f"to the page: p95 {np.percentile(delays, 95):.2f} s over {len(delays)} seconds")

        # A simulated session that is two hours old, with its next minute already stored.
        long_call = Call(server, started_at=time.time() - 7200)
        with server.db.begin() as connection:
            write_seconds(connection, [simulated_second(long_call.id, number) for number in range(7215)])
        tab.goto(f"{server.url}/live?session={long_call.id}")
        tab.get_by_text("Link:").wait_for()
        tab.wait_for_timeout(2000)
        watched = core_share(server.process.pid, lambda: tab.wait_for_timeout(10_000))
        tab.close()
        idle = core_share(server.process.pid, lambda: time.sleep(6))
        print(f"a live tab on a two-hour session: {watched - idle:.1%} of a core, above {idle:.1%} idle")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["cost", "page"])
    parser.add_argument("clip")
    parser.add_argument("speech")
    parser.add_argument("--stock")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"cost": cost, "page": page}[arguments.part](arguments, Path(scratch))
