"""Keeps a pool still until something stirs it.

In Fourier space all the water is one sheet, so a little of each long wave passes under even a wide bank.
"""

import numpy as np

from ....arrays import Array
from ....surface.faces import components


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
        edges = np.diff(is_open.astype(np.int8), prepend=0, append=0)
        (rows, starts), stops = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
        run_of = (np.cumsum(edges[:, :-1] > 0).reshape(is_open.shape) - 1) * is_open
        above = is_open[1:] & is_open[:-1] & ((edges[1:, :-1] > 0) | (edges[:-1, :-1] > 0))
        every = np.arange(max(len(rows), 1))
        first, second = np.append(every, run_of[1:][above]), np.append(every, run_of[:-1][above])
        pool_of = components(np.column_stack([first, second, second]))[: len(every)]
        low, high = np.full((pool_of.max() + 1, 3), np.inf), np.full((pool_of.max() + 1, 3), -np.inf)
        for ends in (self._places[rows, starts], self._places[rows, stops - 1]):
            np.minimum.at(low, pool_of[: len(rows)], ends)
            np.maximum.at(high, pool_of[: len(rows)], ends)
        numbers = np.where(is_open, pool_of[run_of], -1)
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
