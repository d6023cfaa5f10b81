"""What two cuts have in common. Apart from the statistics, so that an export need not load SciPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shared:
    """The same material, from `first_s` in one cut and from `second_s` in the other."""

    first_s: float
    second_s: float
    length_s: float
