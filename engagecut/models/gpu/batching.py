"""Joins the inputs of many streams' threads into one call of a network."""

import threading
import time
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engagecut.models.runtime import Network

MAX_BATCH = 64
DEADLINE_S = 0.002

_Outputs = list[NDArray[np.float32]]


class Batcher:
    """Itself a `Network`. The one that it wraps runs on a single thread, with at most `most` inputs."""

    def __init__(self, network: Network, most: int = MAX_BATCH, deadline_s: float = DEADLINE_S) -> None:
        self._network, self._most, self._deadline_s = network, most, deadline_s
        self._waiting: SimpleQueue[tuple[NDArray[Any], Future[_Outputs]]] = SimpleQueue()
        threading.Thread(target=self._run, name="batcher", daemon=True).start()

    def __call__(self, batch: NDArray[Any]) -> _Outputs:
        result: Future[_Outputs] = Future()
        self._waiting.put((batch, result))
        return result.result()

    def _run(self) -> None:
        callers = 1
        while True:
            calls = [self._waiting.get()]
            deadline = time.monotonic() + self._deadline_s
            # Waits only for as many callers as came last time, so that a lone one is never delayed.
            while sum(len(batch) for batch, _ in calls) < self._most:
                try:
                    wait_s = deadline - time.monotonic() if len(calls) < callers else 0
                    calls.append(self._waiting.get(timeout=max(0, wait_s)))
                except Empty:
                    break
            callers = len(calls)
            self._answer(calls)

    def _answer(self, calls: list[tuple[NDArray[Any], Future[_Outputs]]]) -> None:
        try:
            inputs = np.concatenate([batch for batch, _ in calls])
            parts = [self._network(inputs[at : at + self._most]) for at in range(0, len(inputs), self._most)]
            outputs = [np.concatenate(output) for output in zip(*parts, strict=True)]
        except Exception as error:
            for _, result in calls:
                result.set_exception(error)
            return
        start = 0
        for batch, result in calls:
            result.set_result([output[start : start + len(batch)] for output in outputs])
            start += len(batch)
