"""Seeds for draws."""

from numbers import Integral
from typing import TypeAlias

import numpy as np

RandomState: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"


def seed_from(random_state: RandomState) -> int:
    """Return an integer as it is, so that it draws what `blr sample --seed` does.

    `None` stands for numpy's global generator, as it does in scikit-learn.
    """
    if isinstance(random_state, Integral):
        if not 0 <= int(random_state) < 2**64:
            raise ValueError(f"random_state is {random_state}; it must be from 0 to 2**64 - 1")
        return int(random_state)
    source = np.random if random_state is None else random_state
    if not hasattr(source, "bytes"):
        raise TypeError("random_state must be None, an integer, a Generator or a RandomState")
    return int.from_bytes(source.bytes(8), "little")


def draw_count(n: int) -> int:
    """Refuse a number of draws that does not fit an unsigned integer."""
    if not 0 <= n < 2**63:
        raise ValueError(f"n is {n}; it must be a number of draws, 0 or more")
    return n
