"""Keeps a pool still until something stirs it.

In Fourier space all the water is one sheet, so a little of each long wave passes under even a wide bank.
"""

import numpy as np

from ....arrays import Array
from ....surface.faces import regions


class StillPools:
    """`mask` is True on the water that nothing has stirred, or reached from water that was stirred."""

    def __init__(self, places: Array, mask: Array) -> None:
        self._places, self.mask = places, mask
        self._pools: tuple[Array, Array, Array] | None = (
            None  # each texel's number, and each pool's two corners
        )

    def forget_walls(self) -> None:
        self._pools = None

    @property
    def needs_walls(self) -> bool:
        return self._pools is None

    def split(self, is_open: Array) -> None:
        """Finds the pools between the walls. One that now joins stirred water is stirred."""
        numbers = regions(is_open)
        low, high = np.full((numbers.max() + 1, 3), np.inf), np.full((numbers.max() + 1, 3), -np.inf)
        is_edge = is_open & ~(np.roll(is_open, 1, 1) & np.roll(is_open, -1, 1))
        np.minimum.at(low, numbers[is_edge], self._places[is_edge])
        np.maximum.at(high, numbers[is_edge], self._places[is_edge])
        self._pools = numbers, low, high
        self._wake(np.unique(numbers[is_open & ~self.mask]))

    def stir(self, lows: Array, highs: Array) -> bool:
        """Wakes the pools that these boxes meet. Gives whether any was still."""
        assert self._pools
        _, low, high = self._pools
        is_met = ((lows[:, None] <= high) & (highs[:, None] >= low)).all(2).any(0)
        low[is_met], high[is_met] = np.inf, -np.inf
        return self._wake(np.flatnonzero(is_met))

    def _wake(self, pools: Array) -> bool:
        if not len(pools):
            return False
        assert self._pools
        numbers = self._pools[0]
        self.mask = self.mask & ~np.isin(numbers, pools) & (numbers >= 0)
        return True
