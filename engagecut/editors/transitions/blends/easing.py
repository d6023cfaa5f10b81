"""Curves of time. Each takes a time from 0 to 1."""

import math


def ease(time: float) -> float:
    """Starts and ends at rest."""
    return time * time * (3 - 2 * time)


def snap(time: float) -> float:
    """Rests longer at both ends than `ease`, as a push or a whip does."""
    return time**3 * (10 - 15 * time + 6 * time * time)


def between(time: float, start: float, end: float) -> float:
    """Eases from 0 at `start` to 1 at `end`."""
    return ease(min(1, max(0, (time - start) / (end - start))))


def swell(time: float) -> float:
    """Rises from rest to 1 halfway, and falls back."""
    return math.sin(math.pi * time) ** 2
