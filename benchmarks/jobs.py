"""What uploads and jobs cost on a real server: python -m benchmarks.jobs"""

import tempfile
import time
from pathlib import Path

import psutil

from engagecut.jobs.queue import owned_job, submit
from engagecut.jobs.runner import Runner
from engagecut.settings import Settings
from tests.support.media import edited_clip
from tests.support.server import Server, wait_for


def idle(folder: Path) -> None:
    with Runner(Settings(data_dir=folder / "idle")):
        time.sleep(5)
        began = time.process_time()
        time.sleep(6)
        print(f"an idle runner: {(time.process_time() - began) / 6:.1%} of a core")
        (spare,) = psutil.Process().children()
        print(f"its waiting process: {spare.memory_full_info().uss / 1e6:.0f} MB of its own")


def upload(server: Server, megabytes: int) -> None:
    process, peak = psutil.Process(server.process.pid), 0

    def body():
        nonlocal peak
        for _ in range(megabytes):
            peak = max(peak, process.memory_info().rss)
            yield bytes(1_000_000)

    client, before, began = server.client(), process.memory_info().rss, time.perf_counter()
    client.post("/uploads", content=body()).raise_for_status()
    rate = megabytes / (time.perf_counter() - began)
    print(f"upload of {megabytes} MB: {rate:.0f} MB/s, the server grew by {(peak - before) / 1e6:.0f} MB")


def job(server: Server, rest_s: float) -> None:
    """The last 8 frames of a small clip, so that nearly all of the time is the job's own start."""
    sent = server.client().post("/uploads", content=edited_clip().read_bytes()).json()
    owner = server.user()
    time.sleep(rest_s)
    began = time.perf_counter()
    with server.db.begin() as connection:
        job_id = submit(connection, owner, "camera_read", {"reference": sent["id"], "start_s": 9.68})

    def ended():
        with server.db.connect() as connection:
            return None if (found := owned_job(connection, owner, job_id)).active else found

    state = wait_for(ended).state
    print(
        f"a small job after {rest_s} s of rest, from request to {state}: {time.perf_counter() - began:.1f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        with Server(Path(scratch) / "data") as running:
            job(running, rest_s=0)
            job(running, rest_s=6)
            upload(running, 100)
            upload(running, 1000)
        idle(Path(scratch))
