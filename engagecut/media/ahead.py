"""Runs an iterator ahead of its reader, on another core and within a bound."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Iterable[T], batch: int, batches: int) -> Generator[T, None, None]:
    """Errors reach the reader. Closing it waits for the batch in hand, and makes no more."""
    pool, iterator = ThreadPoolExecutor(1), iter(items)

    def take() -> list[T]:
        return list(islice(iterator, batch))

    try:
        waiting = deque(pool.submit(take) for _ in range(batches))
        while taken := waiting.popleft().result():
            waiting.append(pool.submit(take))
            yield from taken
    finally:
        pool.shutdown(cancel_futures=True)
