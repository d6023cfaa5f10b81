"""One call in Chromium, in a network namespace, through lost packets, outages, sleep and a crash.

Each outage lasts just longer than the page's patience. OUTAGE_S=20 runs them at full length.
"""

import os
import signal
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.live.calls import Call
from tests.live.test_browser import join
from tests.support.browser import launch
from tests.support.network import Network
from tests.support.server import Server, wait_for

OUTAGE_S = float(os.environ.get("OUTAGE_S", 5))

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def live(playwright, camera, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outages")
    with Network(folder) as network:
        prefix = [*network.prefix("outside"), sys.executable, Path(__file__).with_name("failing.py")]
        with Server(folder / "data", ("role", "ingest"), [*prefix, folder / "fail"]) as server:
            browser = launch(
                playwright, camera, "--allow-loopback-in-peer-connection", executable=network.chromium()
            )
            page, call = browser.new_page(), Call(server)
            join(page, call.link)
            call.wait()
            yield SimpleNamespace(network=network, server=server, page=page, call=call, flag=folder / "fail")
            browser.close()


def now_s(live):
    return int(time.time() - live.call.session().started_at)


def recovers(live, before):
    """Returns all of the seconds, once scores arrive again."""
    live.call.wait(start=now_s(live) + 1)
    expect(live.page.get_by_role("status")).to_have_text("Measuring")
    seconds = live.call.seconds()
    assert seconds[: len(before)] == before
    assert [second.second for second in seconds] == list(range(len(seconds)))
    return seconds


@contextmanager
def dropping(live, which=""):
    live.network.filter("outside", "input", f"{which} drop")
    try:
        yield
    finally:
        live.network.filter("outside", "input")


@contextmanager
def suspended(pids):
    def send(number):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)


FAULTS = {
    "network": dropping,
    "sender": lambda live: suspended(set(live.network.processes("outside")) - {live.server.process.pid}),
    "server": lambda live: suspended([live.server.process.pid]),
}


def test_with_one_packet_in_twenty_lost_scores_go_on_and_the_loss_is_noted(live):
    before = live.call.seconds()
    with dropping(live, "numgen random mod 20 0"):
        start = now_s(live) + 1
        wait_for(lambda: len(live.call.seconds(start)) >= OUTAGE_S)
    lossy = live.call.seconds(start)
    assert sum(second.score is not None for second in lossy) >= len(lossy) / 2
    assert max(second.cues.get("link_loss", 0) for second in lossy) > 0
    assert live.call.seconds()[: len(before)] == before


@pytest.mark.parametrize("away", FAULTS)
def test_an_outage_is_a_gap_without_scores_and_the_call_goes_on(live, away):
    before = live.call.seconds()
    with FAULTS[away](live):
        start = now_s(live) + 2
        time.sleep(OUTAGE_S)
        end = now_s(live) - 1
    seconds = recovers(live, before)
    assert {(second.status, second.score) for second in seconds[start:end]} == {("frozen", None)}
    assert "Traceback" not in live.server.log


def test_after_the_estimator_crashes_a_fresh_one_takes_the_call(live):
    before, connection_id = live.call.seconds(), live.call.session().connection_id
    live.flag.touch()
    wait_for(lambda: live.call.session().connection_id != connection_id)
    recovers(live, before)
    assert "starts again" in live.server.log
