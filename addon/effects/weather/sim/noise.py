"""Smooth noise that depends only on the place, so that maps of any scale agree."""

import numpy as np

from ....arrays import Array

_SIDE = 64


def relief(x: Array, y: Array, wavelength: float, seed: int) -> Array:
    """From -1 to 1."""
    table = np.random.default_rng(seed % 2**32).uniform(-1, 1, (_SIDE, _SIDE))
    # It is turned, or its grid would line up with the scene's.
    u, v = (0.83 * x + 0.56 * y) / wavelength, (0.83 * y - 0.56 * x) / wavelength
    column, row = np.floor(u).astype(int), np.floor(v).astype(int)
    across, up = (share * share * (3 - 2 * share) for share in (np.float32(u - column), np.float32(v - row)))
    flat, at = (
        np.pad(table, (0, 1), "wrap").astype(np.float32).ravel(),
        (row & _SIDE - 1) * (_SIDE + 1) + (column & _SIDE - 1),
    )
    low, high = (flat[step:][at] * (1 - across) + flat[step + 1 :][at] * across for step in (0, _SIDE + 1))
    return low * (1 - up) + high * up
