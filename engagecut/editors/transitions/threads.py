"""Works on several files at once, which suits short reads better than a decoder's own threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from engagecut.progress import Progress

MOST_THREADS = 4
"""Each holds a decoder, so this bounds the memory."""

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress, step: str
) -> list[Result]:
    """Keeps the order. After an error or a cancellation, nothing more starts."""
    pool, results = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)), []
    try:
        for result in pool.map(work, items):
            results.append(result)
            progress(len(results) / len(items), step)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
